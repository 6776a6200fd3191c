"""Moved to memory.shell, which skills read too. Import from there."""

from memory.shell import ASSIGNMENT, LONGEST_LINE, Command, commands_in

__all__ = ["ASSIGNMENT", "LONGEST_LINE", "Command", "commands_in"]
