"""Keys name the files that changes write: `memory.md` in the data folder, `@7/memory.md` in project 7.

A key outlives a move of the project's folder, which a path would not.
"""

import os
import re
from pathlib import Path

from core.errors import NaseemError, Unavailable
from core.home import home
from memory.models import Project
from memory.projects import PROJECT_FOLDER, all_projects

AGENT = "AGENT.md"
USER = "USER.md"
MEMORY = "memory.md"
LESSONS = "lessons.md"
STUDIO = "studio.md"

_TITLES = {AGENT: "Agent", USER: "User", MEMORY: "Memory", LESSONS: "Lessons", STUDIO: "Studio"}
_DOCUMENT = re.compile(r"(@\d+/|personas/|skills/)?[^/]+\.md")
_WRITABLE = re.compile(r"[^/]+\.md|(@\d+|personas|skills)/.+", re.DOTALL)

# By key, the source of each file that an upper room puts in every new data folder. Sync has no need
# to send one that is still as it came.
shipped: dict[str, Path] = {}


class FolderMissing(Unavailable):
    pass


def key_in(project: Project | None, name: str) -> str:
    """The project's file of this name; with no project, the general one."""
    return f"@{project.pk}/{name}" if project else name


def project_id(key: str) -> int | None:
    return int(key[1:].partition("/")[0]) if key.startswith("@") else None


def project_of(key: str) -> Project | None:
    pk = project_id(key)
    return next((project for project in all_projects() if project.pk == pk), None) if pk else None


def file_name(key: str) -> str:
    return key.partition("/")[2] if key.startswith("@") else key


def is_document(key: str) -> bool:
    """Documents are journalled by entry and watched for outside edits; a skill's files are taken whole."""
    return bool(_DOCUMENT.fullmatch(key))


def path_of(key: str, project: Project | None = None) -> Path:
    """Pass the project when it is at hand, to save a query."""
    if not _WRITABLE.fullmatch(key) or "\0" in key or {"", ".", ".."} & set(key.split("/")):
        raise NaseemError(f"{key!r} is not a file that Naseem keeps.")
    if not key.startswith("@"):
        return home() / key
    project = project or project_of(key)
    if project is None or not project.available:
        raise FolderMissing(f"The folder {project.path if project else 'of this project'} cannot be found.")
    path = os.path.join(project.path, PROJECT_FOLDER, file_name(key))
    # Resolving costs more than reading the file, so it is spared where no link can be on the way.
    plain = "/" not in file_name(key) and not (os.path.islink(path) or os.path.islink(os.path.dirname(path)))
    if not plain and not os.path.realpath(path).startswith(os.path.realpath(project.path) + os.sep):
        raise Unavailable(f"{path} is a link that leaves the project, so it is neither read nor written.")
    return Path(path)


def all_documents() -> list[tuple[str, Project | None]]:
    personas = [f"personas/{path.name}" for path in sorted((home() / "personas").glob("*.md"))]
    in_projects = [(key_in(each, name), each) for each in all_projects() for name in (MEMORY, LESSONS)]
    return [*((key, None) for key in (*_TITLES, *personas)), *in_projects]


def first_lines(key: str) -> bytes:
    title = _TITLES.get(file_name(key))
    return f"# {title}\n".encode() if title else b""


def label(key: str, project: Project | None = None) -> str:
    """The file as a person would name it."""
    project = project or project_of(key)
    return f"{project.name}/{PROJECT_FOLDER}/{file_name(key)}" if project else key
