"""Lessons added and switched by hand, from the command line or the dashboard."""

from core.errors import NaseemError
from core.text.excerpts import excerpt
from lessons import book
from lessons.book import NO_RULE, Lesson
from lessons.stopping import consent
from lessons.stopping.stop_rule import StopRule, written_rule
from memory import privacy
from memory.caller import Caller
from memory.models import By, Change, Project, Proposal
from memory.proposals import propose
from memory.store import changes, lineage, places, reading
from memory.store.journal import Source
from memory.store.operations import Add, Operation, clean
from memory.store.routing import Reach


def add_lesson(text: str, project: Project | None, tool: str, caller: Caller) -> Change | Proposal | None:
    """None when it is already there. What an agent adds waits for the person, since it may be planted."""
    if not caller.is_person and (caller.off_record or privacy.paused()):
        raise NaseemError("Naseem is off the record, so nothing was kept. `naseem resume` ends a pause.")
    lesson = book.drafted(clean(text), project, tool)
    if lesson.is_marked:
        caller.require_person("Choosing what stops an agent")
        return _add_stopping(lesson, project)
    operations, source = book.adding(lesson.text, project, tool), Source(session=caller.session)
    if caller.is_person or not operations:
        return changes.apply(operations, by=caller.by, source=source)
    summary = f"Keep the lesson “{excerpt(text, 400)}” in {places.label(operations[0].key)}"
    reason = "An agent added it."
    return propose("lesson", summary, operations, reason=reason, source=source)


def _add_stopping(lesson: Lesson, project: Project | None) -> Change | None:
    rule = rule_to_stop(lesson)
    if copies := book.copies_of(lesson.wording, project):
        return stop_first(copies[0], rule)
    added = Add(lesson.entry.key, book.marked(lesson.text, rule), lesson.entry.section)
    return _apply([added], lesson, rule, "")


def find_lesson(lesson_id: str) -> Lesson:
    """Switching Stop rewrites the entry, and the id that the person has just used must still find it."""
    entry = lineage.follow(lesson_id, lambda id: next(iter(reading.entries_with(id)[-1:]), None))
    lesson = Lesson(entry or reading.find_entry(lesson_id))
    if places.file_name(lesson.entry.key) != places.LESSONS:
        raise NaseemError(f"{lesson_id} is not a lesson. `naseem lessons` lists them.")
    return lesson


def rule_to_stop(lesson: Lesson) -> StopRule:
    """Raises when the lesson's own rule cannot be read, or it has none and suggests none."""
    if rule := written_rule(lesson.entry.text) or lesson.stop_rule:
        return rule
    raise NaseemError(f"{NO_RULE} Say what to stop with `naseem lessons stop ID --deny COMMAND`.")


def stop_first(lesson: Lesson, rule: StopRule | None) -> Change | None:
    """With no rule it is switched off. None when the file already says this."""
    if rule is not None and not rule:
        raise NaseemError("This rule would stop nothing. Name something to deny or to pause.")
    summary = f"Turned “Stop the agent first” {'on' if rule else 'off'} for “{excerpt(lesson.text)}”"
    return _apply(book.stopping(lesson, rule), lesson, rule, summary)


def _apply(operations: list[Operation], lesson: Lesson, rule: StopRule | None, summary: str) -> Change | None:
    if rule and clean(rule.mark) != rule.mark:
        raise NaseemError("The rule holds what looks like a secret. Leave that part out, or put * for it.")
    change = changes.apply(
        operations, by=By.YOU, summary=summary, reach=Reach.EDITED if summary else Reach.FILED
    )
    if rule:
        consent.give(lesson.entry.key, rule)
    return change
