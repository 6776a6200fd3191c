"""What applies to a conversation, before any of it is cut to size."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol

from assistant.briefing import skills
from core.errors import Unavailable
from core.state import held
from core.text.excerpts import excerpt
from history.commits import day
from history.reading import log_of
from lessons.delivery import briefed_entries
from memory import facts
from memory.models import Project
from memory.projects import PLAN_FILES, PROJECT_FOLDER
from memory.store import places, reading
from memory.store.entries import Entry


@dataclass(frozen=True)
class Audience:
    project: Project | None
    cwd: str = ""
    # "claude", "codex", or "" when it is not known which agent will read it.
    agent: str = ""
    environment: Mapping[str, str] = field(default_factory=dict)
    # The name of the persona that it runs as, if any.
    persona: str = ""


@dataclass(frozen=True)
class Section:
    title: str
    # Oldest first, as in the file. When room is short, pinned and new entries stay.
    entries: list[Entry] = field(default_factory=list)
    # A few short lines that always go in.
    lines: list[str] = field(default_factory=list)
    # Its share of the room, beside the others, when not everything fits.
    weight: int = 1


class Role(Protocol):
    """What a conversation is told because of the part that it plays. The studio's personas are one."""

    def name_of(self, typed: str) -> str: ...
    def cast(self, session: str, name: str) -> None: ...
    def sections(self, audience: Audience) -> list[Section]: ...
    def pointers(self, audience: Audience) -> list[Section]: ...
    def concerns(self, key: str, section: str, audience: Audience) -> bool: ...


roles: list[Role] = held([])


def sections_for(audience: Audience) -> list[Section]:
    """The sections that hold entries. Every prompt calls this, so it must stay cheap."""
    project = audience.project
    return [
        Section("Your profile", reading.read(places.AGENT).entries),
        *(section for role in roles for section in role.sections(audience)),
        Section("The user", reading.read(places.USER).entries),
        Section("True everywhere", facts.general_entries()),
        Section(f"This project ({project.name if project else ''})", facts.project_entries(project)),
        # A client without hooks would never get those that wait for their tool.
        Section(
            "Lessons from earlier mistakes", briefed_entries(project, with_tools=audience.agent == "mcp")
        ),
    ]


def pointers_for(audience: Audience) -> list[Section]:
    """The sections that only say where to look. They are given once, with the full briefing."""
    project = audience.project
    keys = [places.AGENT, places.USER, places.MEMORY, places.key_in(project, places.MEMORY)]
    keys += [places.LESSONS, places.key_in(project, places.LESSONS)]
    problems = {reading.read(key, project).problem for each in keys for key in places.layers_of(each)} - {""}
    try:
        commits = log_of(project, cwd=audience.cwd)[:3]
    except Unavailable as error:
        commits, problems = [], problems | {str(error)}
    paths = [project.folder / PROJECT_FOLDER / name for name in PLAN_FILES] if project else []
    return [
        *(section for role in roles for section in role.pointers(audience)),
        Section(skills.TITLE, lines=skills.offered(audience.agent, audience.project)),
        Section(
            "The project's plan, to read when you need it",
            lines=[str(p) for p in paths if p.is_file() and p.resolve() == p],
        ),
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
