"""The commands that match the agent tools."""

import click

from assistant import following, noting, recall
from assistant.briefing.compose import compose
from assistant.briefing.sections import Audience
from memory.errors import NaseemError
from memory.filing import filer
from memory.models import Scope
from memory.terminal import FREE_TEXT, Group, Terminal, pass_terminal

commands = Group()
scope_option = click.option("--scope", type=click.Choice(Scope.values), help="Where it belongs.")


@commands.command(context_settings=FREE_TEXT)
@click.argument("text", nargs=-1, required=True)
@scope_option
@pass_terminal
def note(terminal: Terminal, text: tuple[str, ...], scope: str | None) -> None:
    """Jot something; the filer decides, and may drop it. With `-`, one note a line from standard input."""
    lines = _lines_of(terminal.stdin) if text == ("-",) else [" ".join(text)]
    ids = [each.pk for each in noting.note(lines, terminal.caller, scope or "")]
    terminal.show({"noted": ids}, "Noted." if len(ids) == 1 else f"Noted {len(ids)}.")


def _lines_of(stdin: bytes) -> list[str]:
    try:
        return [line for line in stdin.decode("utf-8-sig").splitlines() if line.strip()]
    except UnicodeDecodeError as error:
        raise NaseemError("Standard input is not UTF-8 text.") from error


@commands.command(context_settings=FREE_TEXT)
@click.argument("text", nargs=-1, required=True)
@scope_option
@pass_terminal
def remember(terminal: Terminal, text: tuple[str, ...], scope: str | None) -> None:
    """File something now, in the words given."""
    words = "\n".join(_lines_of(terminal.stdin)) if text == ("-",) else " ".join(text)
    filed = filer.remember(words, terminal.caller, scope or "", following.turns_behind)
    data = {
        "text": filed.text,
        "outcome": filed.outcome,
        "scope": filed.scope or None,
        "change": filed.change_id,
    }
    terminal.show(data, filer.outcome_in_words(filed))


@commands.command()
@click.argument("reference", metavar="ID", default="")
@click.option("--purge", is_flag=True, help="Clear it from the journal too. This cannot be undone.")
@pass_terminal
def forget(terminal: Terminal, reference: str, purge: bool) -> None:
    """Remove an entry, by its id or words; with neither, the last one filed here."""
    terminal.say(noting.forget(reference, terminal.caller, purge))


@commands.command()
@pass_terminal
def context(terminal: Terminal) -> None:
    """Print the briefing for this folder."""
    caller = terminal.caller
    audience = Audience(caller.project, caller.cwd, environment=caller.environment)
    briefing = compose(audience)
    briefing.keep_receipt("Asked for", audience, caller.session)
    terminal.show({"text": briefing.text, "tokens": briefing.tokens}, briefing.text)


@commands.command(context_settings=FREE_TEXT)
@click.argument("query", nargs=-1, required=True)
@click.option("--top", type=click.IntRange(min=1), default=10, help="How many hits to show.")
@click.option("--everywhere", is_flag=True, help="Include other projects.")
@pass_terminal
def search(terminal: Terminal, query: tuple[str, ...], top: int, everywhere: bool) -> None:
    """Search this project, and what belongs to none."""
    results = recall.search(" ".join(query), terminal.caller, top=top, everywhere=everywhere)
    terminal.show(results, results.for_agent())
