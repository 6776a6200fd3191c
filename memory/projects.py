"""Which project a folder belongs to. A project is a repository, wherever it lies, and not a path."""

import hashlib
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from unicodedata import normalize

from core import events, locks
from core.errors import NaseemError
from core.home import home
from core.state import held
from memory.git import identity, repository
from memory.git.checkout import PROJECT_FOLDER as PROJECT_FOLDER
from memory.models import Project

PLAN_FILES = ("project.md", "roadmap.md", "journal.md")
OWN_FILES = {"memory.md", "lessons.md", "memory.local.md", "lessons.local.md", *PLAN_FILES}
# Each is told of a project that has lost its path to another, and of that path.
when_displaced: list[Callable[[Project, str], None]] = held([])
_registering = locks.Lock("projects")


@events.cached_until("projects")
def all_projects() -> list[Project]:
    return list(Project.objects.all())


def listed_projects() -> list[Project]:
    """The projects for the sidebar: not those that were removed, nor folders in which nothing is kept."""
    shown = (each for each in all_projects() if not each.removed)
    return [each for each in shown if not each.loose or loose_folder(each.path).is_dir()]


def set_removed(project: Project, removed: bool) -> None:
    """Hides the project, or shows it again.

    Its row stays, since the journal names its files by its number.
    """
    if Project.objects.filter(pk=project.pk, removed=not removed).update(removed=removed):
        project.removed = removed
        events.publish("projects")


def project_for(cwd: str | Path) -> Project | None:
    """The project that holds this folder, registered on first sight."""
    if not _is_path(cwd):
        return None
    folder = Path(os.path.realpath(cwd))
    folders = _folder_and_parents(folder)
    if not os.path.isdir(folder) and (known := _last_known_at(folders)):
        return known
    for candidate in folders:
        if os.path.exists(f"{candidate}/.git"):
            return _register(repository.root_of(candidate), seen_at=candidate)
    added = {project.path for project in all_projects() if not project.loose and not project.creation_stamp}
    for candidate in folders:
        if str(candidate) in added or _holds_our_folder(candidate) or repository.is_repository(candidate):
            return _register(repository.root_of(candidate), seen_at=candidate)
    return _register(folder, seen_at=folder, loose=True) if loose_folder(str(folder)).is_dir() else None


def project_or_folder(cwd: str | Path) -> Project | None:
    """Where a project's fact lands when it is said here. Outside any project, that is this folder alone."""
    if (project := project_for(cwd)) or not _is_path(cwd):
        return project
    folder = Path(os.path.realpath(cwd))
    return _register(folder, seen_at=folder, loose=True)


def loose_folder(path: str) -> Path:
    """Holds the files of a folder that is no project, which may be read-only or exist only in a container."""
    return home() / "folders" / hashlib.sha256(os.fsencode(path)).hexdigest()[:16]


def add_project(path: str) -> Project:
    folder = Path(os.path.expanduser(path))
    if not folder.is_absolute() or not os.path.isdir(folder):
        raise NaseemError(f"{path} is not the full path of a folder.")
    folder = folder.resolve()
    if not _folder_and_parents(folder):
        raise NaseemError("The home folder cannot be a project.")
    project = project_for(folder)
    project = project if project and not project.loose else _register(folder, seen_at=folder)
    set_removed(project, False)
    return project


def project_named(name: str) -> Project | None:
    """The project that a `## Project: NAME` heading means. A name that two projects share means neither."""
    matches = [each for each in all_projects() if answers_to(each, name)]
    return matches[0] if len(matches) == 1 else None


def lasting_name(project: Project) -> str:
    """Means this repository on any machine, and not the next one to have its name or its folder."""
    if project.first_commit:
        return f"{project.name}@{project.first_commit[:7]}"
    return project.name if project_named(project.name) == project else project.path


def answers_to(project: Project, name: str) -> bool:
    """macOS stores an accent in a folder's name apart from its letter, and a keyboard does not."""
    typed, own, path = (normalize("NFC", each) for each in (name, project.name, project.path))
    return typed == path or (not project.loose and typed.casefold() == own.casefold())


