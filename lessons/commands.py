"""`naseem lessons`."""

from datetime import UTC, datetime

import click

from core.terminal import FREE_TEXT, Group
from lessons.book import Lesson
from lessons.editing import add_lesson, stop_first
from lessons.matching import guide_for
from lessons.record import Record, records_of
from memory.models import Change
from memory.store import places, reading
from memory.terminal import Terminal, pass_terminal

commands = Group()


@commands.group(invoke_without_command=True)
@pass_terminal
def lessons(terminal: Terminal) -> None:
    """List the lessons that apply here, with their track records."""
    project = terminal.caller.project
    found = guide_for(project).lessons
    rows = list(zip(found, records_of(found), strict=True))
    lines = "\n".join(_line(lesson, record) for lesson, record in rows)
    terminal.show([_data(lesson, record) for lesson, record in rows], lines or "No lesson applies here yet.")
    for key in {places.LESSONS, places.key_in(project, places.LESSONS)}:
        if problem := reading.read(key, project).problem:
            terminal.warn(problem)


def _data(lesson: Lesson, record: Record) -> dict[str, object]:
    return {
        "id": lesson.entry.id,
        "text": lesson.text,
        "scope": str(lesson.scope),
        "tool": lesson.tool or None,
        "stop": lesson.stops,
        "shown": record.shown,
        "came_back": record.came_back,
        "last_seen": datetime.fromtimestamp(record.last_seen, UTC) if record.last_seen else None,
    }


def _line(lesson: Lesson, record: Record) -> str:
    facts = ["this project" if lesson.scope == "project" else "everywhere"]
    facts += [f"tool {lesson.tool}"] * bool(lesson.tool) + ["stops the agent"] * lesson.stops
    facts += [f"shown {record.shown}", f"came back {record.came_back}"]
    return f"- [{lesson.entry.id}] {lesson.text} ({', '.join(facts)})"


@lessons.command(context_settings=FREE_TEXT)
@click.argument("text", nargs=-1, required=True)
@click.option("--tool", default="", help="Give it only when this tool or program is about to run.")
@click.option("--everywhere", is_flag=True, help="Apply it in every project, not just this one.")
@pass_terminal
def add(terminal: Terminal, text: tuple[str, ...], tool: str, everywhere: bool) -> None:
    """Add a lesson, in the words given."""
    caller = terminal.caller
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
@pass_terminal
def stop(terminal: Terminal, lesson_id: str, off: bool) -> None:
    """Stop the agent first: refuse the calls that go against a lesson."""
    terminal.caller.require_person("Choosing what stops an agent")
    change = stop_first(lesson_id, on=not off)
    terminal.say(f"{change.summary}. Undo: naseem undo {change.pk}" if change else "It is already so.")
