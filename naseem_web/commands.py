"""Every command that runs in the daemon: each package's, and those about the daemon itself."""

import os
from dataclasses import asdict
from datetime import datetime
from pathlib import Path

import click

from assistant.commands import commands as assistant_commands
from assistant.connect.commands import commands as connect_commands
from assistant.first_minute.commands import commands as first_minute_commands
from assistant.recall.commands import commands as recall_commands
from core import health, work
from core.home import home
from core.llm.commands import commands as model_commands
from core.terminal import Group
from core.text.plurals import counted
from history.commands import commands as history_commands
from history.scope import active_conversation
from history.staging import status_of
from history.sync.commands import commands as sync_commands
from lessons.commands import commands as lessons_commands
from memory import privacy, proposals
from memory.commands import commands as memory_commands
from memory.models import Note
from memory.team.sharing_commands import commands as sharing_commands
from memory.terminal import Terminal, pass_terminal
from memory.tidy.commands import commands as tidy_commands
from naseem_web import __version__
from naseem_web.export import export_to
from skills.commands import commands as skills_commands
from studio.chat.commands import commands as chat_commands
from studio.commands import commands as studio_commands
from studio.personas.commands import commands as persona_commands

commands = Group("naseem")
for group in (
    memory_commands,
    sharing_commands,
    tidy_commands,
    lessons_commands,
    model_commands,
    persona_commands,
    studio_commands,
    skills_commands,
    history_commands,
    assistant_commands,
    recall_commands,
    chat_commands,
    connect_commands,
    first_minute_commands,
    sync_commands,
):
    commands.commands.update(group.commands)


@commands.command()
@pass_terminal
def wait(terminal: Terminal) -> None:
    """End quiet times, and return when all work that can run is done.

    A turn that was interrupted otherwise counts as ended at the next prompt, or after a minute of silence
    (half an hour while a tool is running). A note from a client without hooks waits four seconds.
    """
    work.drain()
    terminal.show({"done": True}, "")


@commands.command()
@pass_terminal
def status(terminal: Terminal) -> None:
    """Show the daemon, this project and the work that waits."""
    project = terminal.caller.project
    state = {
        "pid": os.getpid(),
        "version": __version__,
        "data_folder": str(home()),
        "project": project.path if project else None,
        **status_of(active_conversation(terminal.caller)),
        "paused": privacy.paused(),
        "waiting_notes": Note.objects.filter(outcome=Note.Outcome.WAITING).count(),
        "inbox": proposals.pending().count(),
    }
    lines = (f"- {name.replace('_', ' ').capitalize()}: {_in_words(value)}" for name, value in state.items())
    terminal.show(state, "\n".join(lines))


def _in_words(value: object) -> object:
    return "none" if value is None else "yes" if value is True else "no" if value is False else value


@commands.command()
@pass_terminal
def doctor(terminal: Terminal) -> None:
    """Check the daemon, agents, files, index and model, and say how to fix each."""
    findings = [
        health.Finding("daemon", True, f"Version {__version__}, pid {os.getpid()}, data in {home()}.")
    ]
    findings += health.examine(terminal.caller.environment)
    lines = (f"- {'ok' if f.ok else 'PROBLEM'}, {f.name}: {f.detail} {f.fix}".rstrip() for f in findings)
    healthy = all(finding.ok for finding in findings)
    terminal.show({"pid": os.getpid(), "ok": healthy, "checks": [*map(asdict, findings)]}, "\n".join(lines))


@commands.command()
@click.argument("folder", required=False)
@pass_terminal
def export(terminal: Terminal, folder: str | None) -> None:
    """Write everything to a new folder, as Markdown and JSON Lines.

    Secrets are masked, and tokens and the model's key are left out.

    \b
    files/                Markdown, skills and config.toml
    projects/ID-NAME/     each project's naseem/ files
    conversations.jsonl   one a line, with its messages; chats too
    commits.jsonl         the same for commits
    *.jsonl               changes, entry-edits, notes, proposals, pins,
                          receipts and projects, a row a line
    """
    terminal.caller.require_person("Exporting")
    target = Path(terminal.caller.cwd, folder or f"naseem-export-{datetime.now():%Y-%m-%d-%H%M%S}")
    counts = export_to(target)
    listed = ", ".join(counted(count, name.removesuffix("s")) for name, count in counts.items())
    terminal.show({"folder": str(target), **counts}, f"Exported to {target}, with secrets masked: {listed}.")
