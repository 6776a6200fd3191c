"""Showing outside edits in the dashboard as they happen. Briefings do not rely on this."""

import logging
import threading
from pathlib import Path

from core import events, health, work
from core.home import home
from core.state import held
from core.watching import changed_paths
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


def watch_documents() -> None:
    while not work.stopping.is_set():
        _look_again.clear()
        try:
            _watched[:] = _folders()
            for changed in changed_paths(
                _watched,
                lambda: events.publish("files"),
                _look_again,
                watch_filter=lambda _, path: path.endswith(
                    (".md", "config.toml", "/personas", "/run", str(home()))
                ),
                recursive=False,
                step=150,
                debounce=600,
            ):
                events.publish("settings" if any(p.endswith(".toml") for p in changed) else "files")
        except (OSError, RuntimeError) as error:
            events.publish("files")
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
