"""The background work: following the agents' folders, and keeping the indexes up with the record."""

import logging
import os
import threading
import time
from contextlib import suppress
from pathlib import Path

from watchfiles import watch

from core import health, meaning, work
from history import sweep
from history.ingest import ingest_file
from history.search import index
from history.sources import SUFFIXES, UNREADABLE, Place, agent_folders, changed_sources, originals_first
from memory import privacy

log = logging.getLogger(__name__)

# A reply is written in many small pieces, which are read together.
GATHER_SECONDS = 2.0


class Watch:
    """One set of watched folders. To watchfiles it is the event that says when to stop."""

    def __init__(self, *, recursive: bool) -> None:
        self.recursive = recursive
        self.folders: list[str] = []
        self.outdated = threading.Event()

    def is_set(self) -> bool:
        return self.outdated.is_set() or work.stopping.is_set()


class Follower:
    """Watchers note where something changed, and the job reads there a moment later."""

    def __init__(self) -> None:
        self.folders = agent_folders(os.environ)
        # An agent may be installed later. Until then, the nearest folder above its own is watched.
        self.watches = (Watch(recursive=True), Watch(recursive=False))
        self._changed: set[Place] = set()
        self._due = 0.0
        self._lock = threading.Lock()
        self._job = work.add_job("transcripts", self.step)

    def step(self, hurry: bool) -> float | None:
        with self._lock:
            if not hurry and (not self._changed or time.monotonic() < self._due):
                return max(0.01, self._due - time.monotonic()) if self._changed else None
            places, self._changed = self._changed, set()
        try:
            sweep.sweep(self.folders if hurry else places)
        except Exception:
            with self._lock:
                self._changed |= places
            raise
        return None

    def keep_watching(self, own: Watch) -> None:
        while not work.stopping.is_set():
            own.outdated.clear()
            own.folders = self._wanted(own)
            # What was written before a watch begins brings no event.
            self._note(self.folders)
            try:
                self._watch(own)
            except (OSError, RuntimeError) as error:
                if own.folders == self._wanted(own):
                    log.warning("Transcripts are read on hooks, and else once a minute: %s", error)
                    health.watch_refused(
                        "transcript watch", error, "They are read on hooks, and once a minute."
                    )
                    work.stopping.wait(60)
                    health.troubles.pop("transcript watch", None)

    def _wanted(self, own: Watch) -> list[str]:
        if own.recursive:
            return [folder for folder, _ in self.folders if os.path.isdir(folder)]
        missing = (Path(folder) for folder, _ in self.folders if not os.path.isdir(folder))
        return sorted({str(next(filter(os.path.isdir, folder.parents))) for folder in missing})

    def _watch(self, own: Watch) -> None:
        self._check_watches(set())
        if not own.folders:
            own.outdated.wait()
            return
        options = {"step": 250, "debounce": 500, "watch_filter": None, "recursive": own.recursive}
        for changes in watch(*own.folders, stop_event=own, **options):  # type: ignore[arg-type]
            paths = {path for _, path in changes}
            self._check_watches(paths)
            paths = {path for path in paths if path.endswith(SUFFIXES) or os.path.isdir(path)}
            self._note(
                [(p, agent) for p in paths for top, agent in self.folders if p.startswith(top + os.sep)]
            )

    def _check_watches(self, changed: set[str]) -> None:
        """A watched folder that was itself changed may be a new one of the same name."""
        for each in self.watches:
            if each.folders != self._wanted(each) or (each.recursive and changed & set(each.folders)):
                each.outdated.set()

    def _note(self, places: list[Place]) -> None:
        if places:
            with self._lock:
                if not self._changed:
                    self._due = time.monotonic() + GATHER_SECONDS
                self._changed.update(places)
            self._job.wake()

    def read_up_to_now(self, _topic: str) -> None:
        """As a pause begins or ends, so that each line is judged by which side of it it was written on."""
        since = privacy.pauses()[-1][0] - 60
        for source in originals_first(
            [each for each in changed_sources(self.folders) if each.modified > since]
        ):
            with suppress(*UNREADABLE):
                ingest_file(Path(source.path), source.agent)


class Indexer:
    """The job that brings the indexes up to date, in steps short enough to leave searches alone."""

    def __init__(self) -> None:
        self._merged_after = 0
        self._merging = False

    def __call__(self, _hurry: bool) -> float | None:
        if sweep.imports.running:
            return None
        if index.backlog():
            sweep.sweep([])
        if self._merging or self._merged_after < sweep.imports.large_ones:
            first, self._merged_after = not self._merging, sweep.imports.large_ones
            self._merging = index.merge_step(first=first)
            return 0
        if not meaning.ready():
            return None
        from history.search.vectors import backlog

        return 0 if backlog.embed_step() else None
