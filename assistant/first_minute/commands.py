"""The command that looks through what was there before Naseem."""

from assistant.first_minute.offering import offer_all
from core.terminal import Group
from memory.commands import show_proposals
from memory.terminal import Terminal, pass_terminal

commands = Group()


@commands.command("first-minute")
@pass_terminal
def first_minute(terminal: Terminal) -> None:
    """Offer the best of your earlier conversations, and the agents' own memory and rules.

    History is scanned for about four seconds: all of it for words such as "always" and "remember", and the
    rest newest first. Scripted runs, secrets, excluded projects and what you have removed or skipped are
    never offered.

    Imports leave out CLAUDE.local.md, since project memory may be committed, and also rules of over 600
    characters, link lists and task lists. @path imports and autoMemoryDirectory are not followed. A memory of
    over 2,000 characters is imported as its description.
    """
    waiting, problems = offer_all(terminal.caller.environment)
    for problem in problems:
        terminal.warn(f"naseem: {problem}")
    show_proposals(terminal, waiting, "Nothing new was found in your conversations or your agents' files.")
