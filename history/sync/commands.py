"""`remote`, `sync` and `clone`."""

from pathlib import Path

import click

from core.errors import NaseemError
from core.terminal import Group
from history.sync import remotes, run
from history.sync.exchange import Report
from history.sync.models import Remote
from memory.terminal import Terminal, pass_terminal

commands = Group()


@commands.group(invoke_without_command=True)
@click.pass_context
def remote(context: click.Context) -> None:
    """List, add and remove the git repositories that this machine syncs with."""
    context.invoke(list_remotes)


@remote.command("list")
@pass_terminal
def list_remotes(terminal: Terminal) -> None:
    """Show each remote and how its last sync went."""
    found = list(Remote.objects.all())
    data = [{"name": r.name, "url": r.display_url, "synced_at": r.synced_at, "error": r.error} for r in found]
    lines = "\n".join(f"- {each.name}: {each.display_url} ({each.state})" for each in found)
    terminal.show(data, lines or "No remotes. Add one with `naseem remote add origin URL`.")


@remote.command()
@click.argument("name")
@click.argument("url")
@pass_terminal
def add(terminal: Terminal, name: str, url: str) -> None:
    """Add a repository: an https or ssh URL, or a folder. Nothing is sent until `naseem sync`.

    Plain http works only on this machine, and an ssh host must already be known.
    """
    terminal.caller.require_person("Adding a remote")
    added = remotes.add_remote(name, url, Path(terminal.caller.cwd))
    terminal.say(f"Added {name}: {added.display_url}. `naseem sync` sends to it.")


@remote.command()
@click.argument("name")
@pass_terminal
def remove(terminal: Terminal, name: str) -> None:
    """Stop syncing with a repository. Both sides keep what they have."""
    terminal.caller.require_person("Removing a remote")
    remotes.remove_remote(name)
    terminal.say(f"Removed {name}.")


@commands.command()
@click.argument("name", default="")
@pass_terminal
def sync(terminal: Terminal, name: str) -> None:
    """Pull, merge and push commits and Markdown, with secrets masked. With no name, every remote.

    A skill travels without its links, .env, .git, .venv, node_modules and __pycache__. A file whose name
    holds a secret is not sent, nor is a commit of an excluded project. If another machine pushes first, this
    merges again, up to five times.
    """
    terminal.caller.require_person("Syncing")
    reports, failures = [], []
    for each in remotes.remotes_named(name):
        terminal.progress(f"Syncing with {each.name}…")
        try:
            reports.append(run.sync(each, terminal.caller.environment))
        except NaseemError as error:
            failures.append(str(error))
    terminal.progress("")
    if reports:
        _show(terminal, reports)
    if failures:
        raise NaseemError(" ".join(failures))


@commands.command()
@click.argument("url")
@pass_terminal
def clone(terminal: Terminal, url: str) -> None:
    """Add a store as `origin` and pull it into this data folder, sending nothing."""
    terminal.caller.require_person("Cloning")
    _show(terminal, [remotes.clone(url, Path(terminal.caller.cwd), terminal.caller.environment)])


def _show(terminal: Terminal, reports: list[Report]) -> None:
    data = {"remotes": [{**vars(report), "redacted": dict(report.redacted)} for report in reports]}
    terminal.show(data, "\n".join(line for report in reports for line in report.lines()))
    for report in reports:
        for warning in report.warnings:
            terminal.warn(warning)
