"""Which project a folder belongs to."""

import os
import threading
from pathlib import Path
from unicodedata import normalize

from core import events
from core.errors import NaseemError
from core.files import read_bytes
from core.home import home
from memory.models import Project, Snapshot

PROJECT_FOLDER = "naseem"
PLAN_FILES = ("project.md", "roadmap.md", "journal.md")
_OWN_FILES = {"memory.md", "lessons.md", *PLAN_FILES}
_registering = threading.Lock()


@events.cached_until("projects")
def all_projects() -> list[Project]:
    return list(Project.objects.all())


def project_for(cwd: str | Path) -> Project | None:
    """The project that holds this folder, registered on first sight."""
    if not os.path.isabs(cwd) or "\0" in str(cwd):
        return None
    folder = Path(os.path.realpath(cwd))
    folders = _folder_and_parents(folder)
    if not os.path.isdir(folder) and (known := _last_known_at(folders)):
        return known
    for candidate in folders:
        if os.path.exists(f"{candidate}/.git"):
            return _register(_main_worktree(candidate), seen_at=candidate)
    added = {project.path: project for project in all_projects()}
    for candidate in folders:
        if str(candidate) in added:
            return added[str(candidate)]
        if _holds_our_folder(candidate):
            return _register(candidate, seen_at=candidate)
    return None


def add_project(path: str) -> Project:
    folder = Path(path).expanduser()
    if not folder.is_absolute() or not os.path.isdir(folder):
        raise NaseemError(f"{path} is not the full path of a folder.")
    folder = folder.resolve()
    if not _folder_and_parents(folder):
        raise NaseemError("The home folder cannot be a project.")
    return project_for(folder) or _register(folder, seen_at=folder)


def project_named(name: str) -> Project | None:
    """The project that a `## Project: NAME` heading means. A name that two projects share means neither."""
    matches = [each for each in all_projects() if answers_to(each, name)]
    return matches[0] if len(matches) == 1 else None


def answers_to(project: Project, name: str) -> bool:
    """macOS stores an accent in a folder's name apart from its letter, and a keyboard does not."""
    typed, own, path = (normalize("NFC", each) for each in (name, project.name, project.path))
    return typed == path or typed.casefold() == own.casefold()


def git_folder(worktree: Path) -> Path:
    """The folder that all worktrees of a repository share. Hooks cannot wait to ask git."""
    own = worktree / ".git"
    if own.is_file():
        own = worktree / os.fsdecode(own.read_bytes()).removeprefix("gitdir:").strip()
    common = read_bytes(own / "commondir") or b"."
    return Path(os.path.realpath(own / os.fsdecode(common).strip()))


def _folder_and_parents(folder: Path) -> list[Path]:
    user_home = os.path.realpath(os.path.expanduser("~")) + os.sep
    return [each for each in (folder, *folder.parents) if each.name and not user_home.startswith(f"{each}/")]


def _main_worktree(worktree: Path) -> Path:
    if os.path.isdir(f"{worktree}/.git"):
        return worktree
    shared = git_folder(worktree)
    # A submodule's or a bare repository's git folder lies in no main worktree.
    return shared.parent if shared.name == ".git" and shared.is_dir() else worktree


def _holds_our_folder(folder: Path) -> bool:
    """A folder that is only called naseem, such as a clone of this program, does not count."""
    ours = folder / PROJECT_FOLDER
    try:
        names = set(os.listdir(ours))
    except OSError:
        return False
    return (not names or bool(names & _OWN_FILES)) and not (home().exists() and ours.samefile(home()))


def _last_known_at(folders: list[Path]) -> Project | None:
    known = {path: each for each in all_projects() for path in (*each.other_paths, each.path)}
    return next((known[str(folder)] for folder in folders if str(folder) in known), None)


def _register(root: Path, seen_at: Path) -> Project:
    with _registering:
        path = str(root)
        project = next((each for each in all_projects() if each.path == path), None)
        if project is None:
            project = _moved_to(root) or Project()
            if project.path:
                project.other_paths.append(project.path)
            project.path, project.name, project.birthmark = str(root), root.name, _birthmark(root)
            project.save()
            events.publish("projects")
        if seen_at != root and str(seen_at) not in project.other_paths:
            project.other_paths.append(str(seen_at))
            project.save(update_fields=["other_paths"])
        return project


def _moved_to(root: Path) -> Project | None:
    birthmark = _birthmark(root)
    memory_file = root / PROJECT_FOLDER / "memory.md"
    content = read_bytes(memory_file) if os.path.isfile(memory_file) else None
    for project in Project.objects.all():
        if project.available:
            continue
        if birthmark and birthmark == project.birthmark:
            return project
        if content and Snapshot.objects.filter(key=f"@{project.pk}/memory.md", content=content).exists():
            return project
    return None


def _birthmark(root: Path) -> str:
    """Git writes `description` once, and a move keeps its time. Inode numbers get reused."""
    try:
        return str((root / ".git" / "description").stat().st_mtime_ns)
    except OSError:
        return ""
