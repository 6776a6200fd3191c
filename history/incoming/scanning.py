"""Finds the transcripts on this machine that have something new."""

import glob
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from agents.readers.whole import WholeReader
from history.database import record
from history.incoming.transcript import UNREADABLE, open_transcript, reader_for, state_of

_FIRST_TIME = re.compile(rb'"timestamp": ?"([^"]+)')


class Place(NamedTuple):
    """A folder in which an agent writes transcripts, or one such file."""

    path: str
    agent: str
    # A glob below the folder.
    files: str = "*"
    watched: bool = False

    @property
    def is_deep(self) -> bool:
        return "/" in self.files

    def changed_at(self, path: str) -> "Place | None":
        """What to read after a change at this path."""
        if not path.startswith(self.path + os.sep):
            return None
        path = path.removesuffix("-wal")
        below = Path(path.removeprefix(self.path + os.sep).removesuffix(".zst"))
        if below.match(self.files.removeprefix("**/")):
            return self._replace(path=path)
        if self.is_deep and os.path.isdir(path):
            return self._replace(path=path) if self.files.startswith("**/") else self
        return None


class Source(NamedTuple):
    path: str
    agent: str
    # About how many bytes are left to read.
    unread: int
    modified: float


def changed_sources(places: Iterable[Place]) -> list[Source]:
    found = {}
    with record.reading() as db:
        for place in places:
            for path in _transcripts(place):
                with suppress(OSError):
                    state = state_of(path)
                    row = db.execute("SELECT stamp, offset FROM sources WHERE path = ?", [os.fsencode(path)])
                    stamp, offset = row.fetchone() or ("", 0)
                    if stamp != state.stamp:
                        found[path] = Source(path, place.agent, abs(state.size - offset), state.written)
    return list(found.values())


def _transcripts(place: Place) -> Iterable[str]:
    """The real paths of the transcript files in a place."""
    if not os.path.exists(place.path):
        return ()
    top = os.path.realpath(place.path)
    if place.files.startswith("**/"):
        return _at_any_depth(top, place.files.removeprefix("**/"), set())
    below = [""] if os.path.isfile(top) else glob.glob(place.files, root_dir=top)
    return filter(os.path.isfile, (os.path.realpath(os.path.join(top, path)) for path in below))


def _at_any_depth(path: str, name: str, visited: set[str]) -> Iterator[str]:
    """Links are followed once. Of a file and its compressed twin, only the plain one."""
    if fnmatchcase(path.removesuffix(".zst"), name) and os.path.isfile(path):
        if not (path.endswith(".zst") and os.path.exists(path.removesuffix(".zst"))):
            yield path
    elif path not in visited:
        visited.add(path)
        with suppress(OSError), os.scandir(path) as entries:
            for entry in entries:
                if entry.is_dir() or fnmatchcase(entry.name.removesuffix(".zst"), name):
                    real = os.path.realpath(entry) if entry.is_symlink() else entry.path
                    yield from _at_any_depth(real, name, visited)


def originals_first(sources: list[Source]) -> list[Source]:
    """A copied message belongs to the conversation that is read first, so forks and resumes come later."""

    def order(source: Source) -> tuple[int, bytes, int]:
        path, head = Path(source.path), b""
        kind = reader_for(path, source.agent)
        # Closing a database's file would also drop the locks of a thread that is reading it.
        if not issubclass(kind, WholeReader):
            with suppress(*UNREADABLE), open_transcript(path) as file:
                head = file.read(16_384)
        time = _FIRST_TIME.search(head)
        return kind.copy_rank(path, head), time[1] if time else b"", source.unread

    return sorted(sources, key=order) if len(sources) > 1 else sources


def files_with_bad_lines() -> list[tuple[str, int]]:
    with record.reading() as db:
        rows = db.execute("SELECT path, skipped_lines FROM sources WHERE skipped_lines ORDER BY 2 DESC")
        return [(os.fsdecode(path), count) for path, count in rows]


def files_by_unknown_record() -> dict[str, list[str]]:
    """For each kind of record that a reader did not know, the files that hold it."""
    found = defaultdict(list)
    with record.reading() as db:
        rows = db.execute(
            """SELECT kind.value, sources.path FROM sources, json_each(CAST(reader AS TEXT), '$.unknown') kind
               WHERE length(reader)"""
        )
        for kind, path in rows:
            found[kind].append(os.fsdecode(path))
    return found
