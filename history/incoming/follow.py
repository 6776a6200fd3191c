"""The background work: following the agents' folders, and keeping the indexes up with the record."""

import logging
import os
import threading
import time
from contextlib import suppress
from pathlib import Path

from core import health, meaning, work
from core.watching import changed_paths
from history.incoming import sweep
from history.incoming.ingest import ingest_file
from history.incoming.scanning import Place, changed_sources, originals_first
from history.incoming.sources import agent_folders
from history.incoming.transcript import UNREADABLE
from history.search import index
from memory import privacy

log = logging.getLogger(__name__)

# A reply is written in many small pieces, which are read together.
GATHER_SECONDS = 2.0
# How often the places that are not watched are looked at.
POLL_SECONDS = 60.0


class Watch:
    """One set of watched folders."""

    def __init__(self, *, recursive: bool) -> None:
        self.recursive = recursive
        self.folders: list[str] = []
        self.outdated = threading.Event()


class Follower:
    """Watchers note where something changed, and the job reads there a moment later."""

    def __init__(self) -> None:
        self._watched: list[Place] = []
        # The shallow one is for a database's folder, and for the nearest above an agent not yet installed.
        self.watches = (Watch(recursive=True), Watch(recursive=False))
        self._changed: set[Place] = set()
        self._due = self._next_poll = 0.0
        self._lock = threading.Lock()
        self._job = work.add_job("transcripts", self.step, ["agents"])

    def step(self, hurry: bool) -> float | None:
        everywhere, now = agent_folders(os.environ), time.monotonic()
        if self._watched != (watched := [place for place in everywhere if place.watched]):
            self._watched = watched
            self._check_watches(set())
            self._note(watched)
        if now >= self._next_poll:
            self._next_poll = now + POLL_SECONDS
            self._note([place for place in everywhere if not place.watched and os.path.isdir(place.path)])
        with self._lock:
            if not hurry and (not self._changed or now < self._due):
                return max(0.01, (self._due if self._changed else self._next_poll) - now)
            places, self._changed = self._changed, set()
        try:
            sweep.sweep(everywhere if hurry else places)
        except Exception:
            with self._lock:
                self._changed |= places
            raise
        return max(0.01, self._next_poll - time.monotonic())

    def keep_watching(self, own: Watch) -> None:
        while not work.stopping.is_set():
            own.outdated.clear()
            own.folders = self._wanted(own)
            try:
                self._watch(own)
            except (OSError, RuntimeError) as error:
                self._note(self._watched)
                if own.folders == self._wanted(own):
                    log.warning("Transcripts are read on hooks, and else once a minute: %s", error)
                    health.watch_refused(
                        "transcript watch", error, "They are read on hooks, and once a minute."
                    )
                    work.stopping.wait(60)
                    health.troubles.pop("transcript watch", None)

    def _wanted(self, own: Watch) -> list[str]:
        deep = {place.path for place in self._watched if place.is_deep and os.path.isdir(place.path)}
        if own.recursive:
            return sorted(deep)
        others = (Path(place.path) for place in self._watched if place.path not in deep)
        return sorted({str(next(filter(os.path.isdir, (folder, *folder.parents)))) for folder in others})

    def _watch(self, own: Watch) -> None:
        self._check_watches(set())
        if not own.folders:
            own.outdated.wait()
            return
        options = {"step": 250, "debounce": 500, "watch_filter": None, "recursive": own.recursive}
        for paths in changed_paths(own.folders, lambda: self._note(self._watched), own.outdated, **options):
            self._check_watches(paths)
            self._note([at for place in self._watched for path in paths if (at := place.changed_at(path))])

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
        """Reads all that is new as a pause begins or ends, so that each line falls on its own side of it."""
        since = privacy.pauses()[-1][0] - 60
        changed = changed_sources(agent_folders(os.environ))
        for source in originals_first([each for each in changed if each.modified > since]):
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
