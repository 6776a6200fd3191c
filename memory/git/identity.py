"""Knowing a repository again after it was moved, restored or cloned anew, and telling it from another."""

import os
from pathlib import Path

from core import events
from core.errors import Unavailable
from core.files import read_bytes
from memory.git import repository
from memory.git.checkout import PROJECT_FOLDER, Checkout
from memory.models import Project, Snapshot


def recognise(root: Path, creation_stamp: str, last_here: Project | None) -> Project | None:
    """The known project that this folder is, if any. `last_here` had its path, but another stamp."""
    away = [each for each in Project.objects.all() if not each.available]
    if moved := next(
        (each for each in away if creation_stamp and each.creation_stamp == creation_stamp), None
    ):
        return moved
    if last_here and _has_become(last_here, root):
        return last_here
    if carried := next((each for each in away if _carries_files_of(each, root)), None):
        return carried
    # Release 0.1.0 took each worktree of a bare repository for a project.
    worktrees = [str(each) for each in repository.worktrees_of(root)]
    if (
        first := Project.objects.filter(path__in=worktrees, creation_stamp="", loose=False)
        .order_by("pk")
        .first()
    ):
        # Its keys now name another worktree's files, whose differences are nobody's edit.
        Snapshot.objects.filter(key__startswith=f"@{first.pk}/").delete()
    return first


def note_lineage(project: Project) -> None:
    """Records the project's origin and first commit.

    Finding that commit walks all of git's history, so it is done once, in the background.
    """
    checkout = Checkout.of(project)
    first = project.first_commit or (checkout.ask("rev-list", "--max-parents=0", "HEAD") if checkout else "")
    found = (repository.origin(project.folder) or project.origin, "".join(first.split()[-1:]))
    if found != (project.origin, project.first_commit):
        Project.objects.filter(pk=project.pk).update(origin=found[0], first_commit=found[1])
        events.publish("projects")


def has_lineage(root: Path, origin: str, first_commit: str) -> bool:
    """Whether the repository has this origin or, failing that, this first commit.

    The origin decides, since projects that were started from one template share a first commit.
    """
    if origin and (own := repository.origin(root)):
        return own == origin
    return bool(first_commit and Checkout(root).ask("cat-file", "-t", first_commit))


def _has_become(project: Project, root: Path) -> bool:
    """Whether the repository now at the project's path is that same project, cloned anew or newly in git."""
    if project.loose:
        # `git init` carries the folder's work on, while a clone brings another's.
        is_free = os.access(root, os.W_OK) and not os.path.lexists(root / PROJECT_FOLDER)
        return is_free and not repository.was_cloned(root)
    if project.shared is None:
        # Release 0.1.0 went by the path, and kept nothing else to go by.
        return True
    if project.creation_stamp:
        return has_lineage(root, project.origin, project.first_commit)
    had_memory = Snapshot.objects.filter(key=f"@{project.pk}/memory.md").exclude(content=None).exists()
    return not had_memory or (root / PROJECT_FOLDER).exists()


def _carries_files_of(project: Project, root: Path) -> bool:
    own = repository.origin(root)
    if own and project.origin and own != project.origin:
        return False
    for name, key in (
        ("memory.md", f"@{project.pk}/memory.md"),
        ("memory.local.md", f"@{project.pk}.local/memory.md"),
    ):
        try:
            content = read_bytes(path) if (path := root / PROJECT_FOLDER / name).is_file() else None
        except Unavailable:
            continue
        # A title alone is in everybody's file.
        if (
            content
            and b"\n" in content.strip()
            and Snapshot.objects.filter(key=key, content=content).exists()
        ):
            return True
    return False