def _is_path(cwd: str | Path) -> bool:
    return os.path.isabs(cwd) and "\0" not in str(cwd)


def _folder_and_parents(folder: Path) -> list[Path]:
    user_home = os.path.realpath(os.path.expanduser("~")) + os.sep
    return [each for each in (folder, *folder.parents) if each.name and not user_home.startswith(f"{each}/")]


def _holds_our_folder(folder: Path) -> bool:
    """A folder that is only called naseem, such as a clone of this program, does not count."""
    ours = folder / PROJECT_FOLDER
    try:
        names = set(os.listdir(ours))
    except OSError:
        return False
    return (not names or bool(names & OWN_FILES)) and not (home().exists() and ours.samefile(home()))


def _last_known_at(folders: list[Path]) -> Project | None:
    """The project that a folder which is now gone belonged to, unless another has replaced it since."""
    projects = [
        each for each in all_projects() if not each.loose and (each.available or not each.folder.exists())
    ]
    known = {path: each for each in projects for path in each.other_paths} | {
        each.path: each for each in projects
    }
    return next((known[str(folder)] for folder in folders if str(folder) in known), None)


def _register(root: Path, seen_at: Path, loose: bool = False) -> Project:
    with _registering:
        project = next((each for each in all_projects() if each.path == str(root)), None)
        creation_stamp = "" if loose else repository.creation_stamp(root)
        if project is None or (project.creation_stamp, project.loose) != (creation_stamp, loose):
            project = _identify(root, project, creation_stamp, loose)
        if seen_at != root and str(seen_at) not in project.other_paths:
            _take_path(project, str(seen_at))
            project.other_paths.append(str(seen_at))
            project.save(update_fields=["other_paths"])
        return project


def _identify(root: Path, last_here: Project | None, creation_stamp: str, loose: bool) -> Project:
    """Who is at this path now: the project that was, one that has moved here, or a new one."""
    known = None if loose else identity.recognise(root, creation_stamp, last_here)
    project = known or Project(loose=loose)
    if last_here and last_here != project:
        # Wrongly hidden conversations can be shown again, but wrongly kept ones may have been told on.
        project.keep_history &= last_here.keep_history or known is not None
        _displace(last_here)
    if project.loose and not loose:
        _move_in(root)
    if project.path and project.path != str(root):
        project.other_paths.append(project.path)
    project.path, project.name = str(root), root.name or str(root)
    project.creation_stamp, project.loose = creation_stamp, loose
    project.origin = repository.origin(root) or project.origin
    project.save()
    _take_path(project, project.path)
    events.publish("projects")
    return project


def _take_path(project: Project, path: str) -> None:
    """Takes the path from any other project that lists it as an earlier folder or a worktree."""
    for other in Project.objects.exclude(pk=project.pk):
        if path in other.other_paths:
            other.other_paths = [each for each in other.other_paths if each != path]
            other.save(update_fields=["other_paths"])
            for tell in when_displaced:
                tell(other, path)
            events.publish("projects")


def _displace(project: Project) -> None:
    """Frees the project's path for another.

    It keeps its memory and conversations under a path that no folder has, until it turns up again.
    """
    path = project.path
    project.path, project.name = f"{path} (earlier {project.pk})", f"{project.name} (earlier)"
    if project.loose and loose_folder(path).is_dir():
        loose_folder(path).rename(loose_folder(project.path))
    project.other_paths = [each for each in project.other_paths if not Path(each).is_relative_to(path)]
    project.save()
    for tell in when_displaced:
        tell(project, path)


def _move_in(root: Path) -> None:
    """A folder has become a project, so its files go where a project's are."""
    if (kept := loose_folder(str(root))).is_dir():
        try:
            (root / PROJECT_FOLDER).mkdir(exist_ok=True)
            if not os.path.lexists(guard := root / PROJECT_FOLDER / ".gitignore"):
                guard.write_text("# Added by Naseem\n/.gitignore\n*.local.md\n")
            for file in kept.iterdir():
                shutil.move(file, root / PROJECT_FOLDER / file.name)
            kept.rmdir()
        except OSError as error:
            raise NaseemError(f"{root / PROJECT_FOLDER} cannot be written: {error.strerror}.") from error
