"""`naseem lessons`."""

from dataclasses import asdict
from datetime import UTC, datetime

import click

from core.terminal import FREE_TEXT, Group
from lessons.book import Lesson, documents_for
from lessons.editing import add_lesson, find_lesson, rule_to_stop, stop_first
from lessons.matching import guide_for
from lessons.record import Record, records_of
from lessons.stopping import preview
from lessons.stopping.stop_rule import StopRule, rule_from
from memory import privacy
from memory.models import Change
from memory.terminal import Terminal, pass_terminal

commands = Group()


@commands.group(invoke_without_command=True)
@pass_terminal
def lessons(terminal: Terminal) -> None:
    """List the lessons that apply here, with their track records.

    `shown` counts briefings and reminders. `came_back` counts turns in which the agent made the mistake
    again, or had to be corrected again.

    JSON: [{id, text, scope, tool, stop, rule, why_off, shown, came_back, last_seen}]
    """
    project = terminal.caller.project
    found = guide_for(project).lessons
    rows = list(zip(found, records_of(found), strict=True))
    lines = "\n".join(_line(lesson, record) for lesson, record in rows)
    terminal.show([_data(lesson, record) for lesson, record in rows], lines or "No lesson applies here yet.")
    for problem in filter(None, (each.problem for each in documents_for(project))):
        terminal.warn(problem)


def _data(lesson: Lesson, record: Record) -> dict[str, object]:
    return {
        "id": lesson.entry.id,
        "text": lesson.text,
        "scope": str(lesson.scope),
        "tool": lesson.tool or None,
        "stop": lesson.stops,
        "rule": str(lesson.stop_rule) if lesson.is_marked else None,
        "why_off": lesson.why_off or None,
        "shown": record.shown,
        "came_back": record.came_back,
        "last_seen": datetime.fromtimestamp(record.last_seen, UTC) if record.last_seen else None,
    }


def _line(lesson: Lesson, record: Record) -> str:
    facts = ["this project" if lesson.scope == "project" else "everywhere"]
    facts += [f"tool {lesson.tool}"] * bool(lesson.tool) + [
        f"stops the agent: {lesson.stop_rule}"
    ] * lesson.stops
    facts += [f"shown {record.shown}", f"came back {record.came_back}"]
    off = f"\n  Stop is off. {lesson.why_off}" if lesson.why_off else ""
    return f"- [{lesson.entry.id}] {lesson.text} ({', '.join(facts)}){off}"


@lessons.command(context_settings=FREE_TEXT)
@click.argument("text", nargs=-1, required=True)
@click.option("--tool", default="", help="Give it only when this tool or program is about to run.")
@click.option("--everywhere", is_flag=True, help="Apply it in every project, not just this one.")
@pass_terminal
def add(terminal: Terminal, text: tuple[str, ...], tool: str, everywhere: bool) -> None:
    """Add a lesson, in the words given.

    As a tool, Bash means any that runs commands, and Edit any that edits. Run by an agent, this makes a
    proposal.
    """
    caller = terminal.caller
    privacy.require_on_record(caller)
    result = add_lesson(" ".join(text), None if everywhere else caller.project, tool, caller)
    if isinstance(result, Change):
        terminal.show(
            {"outcome": "added", "change": result.pk}, f"{result.summary}. Undo: naseem undo {result.pk}"
        )
    elif result:
        terminal.show({"outcome": "proposed", "change": None}, "Waiting for approval in the Inbox.")
    else:
        terminal.show({"outcome": "known", "change": None}, "Already known.")


@lessons.command()
@click.argument("lesson_id", metavar="ID")
@click.option("--off", is_flag=True, help="Only tell the agent again.")
@click.option("--deny", multiple=True, metavar="COMMAND", help="Refuse this every time.")
@click.option("--pause", multiple=True, metavar="COMMAND", help="Refuse this once a conversation.")
@click.option("--allow", multiple=True, metavar="COMMAND", help="Let this through all the same.")
@click.option("--allow-after", multiple=True, metavar="COMMAND", help="Stop nothing once this has been run.")
@click.option("--deny-edits", multiple=True, metavar="PATH", help="Refuse edits to this file or folder.")
@click.option("--dry-run", is_flag=True, help="Show the rule and its examples, and change nothing.")
@click.option("--try", "lines", multiple=True, metavar="COMMAND", help="Say what it does to this; a dry run.")
@pass_terminal
def stop(
    terminal: Terminal,
    /,
    lesson_id: str,
    off: bool,
    dry_run: bool,
    lines: tuple[str, ...],
    **given: tuple[str, ...],
) -> None:
    """Stop the agent first: refuse the calls that go against a lesson, and print the rule.

    With no options, the rule is the one that the lesson's words suggest. --deny, --pause and --deny-edits
    replace the rule, and --allow or --allow-after alone adds to it. Allowing `git push` is no exception to
    the narrower `git push --force`. A lesson's id changes with its rule, so it is printed too.

    JSON: {id, message, rule, examples, tried}
    """
    terminal.caller.require_person("Choosing what stops an agent")
    lesson = find_lesson(lesson_id)
    if off:
        if dry_run or lines or any(given.values()):
            raise click.UsageError("--off goes with no other option.")
        change = stop_first(lesson, None)
        message = f"{change.summary}. Undo: naseem undo {change.pk}" if change else "It is already so."
        new_id = lesson.copies[0].entry.id
        terminal.show({"id": new_id, "message": message}, f"{message}\nLesson: {new_id}")
        return
    rule = _chosen_rule(lesson, given)
    examples = preview.examples(lesson, rule)
    tried = {line: preview.tried(lesson, rule, line, terminal.caller.cwd) for line in lines}
    if dry_run or lines:
        message = "Nothing was changed."
    elif change := stop_first(lesson, rule):
        message = f"{change.summary}. Undo: naseem undo {change.pk}"
    else:
        message = "“Stop the agent first” is on."
    new_id = lesson.copies[0].entry.id
    printed = [message, f"Lesson: {new_id}", f"Rule: {rule}"]
    for verdict, found in examples.items():
        if found.count:
            printed += [f"Would {verdict} {found.count} in recent History:", *(f"  {x}" for x in found.lines)]
    printed += [f"Would {verdict}: {line}" for line, verdict in tried.items()]
    terminal.show(
        {"id": new_id, "message": message, "rule": str(rule), "examples": examples, "tried": tried},
        "\n".join(printed),
    )


def _chosen_rule(lesson: Lesson, given: dict[str, tuple[str, ...]]) -> StopRule:
    """Naming something to stop starts the rule afresh. An exception alone is added to the one it has."""
    if any(items for name, items in given.items() if not name.startswith("allow")):
        return rule_from(given)
    rule = rule_to_stop(lesson)
    return rule_from({name: (*items, *given.get(name, ())) for name, items in asdict(rule).items()})
