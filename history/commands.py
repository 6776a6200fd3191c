"""The commands for past conversations and commits."""

import os
from pathlib import Path

import click

from agents.catalog import agent_named
from core import events
from core.errors import NaseemError
from core.terminal import Group
from core.text.excerpts import excerpt
from core.text.plurals import counted
from history import commits, forgetting, reading, scope, staging
from history.conversations import conversations_in, newest_numbers
from history.incoming import sweep
from history.incoming.exports import import_export
from history.incoming.sources import agent_folders
from history.search.filters import AGENTS
from memory import privacy
from memory.models import Project
from memory.terminal import Terminal, pass_terminal

commands = Group()
everywhere_option = click.option("--everywhere", is_flag=True, help="Include other projects.")
session_option = click.option(
    "--session", default="", metavar="ID", help="Not the active conversation, but this."
)


@commands.command()
@click.argument("agent", required=False)
@pass_terminal
def ingest(terminal: Terminal, agent: str | None) -> None:
    """Read the agents' new conversations, and return when they are searchable.

    Injected text, compaction summaries and API errors are left out. A subagent's messages join its parent's
    conversation, and rewound turns stay. A transcript that its agent rewrites whole may be up to 256 MB.
    """
    environment = terminal.caller.environment
    # Asking for the project makes it known, and some agents keep their transcripts in it.
    _ = terminal.caller.project
    only = agent and agent_named(agent, environment).name
    places = [place for place in agent_folders(environment) if only in (None, place.agent)]
    counts = sweep.sweep(places, terminal.progress)
    terminal.progress("")
    for path, cause in sweep.imports.unreadable.copy().items():
        terminal.warn(f"naseem: {path} cannot be read: {cause}.")
    terminal.show(counts, str(counts))


@commands.command("import")
@click.argument("file")
@pass_terminal
def import_(terminal: Terminal, file: str) -> None:
    """Read a chat service's export, zipped or not, into History.

    FILE is the download from ChatGPT or Claude.ai, its unpacked folder, or conversations.json, with up to 256
    MB a conversation. A later export adds only what is new. Where ChatGPT prompts were edited, the branch
    last shown is read.
    """
    try:
        counts = import_export(Path(terminal.caller.cwd, os.path.expanduser(file)), terminal.progress, file)
    finally:
        terminal.progress("")
    terminal.show(counts, f"{counts} They belong to no project: search them with --everywhere.")


@commands.command()
@everywhere_option
@click.option("--agent", type=click.Choice(AGENTS), help="Only this agent's.")
@click.option("--top", type=click.IntRange(min=1), help="Only the newest N (default: 30; all, as JSON).")
@pass_terminal
def sessions(terminal: Terminal, everywhere: bool, agent: str | None, top: int | None) -> None:
    """List conversations, newest first."""
    in_view = scope.folders_in_view(
        scope.seen_from(terminal.caller.project, everywhere=everywhere, cwd=terminal.caller.cwd)
    )
    numbers = newest_numbers(in_view, agent or "")
    listed = conversations_in(numbers[: top or (None if terminal.format == "json" else 30)])
    rows = [
        {
            "id": each.session,
            "agent": each.agent,
            "title": excerpt(each.title, 80),
            "project": scope.project_path(each.cwd),
            "date": commits.timestamp(each.ended),
            "messages": each.messages,
        }
        for each in listed
    ]
    lines = [
        f"- {row['id']} ({row['agent']}, {commits.day(c.ended)}): {row['title']}"
        for row, c in zip(rows, listed, strict=True)
    ]
    lines += [f"{len(numbers) - len(rows):,} older; --top shows more."] * (len(numbers) > len(rows))
    terminal.show(rows, "\n".join(lines) or "No conversations here. Try --everywhere, or `naseem ingest`.")


