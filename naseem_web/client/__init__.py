"""The thin client: the command line, the hook and the MCP server pass their work to the daemon.

Start-up time is most of what a hook costs, so entry, hook and wire import only modules that Python
has already loaded, or that are written in C.
"""
