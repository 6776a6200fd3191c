"""Getting lessons to an agent: in its briefing, before the call that one is about, and after a failure."""

import threading
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache

from django.db import DatabaseError

from agents.failures import Failure
from agents.turn import STOPPED, ToolCall
from core import events
from core.state import held
from core.text.excerpts import excerpt
from lessons import record, signs
from lessons.attempts import Attempt
from lessons.book import Lesson
from lessons.calls import Call, call_from, line_of
from lessons.learning.prerequisites import explains
from lessons.matching import Guide, Match, guide_for
from lessons.models import LessonEvent
from lessons.record import Kind
from lessons.stopping.stop_rule import without_mark
from memory.models import Project
from memory.store.entries import Entry

MOST_AT_ONCE = 6
LESSON_CHARACTERS = 600
# Kept beside what a conversation was told, and never put on record.
_FOLLOWED = "followed"

# An agent's parallel calls arrive together.
_lock = threading.Lock()


@dataclass(frozen=True)
class Advice:
    text: str
    # Refuse the call, and give the text as the reason.
    stop: bool


@dataclass
class _Told:
    """What one context has been given: each lesson by its digest, with the kind of event."""

    events: set[tuple[str, str]] = field(default_factory=set)

    def has(self, lesson: Lesson, *kinds: str) -> bool:
        return any((record.digest(lesson.key), kind) in self.events for kind in kinds)

    def add(self, lessons: Iterable[Lesson], kind: str) -> list[Lesson]:
        """Returns those that are new."""
        new = [each for each in lessons if not self.has(each, kind)]
        self.events.update((record.digest(each.key), kind) for each in new)
        return new


def briefed_entries(project: Project | None, *, with_tools: bool) -> list[Entry]:
    """Those whose mistake was made most often come last, where a short briefing keeps them."""
    return _by_strength(guide_for(project), with_tools)


@events.cached_until("lessons")
def _by_strength(guide: Guide, with_tools: bool) -> list[Entry]:
    lessons = [lesson for lesson in guide.lessons if with_tools or not lesson.tool]
    if lessons and (strengths := record.strengths()):
        lessons.sort(key=lambda lesson: max(strengths.get(record.digest(lesson.key), 0), 1))
    return [lesson.entry for lesson in lessons]


def note_briefed(entry_ids: Collection[str], project: Project | None, session: str) -> None:
    if session and (known := guide_for(project).by_id):
        keys = [known[id].key for id in entry_ids if id in known]
        record.note(keys, Kind.BRIEFED, project, session)


def still_holds(text: str, project: Project | None) -> bool:
    return without_mark(text) in {lesson.text for lesson in guide_for(project).lessons}


def before_tool(
    tool: str, arguments: object, *, cwd: str, project: Project | None, session: str, subagent: str = ""
) -> Advice | None:
    """What to tell the agent about this call. A lesson is told once a conversation; a ban stops it always."""
    guide = guide_for(project)
    if not (guide.lessons and guide.may_meet(line_of(arguments))):
        return None
    call = call_from(tool, arguments, cwd)
    matches, followed = guide.matches(call), guide.followed_by(call)
    if not (matches or followed):
        return None
    with _lock:
        told = _told(session, subagent) if session else _Told()
        kind, chosen = _to_tell(matches, followed, told)
        lessons = [each.lesson for each in chosen[:MOST_AT_ONCE]]
        fresh = told.add(lessons, kind)
        # A call that is refused takes no step.
        told.add(followed if kind == Kind.WARNED else (), _FOLLOWED)
    _put_on_record(fresh, kind, project, session, subagent)
    if kind == Kind.WARNED:
        return Advice(_in_words("A lesson about this call:", lessons), False) if lessons else None
    text = _in_words(f"{STOPPED}, as the user asked it to for this lesson:", lessons)
    is_final = chosen[0].is_mistake
    return Advice(text if is_final else f"{text}\nOnce you have followed it, make the call again.", True)


def _to_tell(matches: list[Match], followed: list[Lesson], told: _Told) -> tuple[str, list[Match]]:
    """Those that stop the call or, if none does, those that are news. Mistakes come first."""
    # An agent that has taken the step has no need to be told of it, or stopped for it.
    matches = [
        each
        for each in sorted(matches, key=lambda match: not match.is_mistake)
        if not told.has(each.lesson, _FOLLOWED) and (each.verdict != "allow" or each.lesson not in followed)
    ]
    # "Run the tests before `git commit`" bans nothing, so the call goes through once it has been read.
    stopping = [
        each
        for each in matches
        if each.lesson.stops
        and (each.is_mistake or (each.verdict == "pause" and not told.has(each.lesson, Kind.STOPPED)))
    ]
    if stopping:
        return Kind.STOPPED, stopping
    return Kind.WARNED, [each for each in matches if not told.has(each.lesson, Kind.WARNED, Kind.STOPPED)]


def after_failure(failure: Failure, *, cwd: str, project: Project | None, session: str, subagent: str) -> str:
    """The lessons that this failure bears out, once a conversation: they were read too late, or forgotten."""
    guide, output = guide_for(project), failure.output
    if not guide.lessons or not (failure.certain or signs.shows_failure(output)):
        return ""
    call = call_from("Bash", failure.command, cwd)
    failed = Attempt(ToolCall(name=call.tool, output=output), list(call.commands), "failed")
    met = [] if failed.is_code_at_fault else guide.matches(Call(call.tool, failed.suspects))
    lessons = [each.lesson for each in met if each.is_mistake or each.lesson.rule.steps]
    if any(each.program not in ("curl", "wget", "git", "gh") for each in failed.acting):
        lessons += (each for each in guide.lessons if each not in lessons and explains(each.rule, output))
    with _lock:
        told = _told(session, subagent) if session and lessons else _Told()
        lessons = [each for each in lessons if not told.has(each, Kind.REMINDED)][:MOST_AT_ONCE]
        told.add(lessons, Kind.REMINDED)
    _put_on_record(lessons, Kind.REMINDED, project, session, subagent)
    return _in_words("A lesson that may explain this failure:", lessons) if lessons else ""


def forget_what_was_told(session: str) -> None:
    """After compaction the agent no longer has it. The record keeps it, as told to an earlier context."""
    kinds = (Kind.WARNED, Kind.STOPPED, Kind.REMINDED)
    with _lock:
        LessonEvent.objects.filter(session=session, message="", kind__in=kinds).update(
            message=f"until {time.time()}"
        )
        _told.cache_clear()


@held
@lru_cache(maxsize=256)
def _told(session: str, subagent: str) -> _Told:
    """The caller adds to it. A subagent has a context of its own, so it is told apart."""
    return _Told(
        set(LessonEvent.objects.filter(session=session, message=subagent).values_list("lesson", "kind"))
    )


def _put_on_record(
    lessons: list[Lesson], kind: str, project: Project | None, session: str, subagent: str
) -> None:
    # A full disk must not let a forbidden call through.
    with suppress(DatabaseError):
        record.note([each.key for each in lessons if session], kind, project, session, subagent)


def _in_words(opening: str, lessons: list[Lesson]) -> str:
    return "\n".join([opening, *(f"- {excerpt(lesson.text, LESSON_CHARACTERS)}" for lesson in lessons)])
