"""History's SQLite files. They stand apart from the journal, so bulk work never blocks it."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
from filelock import FileLock

from core.errors import Unavailable
from core.home import home
from core.state import held

RECORD_SCHEMA = """
CREATE TABLE conversations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session TEXT NOT NULL UNIQUE,
    agent TEXT NOT NULL,
    cwd TEXT NOT NULL DEFAULT '',
    title TEXT NOT NULL DEFAULT '',
    title_rank INTEGER NOT NULL DEFAULT 0,
    parent TEXT NOT NULL DEFAULT '',
    started REAL NOT NULL,
    ended REAL NOT NULL,
    messages INTEGER NOT NULL DEFAULT 0,
    last_message INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX conversations_by_end ON conversations (ended);
CREATE INDEX conversations_by_folder ON conversations (cwd, agent);

-- Ids are never reused: turn positions, links and the search index all rest on them.
CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation INTEGER NOT NULL,
    kind TEXT NOT NULL,
    thread TEXT NOT NULL,
    at REAL NOT NULL,
    detail BLOB,
    text TEXT NOT NULL
);
CREATE INDEX messages_by_conversation ON messages (conversation);
CREATE INDEX prompts ON messages (id) WHERE kind = 'prompt';

-- A fingerprint of every message ever met, stored or not. It keeps out the copies that resumes and
-- forks make, including copies of what was forgotten or said off the record.
CREATE TABLE seen (key INTEGER PRIMARY KEY);
-- Random keys would dirty a page of `seen` each, so they gather here and move over in bulk.
CREATE TABLE seen_lately (key INTEGER PRIMARY KEY);

CREATE TABLE sources (
    path BLOB PRIMARY KEY,
    stamp TEXT NOT NULL,
    offset INTEGER NOT NULL,
    tail INTEGER NOT NULL,
    reader BLOB NOT NULL,
    skipped_lines INTEGER NOT NULL
);

-- What must not be stored: a 'session', a 'commit', or some 'turns' of a session.
CREATE TABLE barred (kind TEXT NOT NULL, name TEXT NOT NULL, PRIMARY KEY (kind, name));

CREATE TABLE commits (
    id INTEGER PRIMARY KEY,
    hash TEXT NOT NULL UNIQUE,
    session TEXT NOT NULL,
    cwd TEXT NOT NULL,
    at REAL NOT NULL,
    message TEXT NOT NULL,
    size INTEGER NOT NULL,
    body BLOB NOT NULL
);
CREATE TABLE staged (message INTEGER PRIMARY KEY, conversation INTEGER NOT NULL);
CREATE TABLE committed (message INTEGER PRIMARY KEY);
"""
RECORD_MIGRATIONS = ["CREATE INDEX subagent_replies ON messages (id) WHERE kind = 'reply' AND thread != ''"]


@dataclass
class Database:
    name: str
    schema: str
    remedy: str = "`naseem reindex` rebuilds it."
    # Scripts that follow the schema, each run once and whole. Add to the end; never edit a released one.
    migrations: Sequence[str] = ()
    # Requests come on short-lived threads, so connections are lent out instead of kept per thread.
    _idle: defaultdict[Path, list[sqlite3.Connection]] = field(default_factory=lambda: defaultdict(list))

    def __post_init__(self) -> None:
        held(self._idle)

    @property
    def path(self) -> Path:
        return home() / self.name

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        path = self.path
        idle = self._idle[path]
        db = None
        try:
            try:
                db = idle.pop()
            except IndexError:
                db = self._connect(path)
            yield db
        except sqlite3.DatabaseError as error:
            # The caller may have another of these files open, so make sure which one is at fault.
            if _means_damage(error) and not (db and _is_sound(db)):
                raise Unavailable(f"{path} is damaged. {self.remedy}") from error
            raise
        finally:
            if db:
                idle.append(db)

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        with self.reading() as db, db:
            db.execute("BEGIN IMMEDIATE")
            yield db

    def scrub(self) -> None:
        """Deleted rows are overwritten in the file, but linger in its log until that is emptied."""
        with self.reading() as db:
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def discard(self) -> None:
        """Delete a derived file. The next use starts a new one."""
        path = self.path
        with self._lock(path):
            for db in self._idle.pop(path, []):
                db.close()
            for suffix in ("", "-wal", "-shm"):
                Path(f"{path}{suffix}").unlink(missing_ok=True)

    def _lock(self, path: Path) -> FileLock:
        return FileLock(path.with_name(f".{self.name}.lock"), mode=0o600)

    def _connect(self, path: Path) -> sqlite3.Connection:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Switching a new file to WAL fails at once, without waiting, if two connections try together.
        with self._lock(path):
            if not path.exists():
                path.touch(mode=0o600)
            db = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
            try:
                db.executescript(
                    "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;"
                    "PRAGMA journal_size_limit = 16777216;"
                )
                self._migrate(db)
            except BaseException:
                db.close()
                raise
        return db

    def _migrate(self, db: sqlite3.Connection) -> None:
        """A script and its version number commit together, so a crash leaves the file at one or the other."""
        scripts = [self.schema, *self.migrations]
        (version,) = db.execute("PRAGMA user_version").fetchone()
        if version > len(scripts):
            raise Unavailable(f"{self.path} was written by a newer Naseem. Upgrade Naseem to open it.")
        if not version:
            db.executescript("PRAGMA page_size = 16384; PRAGMA journal_mode = WAL;")
        for number, script in enumerate(scripts[version:], version + 1):
            db.executescript(f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {number}; COMMIT;")


def as_json(values: Iterable[object]) -> str:
    """A list as one parameter, for `IN (SELECT value FROM json_each(?))`."""
    return msgspec.json.encode(list(values)).decode()


def _means_damage(error: sqlite3.DatabaseError) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


def _is_sound(db: sqlite3.Connection) -> bool:
    try:
        return bool(db.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok")
    except sqlite3.DatabaseError:
        return False


record = Database(
    "history.sqlite3",
    RECORD_SCHEMA,
    "Run `naseem stop`, restore a copy or move it away, and `naseem ingest` reads the transcripts again.",
    RECORD_MIGRATIONS,
)
