"""Commands for the journal, the Inbox and going off the record."""

from collections.abc import Iterable

import click

from core.errors import NaseemError, NeedsConfirmation
from core.terminal import Group
from memory import backups, privacy, proposals
from memory.models import Change, Note, Proposal
from memory.projects import add_project
from memory.store.undo import undo as undo_change
from memory.terminal import Terminal, pass_terminal

commands = Group()
NUMBER = click.IntRange(1, 2**63 - 1)


@commands.command()
@pass_terminal
def notes(terminal: Terminal) -> None:
    """List every note and what became of it.

    The outcome is waiting, added, replaced, known, proposed or dropped.
    """
    rows = [
        {**row, "scope": row["scope"] or None}
        for row in Note.objects.exclude(heard=Note.Heard.REMARK, outcome=Note.Outcome.DROPPED)
        .order_by("pk")
        .values("id", "text", "outcome", "scope", "reason")
    ]
    lines = (
        f"- {row['outcome']}: {row['text']}" + f" ({row['reason']})" * bool(row["reason"]) for row in rows
    )
    terminal.show(rows, "\n".join(lines) or "No notes yet.")


@commands.command()
@click.option("--top", type=NUMBER, help="Only the newest N (default: 30; all, as JSON).")
@pass_terminal
def changes(terminal: Terminal, top: int | None) -> None:
    """List what was recently filed, newest first.

    Each is by `filer` (after a reply), `assistant` (an agent, on request), `you`, `git` (a pull or checkout)
    or `sync`.
    """
    newest = Change.objects.filter(complete=True).order_by("-pk")
    limit = top or (None if terminal.format == "json" else 30)
    rows = list(newest.values("id", "by", "summary", "at", "undone", "quote", "session")[:limit])
    lines = (f"- {row['id']} ({row['by']}{', undone' * row['undone']}): {row['summary']}" for row in rows)
    terminal.show(rows, "\n".join(lines) or "Nothing has been filed yet.")


@commands.command()
@click.argument("change_id", metavar="ID", type=int)
@click.option("--force", is_flag=True, help="Undo even though the entry or its file changed since.")
@click.option("--all", "whole_batch", is_flag=True, help="Also undo all that was applied together with it.")
@pass_terminal
def undo(terminal: Terminal, change_id: int, force: bool, whole_batch: bool) -> None:
    """Take a change back.

    Undoing an approval puts the proposal back. If the project's folder is missing, the undo completes when it
    returns.
    """
    try:
        take_back = proposals.undo_together if whole_batch else undo_change
        terminal.say(take_back(change_id, force=force, by=terminal.caller.by))
    except NeedsConfirmation as error:
        raise NaseemError(f"{error} Add --force to undo it anyway.") from error


@commands.command()
@pass_terminal
def inbox(terminal: Terminal) -> None:
    """List the proposals that wait for you."""
    show_proposals(terminal, proposals.pending(), "The Inbox is empty.")


def show_proposals(terminal: Terminal, waiting: Iterable[Proposal], when_none: str) -> None:
    rows = [{"id": p.pk, "kind": p.kind, "summary": p.summary, "reason": p.reason} for p in waiting]
    lines = [f"- {row['id']} ({row['kind']}): {row['summary']}\n  {row['reason']}".rstrip() for row in rows]
    advice = "\nNothing has changed yet. Settle each with `naseem approve ID…` or `naseem skip ID…`."
    terminal.show(rows, "\n".join([*lines, advice]) if rows else when_none)


@commands.command()
@click.argument("ids", nargs=-1, required=True, type=NUMBER)
@pass_terminal
def approve(terminal: Terminal, ids: tuple[int, ...]) -> None:
    """Apply proposals, after a backup."""
    terminal.caller.require_person("Approving")
    settled = proposals.settle(approve=ids)
    change = settled.change
    way_back = f" Undo: naseem undo {change.pk}{' --all' * bool(change.batch)}" if change else ""
    if settled.refused:
        raise NaseemError(f"{settled}{way_back}")
    terminal.say(f"{settled}{way_back}")


@commands.command()
@click.argument("ids", nargs=-1, required=True, type=NUMBER)
@click.option("--undo", "put_back", is_flag=True, help="Put skipped proposals back in the Inbox.")
@pass_terminal
def skip(terminal: Terminal, ids: tuple[int, ...], put_back: bool) -> None:
    """Turn proposals down. They are not offered again."""
    terminal.caller.require_person("Skipping")
    terminal.say(proposals.put_back(ids) if put_back else str(proposals.settle(skip=ids)))


@commands.group("backups", invoke_without_command=True)
@pass_terminal
def list_backups(terminal: Terminal) -> None:
    """List the backups taken before each Apply, newest first.

    Each is a folder in memory-backups/, whose backup.json says where each copy came from. It holds the
    profiles, memory, lessons, studio notes and personas, and any skill that was about to be overwritten.
    """
    found = backups.list_backups()
    rows = [{"name": b.name, "at": b.at, "reason": b.reason, "files": [*b.files.values()]} for b in found]
    lines = (f"- {each.name}: {each.reason} ({len(each.files)} files)" for each in found)
    terminal.show(rows, "\n".join(lines) or "No backups yet. One is taken before proposals are applied.")


@list_backups.command()
@click.argument("name")
@pass_terminal
def restore(terminal: Terminal, name: str) -> None:
    """Put the files of a backup back. This can be undone.

    Files that the Apply created are removed. A project whose folder is missing is left out, and named.
    """
    terminal.caller.require_person("Restoring a backup")
    restored = backups.restore_backup(name)
    terminal.say(str(restored) + (f" Undo: naseem undo {restored.change.pk}" if restored.change else ""))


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
