"""Commands for sharing a project's memory through git."""

import click

from core.errors import NaseemError
from core.terminal import Group
from core.text.excerpts import excerpt
from memory.models import Change, Project
from memory.store.entries import Entry
from memory.store.layers import struck_words
from memory.team import sharing
from memory.terminal import Terminal, pass_terminal

commands = Group()


@commands.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--yes", is_flag=True, help="Share what the preview shows, and offer later entries.")
@pass_terminal
def share(terminal: Terminal, ids: tuple[str, ...], yes: bool) -> None:
    """Preview sharing this project's memory through git, or share single entries."""
    if not (ids or yes):
        return _show_preview(terminal, sharing.preview(_project(terminal)))
    terminal.caller.require_person("Sharing")
    if ids:
        return terminal.say("\n".join(_told(sharing.share_entry(sharing.entry_named(each))) for each in ids))
    sharing.share_project(project := _project(terminal))
    return terminal.say(f"{sharing.status(project).sentence} Commit naseem/ when you are ready.")


@commands.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@pass_terminal
def unshare(terminal: Terminal, ids: tuple[str, ...]) -> None:
    """Keep this project's memory, or single entries, out of git."""
    terminal.caller.require_person("Changing what is shared")
    said = [_told(sharing.keep_entry_private(sharing.entry_named(each))) for each in ids]
    terminal.say("\n".join(said) or sharing.keep_out_of_git(_project(terminal)))


def _show_preview(terminal: Terminal, preview: sharing.Preview) -> None:
    def line(entry: Entry, why: str = "") -> str:
        words = f"The removal of “{old}”" if (old := struck_words(entry.text)) else entry.text
        return f"- [{entry.id}] {excerpt(words, 20_000)}" + f" ({why})" * bool(why)

    status = sharing.status(preview.project)
    parts = {
        "Sharing would let git see:": [
            *map(line, preview.shared),
            *(f"- naseem/{n}" for n in preview.other_files),
        ],
        "These would stay private:": [line(entry, why) for entry, why in preview.held],
    }
    lists = ("\n".join([title, *lines]) for title, lines in parts.items() if lines)
    advice = (
        "Nothing has changed. `naseem share --yes` shares that, and has the Inbox offer each later entry."
        + " `naseem share ID` shares one entry." * status.has_shared_file
    )
    data = {
        "shared": status.shared,
        "would_share": [{"id": entry.id, "text": entry.text} for entry in preview.shared],
        "stays_private": [{"id": entry.id, "text": entry.text, "reason": why} for entry, why in preview.held],
        "other_files": preview.other_files,
    }
    terminal.show(data, "\n\n".join([status.sentence, *lists, advice]))


def _told(change: Change | None) -> str:
    return f"{change.summary}. Undo: naseem undo {change.pk}" if change else "That is so already."


def _project(terminal: Terminal) -> Project:
    if terminal.caller.project is None:
        raise NaseemError("This folder is in no project.")
    return terminal.caller.project
