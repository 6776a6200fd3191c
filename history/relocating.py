"""Keeps conversations with their project when its folder moves or a worktree is removed."""

import os
import time
from pathlib import Path

from core import events
from history.conversations import folders
from history.database import record
from history.scope import project_of
from memory.git import repository
from memory.models import Project
from memory.projects import all_projects


def follow_moves(_hurry: bool) -> None:
    """Gives conversations their project's new path, or they would pass to the next project at the old one."""
    vacated = [
        (path, each) for each in all_projects() for path in each.other_paths if not os.path.exists(path)
    ]
    moves = [
        (project.path, cwd)
        for cwd in (folders() if vacated else ())
        for path, project in vacated
        if cwd.startswith(path) and Path(cwd).is_relative_to(path) and project_of(cwd) == project
    ]
    if moves := [(new, old) for new, old in moves if new != old]:
        with record.writing() as db:
            db.executemany("UPDATE conversations SET cwd = ? WHERE cwd = ?", moves)
            db.executemany("UPDATE commits SET cwd = ? WHERE cwd = ?", moves)
        events.publish("history")


def make_way(project: Project, path: str) -> None:
    """Another repository has taken the project's path. What was said there before it came is not its own."""
    # A repository that was moved here is older than its stay, which began when its folder was renamed.
    born = max(int(repository.creation_stamp(path) or 0), _arrival(path)) / 1e9
    nested = [each.path for each in all_projects() if each.path.startswith(f"{path}/") and each.available]
    moves = [
        (project.path, cwd, born)
        for cwd in folders()
        if Path(cwd).is_relative_to(path) and not any(map(Path(cwd).is_relative_to, nested))
    ]
    with record.writing() as db:
        db.executemany("UPDATE conversations SET cwd = ? WHERE cwd = ? AND started < ?", moves)
        db.executemany("UPDATE commits SET cwd = ? WHERE cwd = ? AND at < ?", moves)
    events.publish("history")


def _arrival(path: str) -> int:
    """The latest that the folder can have come to this path: a rename stamps both it and its parent."""
    try:
        return min(os.stat(path).st_ctime_ns, os.stat(os.path.dirname(path)).st_mtime_ns)
    except OSError:
        return time.time_ns()
