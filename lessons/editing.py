"""Lessons added and switched by hand, from the command line or the dashboard."""

from core.errors import NaseemError
from core.text.excerpts import excerpt
from lessons.book import Lesson, adding, stopping
from memory import privacy
from memory.caller import Caller
from memory.models import By, Change, Project, Proposal
from memory.proposals import propose
from memory.store import changes, places, reading
from memory.store.journal import Source
from memory.store.operations import clean


def add_lesson(text: str, project: Project | None, tool: str, caller: Caller) -> Change | Proposal | None:
    """None when it is already there. What an agent adds waits for the person, since it may be planted."""
    if not caller.is_person:
        privacy.require_on_record(caller)
    operations, source = adding(clean(text), project, tool), Source(session=caller.session)
    if caller.is_person or not changes.plan(operations):
        return changes.apply(operations, by=caller.by, source=source)
    summary = f"Keep the lesson “{excerpt(text, 400)}” in {places.label(operations[0].key)}"
    reason = "An agent added it."
    return propose("lesson", summary, operations, reason=reason, source=source)


def stop_first(lesson_id: str, on: bool) -> Change | None:
    lesson = Lesson(reading.find_entry(lesson_id))
    if places.file_name(lesson.entry.key) != places.LESSONS:
        raise NaseemError(f"{lesson_id} is not a lesson. `naseem lessons` lists them.")
    if on and not lesson.can_stop:
        raise NaseemError("This lesson names no command, file or tool. Put the command in `backticks`.")
    summary = f"Turned “Stop the agent first” {'on' if on else 'off'} for “{excerpt(lesson.text)}”"
    return changes.apply(stopping(lesson, on), by=By.YOU, summary=summary)
