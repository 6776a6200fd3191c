"""The commands that match the agent tools."""

import re
from dataclasses import replace

import click

from assistant import following, noting, opening, searching
from assistant.briefing.compose import compose
from assistant.briefing.sections import Audience, roles
from assistant.tools import folder_of
from core.terminal import FREE_TEXT, Group
from history import reading
from history.search.filters import AGENTS, ROLE_CHOICES, Filters, between
from memory.filing import filer
from memory.filing.outcomes import outcome_in_words
from memory.models import Scope
from memory.terminal import Terminal, pass_terminal

commands = Group()
_BULLET = re.compile(r"^\s*[-*+•]\s+(?=\S)")
scope_option = click.option("--scope", type=click.Choice(Scope.values), help="Where it belongs.")


@commands.command(context_settings=FREE_TEXT)
@click.argument("text", nargs=-1, required=True)
@scope_option
@pass_terminal
def note(terminal: Terminal, text: tuple[str, ...], scope: str | None) -> None:
    """Jot something; the filer decides, and may drop it. With `-`, one note a line from standard input.

    Task progress, logs and small talk are dropped. The scope is judged from the first 600 characters, and a
    note of over 1,000 merges only with an identical entry.
    """
    lines = [" ".join(text)]
    if text == ("-",):
        lines = [_BULLET.sub("", line) for line in _lines_of(terminal.stdin_text)]
    ids = [each.pk for each in noting.note(lines, terminal.caller, scope or "")]
    terminal.show({"noted": ids}, "Noted." if len(ids) == 1 else f"Noted {len(ids)}.")


def _lines_of(text: str) -> list[str]:
    return [line for line in text.splitlines() if line.strip("-*_ \t\xa0") and not line.isspace()]


@commands.command(context_settings=FREE_TEXT)
@click.argument("text", nargs=-1, required=True)
@scope_option
@pass_terminal
def remember(terminal: Terminal, text: tuple[str, ...], scope: str | None) -> None:
    """File something now, in the words given."""
    words = "\n".join(_lines_of(terminal.stdin_text)) if text == ("-",) else " ".join(text)
    filed = filer.remember(words, terminal.caller, scope or "", following.turns_behind)
    data = {
        "text": filed.text,
        "outcome": filed.outcome,
        "scope": filed.scope or None,
        "change": filed.change_id,
    }
    terminal.show(data, outcome_in_words(filed))


@commands.command()
@click.argument("reference", metavar="ID", default="")
@click.option("--purge", is_flag=True, help="Clear it from the journal too. This cannot be undone.")
@pass_terminal
def forget(terminal: Terminal, reference: str, purge: bool) -> None:
    """Remove an entry (by id or words), a commit or session:ID; with none, the last entry filed here.

    Equal lines under equal headings share an id, and all of them are removed. Removing a conversation cannot
    be undone, and it is never read again.
    """
    terminal.say(noting.forget(reference, terminal.caller, purge))


@commands.command()
@click.option("--persona", default="", help="Brief as this persona (default: NASEEM_PERSONA).")
@pass_terminal
def context(terminal: Terminal, persona: str) -> None:
    """Print the briefing for this folder."""
    caller = terminal.caller
    if persona := persona or caller.persona:
        for role in roles:
            persona = role.name_of(persona)
    audience = Audience(caller.project, caller.cwd, environment=caller.environment, persona=persona)
    briefing = compose(audience)
    briefing.keep_receipt("Asked for", audience, caller.session)
    terminal.show({"text": briefing.text, "tokens": briefing.tokens}, briefing.text)


@commands.command(context_settings=FREE_TEXT)
@click.argument("query", nargs=-1, required=True)
@click.option("--top", type=click.IntRange(min=1), default=10, help="How many hits to show.")
@click.option("--in", "within", type=click.Choice(["memory", "history"]), help="Only one of the two.")
@click.option(
    "--role", type=click.Choice(list(ROLE_CHOICES)), default="conversation", help="`all` includes tool calls."
)
@click.option("--agent", type=click.Choice(AGENTS), help="Only this agent's conversations.")
@click.option(
    "--since", default="", metavar="DATE", help="From this day on, such as 2026-03-14 or yesterday."
)
@click.option("--until", default="", metavar="DATE", help="Up to the end of this day.")
@click.option("--project", metavar="NAME", help="Another project, by name or folder.")
@click.option("--everywhere", is_flag=True, help="Include other projects.")
@pass_terminal
def search(
    terminal: Terminal,
    query: tuple[str, ...],
    top: int,
    within: str | None,
    role: str,
    agent: str | None,
    since: str,
    until: str,
    project: str | None,
    everywhere: bool,
) -> None:
    """Search memory and past conversations: this project's or, outside any, this folder's.

    Memory forgives a slip in a word. A filter on agent, date or a single role leaves memory out. A later
    message that says something changed ranks first, unless the query asks about the past. In a large import,
    messages beyond the newest 8,000 are matched by the meaning of their first 35 words only.

    JSON: {query, hits: [{kind, id, text, score, date, project, session, role}], elsewhere}
    """
    caller = replace(terminal.caller, cwd=folder_of(project, terminal.caller)) if project else terminal.caller
    start, end = between(since, until)
    narrowed = Filters(roles=ROLE_CHOICES[role], agent=agent or "", since=start, until=end)
    results = searching.search(
        " ".join(query), caller, top=top, everywhere=everywhere, within=within or "", narrowed=narrowed
    )
    terminal.show(results, results.for_person(), results.for_agent())


@commands.command()
@click.argument("reference", metavar="REF")
@pass_terminal
def read(terminal: Terminal, reference: str) -> None:
    """Print HEAD, a commit by its hash, session:ID, the place around a message, or an entry.

    Four digits of a hash are enough. An agent's `read` tool gives 24,000 characters at a time, and also takes
    skill:NAME, skill:NAME/PATH, and skill: for the list.
    """
    if reading.is_reference(reference):
        found = reading.read(reference, terminal.caller.project, terminal.caller.cwd)
        terminal.show(found.as_data(), found.as_markdown(), "\n\n".join(found.for_agent()))
    else:
        entry = opening.entry_named(reference, terminal.caller)
        terminal.show({"title": entry.text, "messages": []}, entry.text)
