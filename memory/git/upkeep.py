"""Keeping each project's identity and git settings current, in the background."""

import logging
from pathlib import Path

from core import events
from core.errors import NaseemError
from core.files import read_bytes
from memory.git import git_setup, identity, repository
from memory.git.checkout import PROJECT_FOLDER, Checkout
from memory.models import By, FileEdit, Project
from memory.projects import all_projects, project_for
from memory.store import changes, journal, layers, places, reading
from memory.store.document import Document
from memory.store.operations import Add, Operation
from memory.store.routing import Reach
from memory.team import sharing

log = logging.getLogger(__name__)


def look_after_projects(hurry: bool) -> None:
    for project in all_projects():
        try:
            _look_after(project)
        except NaseemError as error:
            # Writing to it fails for the same cause, and says so.
            log.warning("The git settings of %s were left as they are: %s", project.path, error)


def upgrade_projects() -> None:
    """At start-up, so that nothing is filed in a project of release 0.1.0 before it is private or shared."""
    for project in Project.objects.filter(shared=None):
        try:
            _look_after(project)
        except NaseemError as error:
            log.warning("%s is not upgraded yet: %s", project.path, error)


def _look_after(project: Project) -> None:
    if project.loose or not project.folder.is_dir():
        return None
    if project.shared is None or not project.available:
        now = project_for(project.path)
        if now and now != project and project.shared is None and project.path in now.other_paths:
            return _absorb(project, now)
        if now is None or now != project:
            return None
        project = now
    identity.note_lineage(project)
    if project.shared is None:
        return _upgrade(project)
    # A team's files merge by entry from the first pull, before anything is filed here.
    if _has_files(project) and git_setup.standing_of(project).in_git:
        git_setup.arrange(project)
    if git_setup.lacks_witness(project) and _keeps_private_files(project):
        with journal.lock:
            reading.prepare(project)
    return None


def _upgrade(project: Project) -> None:
    with journal.lock:
        standing = git_setup.standing_of(project)
        tracked = [
            places.key_in(project, name) for name in git_setup.SHARED_FILES if name in standing.tracked
        ]
        # A file that Naseem made here and git now tracks is one that the person committed. A clone's is not.
        made_here = FileEdit.objects.filter(key__in=tracked, before_hash="", change__outside=False).exists()
        if not standing.private and Checkout.of(project):
            unseen = sharing.uncommitted(project)
            moves: list[Operation] = [each for entry in unseen for each in layers.moving_between(entry)]
            summary = f"Moved what was private in {project.name} out of git's sight"
            changes.apply(moves, by=By.FILER, summary=summary, reach=Reach.SHARED)
        for worktree in repository.worktrees_of(project.folder) if repository.is_bare(project.folder) else ():
            _take_over(worktree, project)
        if made_here:
            return sharing.start_sharing(project)
        if _has_files(project) or git_setup.is_covered(project):
            git_setup.arrange(project)
        Project.objects.filter(pk=project.pk).update(shared=False)
        return events.publish("projects")


def _absorb(worktree: Project, project: Project) -> None:
    """Release 0.1.0 took each worktree of a bare repository for a project."""
    _take_over(worktree.folder, project)
    if not worktree.keep_history:
        Project.objects.filter(pk=project.pk).update(keep_history=False)
    worktree.note_set.update(project=project)
    Project.objects.filter(pk=worktree.pk).delete()
    events.publish("projects")


def _take_over(worktree: Path, project: Project) -> None:
    tracked = Checkout(worktree).indexed()
    for name in set(git_setup.SHARED_FILES) - set(tracked):
        path, key = worktree / PROJECT_FOLDER / name, places.layers_of(places.key_in(project, name))[1]
        if path.is_file() and path.resolve() == path:
            reading.read(key, project)
            entries = Document(key, read_bytes(path)).entries
            changes.apply([Add(key, entry.text, layers.heading(entry)) for entry in entries], by=By.FILER)
            git_setup.cover(project)


def _keeps_private_files(project: Project) -> bool:
    names = (*git_setup.PRIVATE_FILES, *(git_setup.SHARED_FILES if git_setup.is_covered(project) else ()))
    return any((project.folder / PROJECT_FOLDER / name).exists() for name in names)


def _has_files(project: Project) -> bool:
    folder = repository.checkout_of(project.folder) / PROJECT_FOLDER
    return any((folder / name).exists() for name in (*git_setup.SHARED_FILES, *git_setup.PRIVATE_FILES))
