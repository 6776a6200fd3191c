"""Commands that offer a tidy-up."""

import click

from core.terminal import Group
from memory.commands import show_proposals
from memory.terminal import Terminal, pass_terminal
from memory.tidy.project_headings import offer_moves

SUBJECTS = ("memory", "lessons")
commands = Group()


@commands.command()
@click.argument("subject", required=False, type=click.Choice(SUBJECTS))
@click.option("--everywhere", is_flag=True, help="Inside a project, also look at the other projects.")
@pass_terminal
def tidy(terminal: Terminal, subject: str | None, everywhere: bool) -> None:
    """Propose moves, merges and removals in memory and lessons. Nothing changes yet.

    It goes by words, and calls no model. Beyond 300 entries, only those with a telling phrase such as "today"
    or "my laptop" are checked for their place. Missing files are not looked for in a project of over 200,000
    files.
    """
    from memory.tidy.run import tidy_up, tidy_up_older  # Its patterns are compiled only when wanted.

    here = terminal.caller.project
    only = None if everywhere else here
    waiting = [
        proposal for each in ([subject] if subject else SUBJECTS) for proposal in tidy_up(each, only, here)
    ]
    show_proposals(terminal, waiting if subject else waiting + tidy_up_older(only), "Nothing to tidy up.")


@commands.command("move-project-memory")
@pass_terminal
def move_project_memory(terminal: Terminal) -> None:
    """Propose moving what stands under `## Project: NAME` in the general files to each project."""
    waiting, remark = offer_moves()
    show_proposals(terminal, waiting, "Nothing to move.")
    if remark:
        terminal.warn(remark)
