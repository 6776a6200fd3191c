"""Readers of what has no end to go on from: files that are rewritten in place, and databases.

A conversation that has changed is read whole, and its keys keep out what was met before. So a reader
must leave out a message that is still being written.
"""

import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, ClassVar, Self

from agents.readers.base import BAD_RECORD, YEAR_3000, Unreadable
from agents.readers.content import decoded, fingerprint
from agents.readers.records import RecordReader

# A conversation is held in memory while it is read.
LARGEST_FILE = 256 * 2**20
# The write version in an SQLite file's header, for a database in WAL mode.
_KEEPS_A_LOG = b"\x02"


class WholeReader(RecordReader):
    """One instance reads one conversation. A subclass writes `load` and `take`."""

    # For a format with no lasting ids or times: a message is then the nth with its words.
    counts_repeats: ClassVar[bool] = False

    repeats: dict[int, int] = {}
    bad_records: int = 0
    # How much of the file is read once this conversation is, from 0 to 1.
    progress: float = 1.0

    @classmethod
    def conversations(cls, path: Path, versions: dict[str, int]) -> Iterator[Self]:
        """Each with its drafts. `versions` is the reader's own, and is kept until the next reading."""
        reader = cls.for_file(path)
        reader.load(path)
        yield reader

    def load(self, path: Path) -> None:
        raise NotImplementedError

    def take_all(self, records: Iterable[Any], take: Callable[[Any], None] | None = None) -> None:
        """A bad record costs only itself."""
        for record in records:
            try:
                (take or self.take)(decoded(record) if isinstance(record, bytes) else record)
            except BAD_RECORD:
                self.bad_records += 1

    def key_of(self, content: str) -> int:
        if not self.counts_repeats:
            return super().key_of(content)
        words = fingerprint(f"{self.session}/{self.thread}/{content}")
        self.repeats[words] = self.repeats.get(words, 0) + 1
        return fingerprint(f"{words}/{self.repeats[words]}")

    def blur_times(self, until: float = YEAR_3000) -> None:
        """Marks each draft's time as only the earliest at which it can have been said."""
        for place, draft in enumerate(self.drafts):
            # Set apart by a little, which keeps them in order.
            draft.at, draft.until = draft.at and draft.at + place / 1000, until


class DatabaseReader(WholeReader):
    """A subclass writes `listing`, `select` and `take`."""

    # Gives a row for each conversation: its id, then columns that change whenever it does.
    listing: ClassVar[str]

    @classmethod
    def conversations(cls, path: Path, versions: dict[str, int]) -> Iterator[Self]:
        with read_only(path) as db:
            listed = db.execute(cls.listing).fetchall()
            now = {str(row[0]): fingerprint(repr(tuple(row))) for row in listed}
            changed = [session for session, version in now.items() if versions.get(session) != version]
            for place, session in enumerate(changed, 1):
                reader = cls(session=session, progress=place / len(changed))
                try:
                    reader.select(db)
                except BAD_RECORD:
                    reader.bad_records += 1
                yield reader
        versions.clear()
        versions.update(now)

    def select(self, db: sqlite3.Connection) -> None:
        raise NotImplementedError


def rows_of(db: sqlite3.Connection, query: str, *values: object) -> list[dict[str, Any]]:
    """The query's rows, fetched all at once so that the agent never waits for a reader."""
    return [dict(row) for row in db.execute(query, values)]


@contextmanager
def read_only(path: Path) -> Iterator[sqlite3.Connection]:
    # Even to read, SQLite would leave a log beside a database that the agent has closed.
    is_closed, written = _is_closed_log_database(path), path.stat().st_mtime_ns
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro&immutable={is_closed:d}", uri=True)) as db:
            db.row_factory = sqlite3.Row
            db.text_factory = lambda text: text.decode(errors="replace")
            yield db
    except sqlite3.Error as error:
        raise Unreadable(str(error)) from error
    if is_closed and path.stat().st_mtime_ns != written:
        raise Unreadable("it changed while it was read")


def _is_closed_log_database(path: Path) -> bool:
    if os.path.exists(f"{path}-wal"):
        return False
    with path.open("rb") as file:
        return file.read(19)[18:] == _KEEPS_A_LOG


def contents_of(path: Path) -> bytes:
    if path.stat().st_size > LARGEST_FILE:
        raise Unreadable(f"it is larger than {LARGEST_FILE // 2**20} MB")
    return path.read_bytes()


def document_in(path: Path) -> Any:
    """Empty for an empty file, as an agent leaves it for a moment when it writes."""
    contents = contents_of(path)
    try:
        return decoded(contents) if contents.strip() else {}
    except BAD_RECORD as error:
        raise Unreadable("it is not whole JSON") from error


def lines_in(path: Path) -> list[bytes]:
    """The file's lines, without a half-written last one."""
    *lines, last = contents_of(path).split(b"\n")
    with suppress(*BAD_RECORD):
        decoded(last)
        lines.append(last)
    return [line for line in lines if line.strip()]


def notes_in(path: Path) -> dict[str, Any]:
    """The JSON object in a small file beside a transcript. Empty if that is missing or damaged."""
    with suppress(OSError, Unreadable):
        if isinstance(notes := document_in(path), dict):
            return notes
    return {}
