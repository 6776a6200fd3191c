"""The first minute: what earlier conversations and the agents' own files have to offer an empty memory."""

# Its kinds of proposal.
FIND = "find"
IMPORT = "memory-import"
