"""The lessons in the Markdown files.

A lesson's file says where it applies: lessons.md everywhere, naseem/lessons.md in that project.
In either, one under `## Tool: NAME` waits for that tool.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from core.errors import NaseemError
from lessons.rules import Rule, key_of, rule_of
from lessons.stopping import consent
from lessons.stopping.stop_rule import StopRule, has_mark, suggested_rule, without_mark, written_rule
from memory import facts
from memory.models import Project, Scope
from memory.store import places, reading
from memory.store.document import Document
from memory.store.entries import Entry
from memory.store.operations import Add, Operation, clean, removing, replacing

NO_RULE = "Its words name no command, file or tool to stop."
NOT_AGREED = "Its rule came with the repository, and waits for you to switch it on."

_TOOL_HEADING = re.compile(r"tool\s*:\s*(.+)", re.IGNORECASE)


@dataclass(frozen=True)
class Lesson:
    entry: Entry

    @cached_property
    def text(self) -> str:
        return without_mark(self.entry.text) or self.entry.text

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
    def key(self) -> str:
        return key_of(self.text, self.tool)

    @cached_property
    def is_marked(self) -> bool:
        return has_mark(self.entry.text)

    @cached_property
    def _written(self) -> StopRule | NaseemError | None:
        try:
            return written_rule(self.entry.text) if self.is_marked else None
        except NaseemError as error:
            return error

    @property
    def stop_rule(self) -> StopRule:
        """The one that its mark spells out, or else the one that its words suggest."""
        return self._written if isinstance(self._written, StopRule) else suggested_rule(self.text, self.tool)

    @property
    def why_off(self) -> str:
        """Why it stops nothing although it has the mark."""
        if not self.is_marked:
            return ""
        if isinstance(self._written, NaseemError):
            return str(self._written)
        if not self.stop_rule:
            return NO_RULE
        return "" if consent.holds(self.entry, self.stop_rule) else NOT_AGREED

    @cached_property
    def stops(self) -> bool:
        return self.is_marked and not self.why_off

    @property
    def wording(self) -> tuple[str, str]:
        """The same for two entries of a file that differ only by the mark, case or a full stop."""
        return self.tool.casefold(), " ".join(self.text.casefold().split()).rstrip(".")

    @property
    def copies(self) -> list["Lesson"]:
        """The entries that have its words now, with or without a mark."""
        return copies_of(self.wording, places.project_of(self.entry.key), self.entry.owner)


def documents_for(project: Project | None) -> list[Document]:
    return [reading.read(places.LESSONS), *facts.project_documents(project, places.LESSONS)]


def lessons_for(project: Project | None) -> list[Lesson]:
    """The general ones, then the project's, each oldest first."""
    return distinct(facts.general_entries(places.LESSONS) + facts.project_entries(project, places.LESSONS))


def distinct(entries: Iterable[Entry]) -> list[Lesson]:
    """A merge can leave one lesson twice. The copy with the mark stands for both."""
    found: dict[object, Lesson] = {}
    for lesson in map(Lesson, entries):
        name = (places.project_id(lesson.entry.key), lesson.entry.owner, lesson.wording)
        if name not in found or lesson.is_marked > found[name].is_marked:
            found[name] = lesson
    return list(found.values())


def copies_of(
    wording: tuple[str, str], project: Project | None, owner: str = "", or_longer: bool = False
) -> list[Lesson]:
    """`or_longer` takes in those that go on with another sentence."""
    own = project.pk if project else None
    entries = (entry for document in documents_for(project) for entry in document.entries)
    found = (Lesson(each) for each in entries if places.project_id(each.key) == own and each.owner == owner)
    tool, words = wording
    same_tool = (each for each in found if each.wording[0] == tool)
    return [
        each
        for each in same_tool
        if each.wording[1] == words or (or_longer and each.wording[1].startswith(f"{words}. "))
    ]


def drafted(text: str, project: Project | None, tool: str = "") -> Lesson:
    """The lesson that adding these words would make. With no project it applies everywhere."""
    section = f"Tool: {' '.join(clean(tool).split())}" if tool.strip() else ""
    return Lesson(Entry(places.key_in(project, places.LESSONS), text.strip(), 0, 0, "item", section, ""))


def adding(text: str, project: Project | None, tool: str = "") -> list[Operation]:
    """Nothing when it is there already. It never stops the agent: that takes the person."""
    lesson = drafted(text, project, tool)
    if copies_of(lesson.wording, project, or_longer=True):
        return []
    return [Add(lesson.entry.key, without_mark(lesson.entry.text), lesson.entry.section)]


def marked(text: str, rule: StopRule | None) -> str:
    return f"{text} {rule.mark}" if rule else text


def stopping(lesson: Lesson, rule: StopRule | None) -> list[Operation]:
    """With no rule it is switched off. Its copies go, since one of them would say otherwise."""
    others = [removing(each.entry) for each in lesson.copies if each.entry != lesson.entry]
    return [*others, replacing(lesson.entry, marked(lesson.text, rule))]
