"""Keeps conversations with their project when its folder moves or a worktree is removed."""

import os
from pathlib import Path

from core import events
from history.conversations import folders
from history.database import record
from history.scope import project_of
from memory.projects import all_projects


def follow_moves(_hurry: bool) -> None:
    """Left under the old path, they would pass to whichever project is next made there."""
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