@commands.command()
@click.option("-L", "--last", type=click.IntRange(min=1), metavar="N", help="The last N messages.")
@click.option("--from", "first", metavar="ID", help="The first message of a range.")
@click.option("--to", "final", metavar="ID", help="The last message of a range.")
@click.option("--clear", is_flag=True, help="Empty the stage first.")
@session_option
@pass_terminal
def add(
    terminal: Terminal, last: int | None, first: str | None, final: str | None, clear: bool, session: str
) -> None:
    """Stage messages for the next commit.

    Tool calls count as messages. The active conversation is the one that this command runs in, or else the
    project's newest. `naseem read session:ID` shows the ids.
    """
    end = first or final
    if (last and end) or not (last or end or clear):
        raise NaseemError(
            "Give either -L N, or --from ID and --to ID. `naseem read session:ID` shows the ids."
        )
    sweep.sweep(agent_folders(terminal.caller.environment))
    if end and not session:
        conversation = reading.conversation_holding(end)
    else:
        conversation = scope.chosen_conversation(terminal.caller, session)
    chosen = staging.last_messages(conversation, last) if last else []
    chosen = staging.message_range(conversation, first, final) if end else chosen
    staged = staging.stage(conversation, chosen, afresh=clear)
    said = f"{counted(staged, 'message')} staged from “{excerpt(conversation.title, 80)}”."
    terminal.show({"session": conversation.session, "staged": staged}, said)


@commands.command()
@click.option("-m", "--message", required=True, help="What was settled.")
@session_option
@pass_terminal
def commit(terminal: Terminal, message: str, session: str) -> None:
    """Keep the staged messages as a copy that never changes.

    Its hash is the SHA-256 of the commit as compact UTF-8 JSON, with sorted keys and an empty `hash`. It is
    checked each time the commit is read.
    """
    caller = terminal.caller
    if not caller.is_person:
        privacy.require_on_record(caller)
    named = scope.conversation_named(session) if session else None
    in_view = scope.seen_from(caller.project, cwd=caller.cwd)
    waiting = [each for each in staging.with_staged() if (each == named if named else in_view(each.cwd))]
    if not waiting:
        raise NaseemError("Nothing is staged. Run `naseem add -L 20` first.")
    active = scope.active_conversation(caller)
    made = staging.commit_staged(active if active and active in waiting else waiting[0], message)
    said = f"Committed {counted(len(made.messages), 'message')} as {made.hash[:8]}: {excerpt(made.message)}"
    terminal.show({"hash": made.hash, "message": made.message, "messages": len(made.messages)}, said)


@commands.command()
@everywhere_option
@pass_terminal
def log(terminal: Terminal, everywhere: bool) -> None:
    """List commits, newest first."""
    logged = reading.log_of(terminal.caller.project, everywhere=everywhere, cwd=terminal.caller.cwd)
    rows = [
        {
            "hash": each.hash,
            "message": each.message,
            "date": commits.timestamp(each.at),
            "project": scope.project_path(each.cwd),
            "session": each.session,
            "messages": each.size,
        }
        for each in logged
    ]
    lines = (f"- {each.hash[:8]} ({commits.day(each.at)}): {excerpt(each.message, 200)}" for each in logged)
    terminal.show(rows, "\n".join(lines) or "No commits here yet.")


@commands.command()
@pass_terminal
def reindex(terminal: Terminal) -> None:
    """Rebuild the search indexes from what History holds."""
    sweep.rebuild_index(terminal.progress)
    terminal.progress("")
    terminal.say("The index is rebuilt.")


@commands.command()
@click.option(
    "--purge", is_flag=True, help="Delete its stored conversations and commits. This cannot be undone."
)
@pass_terminal
def exclude(terminal: Terminal, purge: bool) -> None:
    """Keep this project's conversations out of History.

    Those already stored are hidden until `naseem include`. Facts are still filed.
    """
    if purge:
        terminal.caller.require_person("A purge cannot be undone, so it")
    project = _keep_history(terminal, False)
    stored = "What is stored is hidden; --purge deletes it."
    if purge:
        purged = forgetting.purge_project(project)
        stored = f"Deleted {counted(len(purged.sessions), 'conversation')}. {purged}"
    terminal.say(f"Conversations in {project.path} are no longer kept. {stored}")


@commands.command()
@pass_terminal
def include(terminal: Terminal) -> None:
    """Keep this project's conversations again, from now on."""
    terminal.caller.require_person("Going back on the record")
    sweep.sweep(agent_folders(terminal.caller.environment))
    terminal.say(f"Conversations in {_keep_history(terminal, True).path} are kept from now on.")


def _keep_history(terminal: Terminal, keep: bool) -> Project:
    project = terminal.caller.project
    if project is None:
        raise NaseemError("This folder is in no project. `naseem add-project` makes it one.")
    Project.objects.filter(pk=project.pk).update(keep_history=keep)
    events.publish("projects")
    return project
