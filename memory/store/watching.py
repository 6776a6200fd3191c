"""Showing outside edits in the dashboard as they happen. Briefings do not rely on this."""

import logging
import threading
from pathlib import Path

from watchfiles import watch

from core import events, health, work
from core.home import home
from core.state import held
from memory.git import repository
from memory.models import Project
from memory.projects import PROJECT_FOLDER, all_projects, loose_folder
from memory.store import places, reading

log = logging.getLogger(__name__)

_look_again = threading.Event()
_watched: list[Path] = held([])


def catch_up(hurry: bool) -> None:
    """Journal every outside edit, and have the watcher follow folders that came or went."""
    for key, project in places.all_documents():
        # A folder that has just gone is put back only when needed: its project may be half deleted.
        if project is None or any(folder.is_dir() for folder in _folders_of(project)):
            reading.read(key, project)
    if _folders() != _watched:
        _look_again.set()


class _StopOrLookAgain:
    def is_set(self) -> bool:
        return work.stopping.is_set() or _look_again.is_set()


def watch_documents() -> None:
    while not work.stopping.is_set():
        _look_again.clear()
        try:
            _watched[:] = _folders()
            # Whatever happened while nothing watched is found by the jobs that this wakes.
            events.publish("files")
            for changed in watch(
                *_watched,
                watch_filter=lambda _, path: path.endswith(
                    (".md", "config.toml", "/personas", "/run", str(home()))
                ),
                recursive=False,
                step=150,
                debounce=600,
                stop_event=_StopOrLookAgain(),
            ):
                events.publish("settings" if any(p.endswith(".toml") for _, p in changed) else "files")
        except (OSError, RuntimeError) as error:
            log.warning("Outside edits show on the next page load only: %s", error)
            if not isinstance(error, FileNotFoundError):
                health.watch_refused("memory watch", error, "Outside edits show on the next page load.")
            work.stopping.wait(10)
            health.troubles.pop("memory watch", None)


def _folders_of(project: Project) -> list[Path]:
    if project.loose:
        return [loose_folder(project.path)]
    return [
        root / PROJECT_FOLDER
        for root in dict.fromkeys([project.folder, repository.checkout_of(project.folder)])
    ]


def _folders() -> list[Path]:
    in_projects = (folder for project in all_projects() for folder in _folders_of(project))
    return [folder for folder in (home(), home() / "personas", *in_projects) if folder.is_dir()]
