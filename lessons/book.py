"""The lessons in the Markdown files.

A lesson's file says where it applies: lessons.md everywhere, naseem/lessons.md in that project.
In either, one under `## Tool: NAME` waits for that tool.
"""

import re
from dataclasses import dataclass
from functools import cached_property

from lessons.rules import Rule, key_of, rule_of
from memory import facts
from memory.models import Project, Scope
from memory.store import places
from memory.store.entries import Entry
from memory.store.operations import Add, Operation, clean, replacing

STOP_MARK = "(Stop the agent first.)"
_STOP_MARK = re.compile(r"(?:\s?\(stop the agent first\.?\)\.?)+$", re.IGNORECASE)
_TOOL_HEADING = re.compile(r"tool\s*:\s*(.+)", re.IGNORECASE)


@dataclass(frozen=True)
class Lesson:
    entry: Entry

    @cached_property
    def text(self) -> str:
        return without_stop_mark(self.entry.text)

    @property
    def stops(self) -> bool:
        return self.text != self.entry.text

    @cached_property
    def tool(self) -> str:
        heading = _TOOL_HEADING.match(self.entry.section)
        return heading[1].strip("`* ") if heading else ""

    @property
    def scope(self) -> str:
        return Scope.PROJECT if self.entry.owner or self.entry.key != places.LESSONS else Scope.GENERAL

    @property
    def rule(self) -> Rule:
        return rule_of(self.text)

    @property
    def bans(self) -> bool:
        return bool(self.rule.avoid or self.rule.keep)

    @property
    def can_stop(self) -> bool:
        return bool(self.tool) or self.rule.meets_calls

    @property
    def key(self) -> str:
        return key_of(self.text, self.tool)


def without_stop_mark(text: str) -> str:
    return _STOP_MARK.sub("", text) if ")" in text[-2:] else text


def lessons_for(project: Project | None) -> list[Lesson]:
    """The general ones, then the project's, each oldest first."""
    entries = facts.general_entries(places.LESSONS) + facts.project_entries(project, places.LESSONS)
    return [Lesson(entry) for entry in entries]


def adding(text: str, project: Project | None, tool: str = "") -> list[Operation]:
    """With no project it applies everywhere. It never stops the agent: that is a step of its own."""
    section = f"Tool: {' '.join(clean(tool).split())}" if tool.strip() else ""
    return [Add(places.key_in(project, places.LESSONS), without_stop_mark(text.strip()), section)]


def stopping(lesson: Lesson, on: bool) -> list[Operation]:
    return [replacing(lesson.entry, f"{lesson.text} {STOP_MARK}" if on else lesson.text)]
