"""Entries that might be offered: where each would go, and whether it is news."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from history.scope import project_of
from memory.filing.merging import merge
from memory.judgement.profile import assistant_values, profile_values
from memory.models import EntryEdit, Project, Purged, Scope
from memory.profiles import PRINCIPLES, PROFILES
from memory.projects import project_or_folder
from memory.store import places, reading
from memory.store.entries import Entry
from memory.store.operations import Add, Operation, clean
from memory.store.purge import fingerprint
from memory.tidy.ages import Ages
from memory.tidy.merges import Group, grouped


@dataclass(frozen=True)
class Home:
    """A project, a folder that is no project or no longer exists, or with neither, everywhere."""

    project: Project | None = None
    folder: str = ""

    @classmethod
    def of(cls, cwd: str) -> "Home":
        if (project := project_of(cwd)) and project.available:
            return cls(project)
        return cls(folder=project.path if project else cwd)

    def entry(self, name: str, text: str, number: int, section: str = "") -> Entry:
        """`number` tells candidates apart, as a line number does entries."""
        if os.path.isdir(self.folder):
            # Only now, so that a folder with nothing to file is not listed among the projects.
            return Home(project_or_folder(self.folder)).entry(name, text, number, section)
        section = f"Project: {self.folder}" if self.folder else section
        key = places.key_in(self.project, name)
        return Entry(key, clean(text), number, -1, "item", section, self.folder)

    def __str__(self) -> str:
        return self.project.name if self.project else os.path.basename(self.folder)


def as_entries(text: str, scope: str, home: Home, number: int) -> list[Entry]:
    """Usually one. A sentence about the person becomes a line for each thing that it says."""
    if scope == Scope.USER and (values := profile_values(text)):
        return [Home().entry(places.USER, f"{label}: {value}", number) for label, value in values.items()]
    if scope == Scope.PRINCIPLE:
        return [Home().entry(places.AGENT, text, number, PRINCIPLES)]
    return [(home if scope == Scope.PROJECT else Home()).entry(places.MEMORY, text, number)]


def adding(entry: Entry) -> list[Operation]:
    if entry.key == places.AGENT and assistant_values(entry.text):
        return merge(entry.text, Scope.PRINCIPLE, None).operations
    return [Add(entry.key, entry.text, entry.section)]


def is_candidate(entry: Entry) -> bool:
    return entry.end < 0


def news(candidates: Sequence[Entry], said_at: dict[str, float]) -> list[Group]:
    """The candidates, grouped, without those that memory holds, contradicts or has had removed."""
    if not candidates:
        return []
    names = {*PROFILES, places.MEMORY, places.LESSONS}
    filed = [
        e
        for document in reading.read_all()
        if places.file_name(document.key) in names
        for e in document.entries
    ]
    barred = {*Purged.objects.values_list("digest", flat=True)}
    barred |= {*map(fingerprint, EntryEdit.objects.exclude(before="").values_list("before", flat=True))}
    user = reading.read(places.USER)

    def is_settled(entry: Entry) -> bool:
        has_line = entry.key == places.USER and entry.labelled and user.labelled(entry.labelled[0])
        digests = {fingerprint(entry.text), fingerprint(entry.text, places.project_id(entry.key))}
        return bool(has_line) or not is_candidate(entry) or bool(digests & barred)

    # What is filed counts as newer than anything that old conversations say.
    ages = Ages(said_at | {entry.text: float("inf") for entry in filed})
    groups = grouped([*candidates, *filed], set(), ages)
    return [group for group in groups if not any(map(is_settled, (group.kept, *group.repeats)))]
