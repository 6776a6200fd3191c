"""Keys name the files that changes write: `memory.md` in the data folder, `@7/memory.md` in project 7.

A key outlives a move of the project's folder, which a path would not. `@7.local/memory.md` is the private
layer, `memory.local.md`.
"""

import os
import re
from pathlib import Path

from core.errors import NaseemError, Unavailable
from core.home import home
from memory.git import git_setup, repository
from memory.models import Project
from memory.projects import PROJECT_FOLDER, all_projects, loose_folder

AGENT = "AGENT.md"
USER = "USER.md"
MEMORY = "memory.md"
LESSONS = "lessons.md"
STUDIO = "studio.md"

_TITLES = {AGENT: "Agent", USER: "User", MEMORY: "Memory", LESSONS: "Lessons", STUDIO: "Studio"}
_DOCUMENT = re.compile(r"(@\d+(\.local)?/|personas/|skills/)?[^/]+\.md")
_WRITABLE = re.compile(r"[^/]+\.md|(@\d+(\.local)?|personas|skills)/.+", re.DOTALL)
_LAYERED = re.compile(r"(@\d+)(\.local)?/(memory\.md|lessons\.md)")

# By key, the source of each file that an upper package puts in every new data folder. Sync has no need
# to send one that is still as it came.
shipped: dict[str, Path] = {}


class FolderMissing(Unavailable):
    pass


def key_in(project: Project | None, name: str) -> str:
    """The project's file of this name; with no project, the general one."""
    return f"@{project.pk}/{name}" if project else name


def layers_of(key: str) -> tuple[str, ...]:
    """A project's shared and private file, given either. Any other file is its own only layer."""
    match = _LAYERED.fullmatch(key)
    return (f"{match[1]}/{match[3]}", f"{match[1]}.local/{match[3]}") if match else (key,)


def is_layered(key: str) -> bool:
    return bool(_LAYERED.fullmatch(key))


def is_private(key: str) -> bool:
    return key.startswith("@") and key.partition("/")[0].endswith(".local")


def project_id(key: str) -> int | None:
    return int(key[1:].partition("/")[0].removesuffix(".local")) if key.startswith("@") else None


def project_of(key: str) -> Project | None:
    pk = project_id(key)
    return next((project for project in all_projects() if project.pk == pk), None) if pk else None


def file_name(key: str) -> str:
    return key.partition("/")[2] if key.startswith("@") else key


def name_on_disk(key: str) -> str:
    return file_name(key).removesuffix(".md") + ".local.md" if is_private(key) else file_name(key)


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
    if project.loose:
        return loose_folder(project.path) / name_on_disk(key)
    root = project.path
    if is_layered(key) and not is_private(key):
        root = str(repository.checkout_of(project.folder))
    path = root
    for part in (PROJECT_FOLDER, *name_on_disk(key).split("/")):
        # A clone brings its links along, and one may lead to `.env` as well as out of the project.
        if os.path.islink(path := f"{path}/{part}"):
            raise Unavailable(f"{path} is a link, so it is neither read nor written.")
    if is_layered(key) and git_setup.is_sheltering(project) and not os.path.exists(path):
        sheltered = sheltered_path(key, project)
        return sheltered if is_private(key) or sheltered.exists() else Path(path)
    return Path(path)


def sheltered_path(key: str, project: Project) -> Path:
    return Path(git_setup.shelter_of(project), name_on_disk(key))


def all_documents() -> list[tuple[str, Project | None]]:
    personas = [f"personas/{path.name}" for path in sorted((home() / "personas").glob("*.md"))]
    in_projects = [
        (key, each)
        for each in all_projects()
        for name in (MEMORY, LESSONS)
        for key in layers_of(key_in(each, name))
    ]
    return [*((key, None) for key in (*_TITLES, *personas)), *in_projects]


def first_lines(key: str) -> bytes:
    title = _TITLES.get(file_name(key))
    return f"# {title}\n".encode() if title else b""


def label(key: str, project: Project | None = None) -> str:
    """The file as a person would name it."""
    project = project or project_of(key)
    if project and project.loose:
        return f"the {file_name(key).removesuffix('.md')} of {project.path}"
    return f"{project.name}/{PROJECT_FOLDER}/{name_on_disk(key)}" if project else key
