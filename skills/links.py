"""Each skill that is on is a link in every connected agent's skills folder.

A link into Naseem's library is Naseem's by that fact, so nothing else in those folders is ever touched.
"""

import os
from contextlib import suppress
from pathlib import Path

from agents import connections
from core.state import held
from memory.models import Project
from memory.store import journal
from skills import library

# By agent and skill: why the link could not be made.
_trouble: dict[tuple[str, str], str] = held({})
# An agent's folder leaves the record when it is disconnected, and its links have yet to go.
_folders_served: set[Path] = held(set())


def keep_in_step(_topic: str = "") -> None:
    with journal.lock:
        folders = connections.skills_folders()
        # An agent's folder serves every project, so a skill that belongs to one goes by the briefing instead.
        wanted = (
            {skill.name for skill in library.enabled_skills() if not skill.projects} if folders else set()
        )
        for folder in _folders_served - set(folders.values()):
            _make_links(folder, set())
        _folders_served.clear()
        _folders_served.update(folders.values())
        trouble = {
            (agent, name): reason
            for agent, folder in folders.items()
            for name, reason in _make_links(folder, wanted).items()
        }
        _trouble.clear()
        _trouble.update(trouble)


def note_folders() -> None:
    """Records the agents' folders at start-up, since the very first command may disconnect an agent."""
    _folders_served.update(connections.skills_folders().values())


def problems_of(skill: library.Skill) -> list[str]:
    """What keeps it from an agent: a file that cannot be read, a name clash, a read-only folder."""
    return (
        [skill.problem]
        if skill.problem
        else [why for (_, name), why in _trouble.copy().items() if name == skill.name]
    )


def not_served(agent: str, project: Project | None) -> list[library.Skill]:
    """The skills that are on here, and that this agent will not find in a folder of its own."""
    has_folder = agent in connections.skills_folders()
    here = library.offered_in(project)
    return [skill for skill in here if skill.projects or not has_folder or (agent, skill.name) in _trouble]


def _make_links(folder: Path, wanted: set[str]) -> dict[str, str]:
    root = str(library.root())
    if os.path.realpath(folder) == os.path.realpath(root):
        return dict.fromkeys(wanted, f"{folder} links to the whole library, so no switch has any effect.")
    ours, trouble = set(), {}
    with suppress(OSError), os.scandir(folder) as entries:
        ours = {
            each.name for each in entries if each.is_symlink() and os.readlink(each) == f"{root}/{each.name}"
        }
    for name in ours ^ wanted:
        try:
            if name in ours:
                (folder / name).unlink()
            elif os.path.lexists(folder / name):
                trouble[name] = (
                    f"Name clash: {folder / name} is not Naseem's, so it stays. Rename or remove one."
                )
            else:
                folder.mkdir(parents=True, exist_ok=True)
                (folder / name).symlink_to(f"{root}/{name}", target_is_directory=True)
        except OSError as error:
            trouble[name] = f"{folder / name} cannot be written: {error.strerror}."
    return trouble
