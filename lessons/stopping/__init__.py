"""The rule by which a lesson stops a call, and how the person tries it and agrees to it."""
