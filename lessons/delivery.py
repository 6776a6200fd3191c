"""Getting lessons to an agent: in its briefing, and when the tool that one is about is about to run."""

import posixpath
import shlex
import threading
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from django.db import DatabaseError

from agents.readers.base import patched_files
from core import events
from core.text.excerpts import excerpt
from core.text.shell import commands_in
from lessons import record
from lessons.book import Lesson, without_stop_mark
from lessons.matching import Guide, Meeting, guide_for
from lessons.models import Sighting
from lessons.patterns import is_editor, is_shell
from lessons.rules import STOPPED
from memory.models import Project
from memory.store.entries import Entry

MOST_AT_ONCE = 6
LESSON_CHARACTERS = 600

# An agent's parallel calls arrive together.
_lock = threading.Lock()


@dataclass(frozen=True)
class Advice:
    text: str
    # Refuse the call, and give the text as the reason.
    stop: bool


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
        record.note(keys, Sighting.Kind.BRIEFED, project, session)


def still_holds(text: str, project: Project | None) -> bool:
    return without_stop_mark(text) in {lesson.text for lesson in guide_for(project).lessons}


def before_tool(
    tool: str, arguments: object, *, cwd: str, project: Project | None, session: str, subagent: str = ""
) -> Advice | None:
    """What to tell the agent about this call. A lesson is told once a conversation; a ban stops it always."""
    guide = guide_for(project)
    meetings = _meetings(guide, tool, arguments, cwd) if guide.lessons else []
    if not meetings:
        return None
    meetings.sort(key=lambda meeting: not meeting.is_mistake)
    with _lock:
        told = _told(session, subagent) if session else set()

        def is_new(lesson: Lesson, kind: str) -> bool:
            return (record.digest(lesson.key), kind) not in told

        # "Run the tests before `git commit`" bans nothing, so the call goes through once it has been read.
        stopping = [
            each.lesson
            for each in meetings
            if each.lesson.stops
            and (each.is_mistake or (not each.lesson.bans and is_new(each.lesson, Sighting.Kind.STOPPED)))
        ]
        kind = Sighting.Kind.STOPPED if stopping else Sighting.Kind.WARNED
        untold = (
            each.lesson
            for each in meetings
            if is_new(each.lesson, Sighting.Kind.WARNED) and is_new(each.lesson, Sighting.Kind.STOPPED)
        )
        lessons = (stopping or list(untold))[:MOST_AT_ONCE]
        fresh = [lesson.key for lesson in lessons if is_new(lesson, kind)]
        told.update((record.digest(key), kind) for key in fresh)
    if session:
        # A full disk must not let a forbidden call through.
        with suppress(DatabaseError):
            record.note(fresh, kind, project, session, subagent)
    return Advice(_in_words(lessons, bool(stopping)), bool(stopping)) if lessons else None


def _meetings(guide: Guide, tool: str, arguments: object, cwd: str) -> list[Meeting]:
    given = arguments if isinstance(arguments, dict) else {"command": arguments}
    line = given.get("command") or given.get("cmd") or given.get("input") or ""
    line = shlex.join(map(str, line)) if isinstance(line, list) else str(line)
    if is_shell(tool):
        return guide.meetings(tool, commands_in(line, posixpath.join(cwd, str(given.get("workdir") or ""))))
    named = [str(given[name]) for name in ("file_path", "notebook_path", "path") if given.get(name)]
    return guide.meetings(tool, [], [*named, *patched_files(line)] if is_editor(tool) else [])


@lru_cache(maxsize=256)
def _told(session: str, subagent: str) -> set[tuple[str, str]]:
    """The caller adds to the set. A subagent has a context of its own, so it is told apart."""
    return set(Sighting.objects.filter(session=session, message=subagent).values_list("lesson", "kind"))


def _in_words(lessons: list[Lesson], stop: bool) -> str:
    opening = f"{STOPPED}, as the user asked it to for this lesson:" if stop else "A lesson about this call:"
    lines = [opening, *(f"- {excerpt(lesson.text, LESSON_CHARACTERS)}" for lesson in lessons)]
    if stop and not any(lesson.bans for lesson in lessons):
        lines.append("Once you have followed it, make the call again.")
    return "\n".join(lines)
