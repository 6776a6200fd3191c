"""Commands for the journal, the Inbox and going off the record."""

import click

from memory import privacy, proposals
from memory.errors import NaseemError, NeedsConfirmation
from memory.models import Change, Note
from memory.projects import add_project
from memory.store.undo import undo as undo_change
from memory.terminal import Group, Terminal, pass_terminal

commands = Group()


@commands.command()
@pass_terminal
def notes(terminal: Terminal) -> None:
    """List every note and what became of it."""
    rows = [
        {**row, "scope": row["scope"] or None}
        for row in Note.objects.order_by("pk").values("id", "text", "outcome", "scope", "reason")
    ]
    lines = (
        f"- {row['outcome']}: {row['text']}" + f" ({row['reason']})" * bool(row["reason"]) for row in rows
    )
    terminal.show(rows, "\n".join(lines) or "No notes yet.")


@commands.command()
@click.option("--top", type=click.IntRange(min=1), help="Only the newest N (default: 30; all, as JSON).")
@pass_terminal
def changes(terminal: Terminal, top: int | None) -> None:
    """List what was recently filed, newest first."""
    newest = Change.objects.filter(complete=True).order_by("-pk")
    limit = top or (None if terminal.format == "json" else 30)
    rows = list(newest.values("id", "by", "summary", "at", "undone", "quote", "session")[:limit])
    lines = (f"- {row['id']} ({row['by']}{', undone' * row['undone']}): {row['summary']}" for row in rows)
    terminal.show(rows, "\n".join(lines) or "Nothing has been filed yet.")


@commands.command()
@click.argument("change_id", metavar="ID", type=int)
@click.option("--force", is_flag=True, help="Undo even though the entry or its file changed since.")
@pass_terminal
def undo(terminal: Terminal, change_id: int, force: bool) -> None:
    """Take a change back."""
    try:
        terminal.say(undo_change(change_id, force=force, by=terminal.caller.by))
    except NeedsConfirmation as error:
        raise NaseemError(f"{error} Add --force to undo it anyway.") from error


@commands.command()
@pass_terminal
def inbox(terminal: Terminal) -> None:
    """List the proposals that wait for you."""
    rows = list(proposals.pending().values("id", "kind", "summary", "reason"))
    lines = (f"- {row['id']} ({row['kind']}): {row['summary']}\n  {row['reason']}".rstrip() for row in rows)
    terminal.show(rows, "\n".join(lines) or "The Inbox is empty.")


@commands.command()
@click.argument("ids", nargs=-1, required=True, type=int)
@pass_terminal
def approve(terminal: Terminal, ids: tuple[int, ...]) -> None:
    """Apply proposals, after a backup."""
    terminal.caller.require_person("Approving")
    settled = proposals.settle(approve=ids)
    if settled.refused:
        raise NaseemError(str(settled))
    terminal.say(str(settled))


@commands.command()
@click.argument("ids", nargs=-1, required=True, type=int)
@pass_terminal
def skip(terminal: Terminal, ids: tuple[int, ...]) -> None:
    """Turn proposals down. They are not offered again."""
    terminal.caller.require_person("Skipping")
    terminal.say(str(proposals.settle(skip=ids)))


@commands.command()
@pass_terminal
def pause(terminal: Terminal) -> None:
    """Go off the record: nothing said is filed or kept until `resume`."""
    privacy.pause()
    terminal.say("Off the record. Nothing is filed or kept until you run `naseem resume`.")


@commands.command()
@pass_terminal
def resume(terminal: Terminal) -> None:
    """Go back on the record."""
    terminal.caller.require_person("Going back on the record")
    privacy.resume()
    terminal.say("Back on the record.")


@commands.command("add-project")
@pass_terminal
def add_project_here(terminal: Terminal) -> None:
    """Make this folder a project, though it is no git repository."""
    terminal.say(f"{add_project(terminal.caller.cwd).path} is a project.")
