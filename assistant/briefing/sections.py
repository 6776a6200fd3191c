"""What applies to a conversation, before any of it is cut to size."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from history.commits import day
from history.reading import log_of
from memory import facts
from memory.models import Project
from memory.projects import PLAN_FILES, PROJECT_FOLDER
from memory.store import places, reading
from memory.store.entries import Entry
from memory.store.operations import excerpt


@dataclass(frozen=True)
class Audience:
    project: Project | None
    cwd: str = ""
    # "claude", "codex", or "" when it is not known which agent will read it.
    agent: str = ""
    environment: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Section:
    title: str
    # Oldest first, as in the file. When room is short, pinned and new entries stay.
    entries: list[Entry] = field(default_factory=list)
    # A few short lines that always go in.
    lines: list[str] = field(default_factory=list)


def sections_for(audience: Audience) -> list[Section]:
    """The sections that hold entries. Every prompt calls this, so it must stay cheap."""
    project = audience.project
    return [
        Section("Your profile", reading.read(places.AGENT).entries),
        Section("The user", reading.read(places.USER).entries),
        Section("True everywhere", facts.general_entries()),
        Section(f"This project ({project.name if project else ''})", facts.project_entries(project)),
    ]


def pointers_for(audience: Audience) -> list[Section]:
    """The sections that only say where to look. They are given once, with the full briefing."""
    project = audience.project
    keys = [places.AGENT, places.USER, places.MEMORY, places.key_in(project, places.MEMORY)]
    problems = {reading.read(key, project).problem for key in keys} - {""}
    commits = log_of(project, alone=True)[:3]
    paths = [project.folder / PROJECT_FOLDER / name for name in PLAN_FILES] if project else []
    return [
        Section("The project's plan, to read when you need it", lines=[str(p) for p in paths if p.is_file()]),
        Section(
            "Latest commits; `read` opens one",
            lines=[f"[{each.hash[:8]}] {day(each.at)}: {excerpt(each.message, 120)}" for each in commits],
        ),
        Section("Could not be read; tell the user", lines=sorted(problems)),
    ]


def concerns(key: str, owner: str, audience: Audience) -> bool:
    """Whether a conversation may have been told an entry of this file, under this project heading."""
    briefed = (places.AGENT, places.USER, places.MEMORY, places.LESSONS)
    return places.file_name(key) in briefed and facts.is_visible(key, owner, audience.project)
