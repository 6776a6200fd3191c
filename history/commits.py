"""Commits: copies of a stretch of conversation that never change, named by a hash of their content."""

import hashlib
import sqlite3
import time
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime

import msgspec

from agents.messages import Kind, Message, Role
from agents.readers.base import YEAR_3000, Draft
from core import events
from core.errors import NaseemError
from core.text.excerpts import excerpt
from core.text.redaction import redact, redact_counting, redact_strictly
from history.conversations import Conversation
from history.database import as_json, record
from history.incoming import store

# The agent of the conversation under which a commit's text is indexed.
COMMIT_AGENT = "commit"
_STARTS_WITH = "hash >= ?1 AND hash < ?1 || 'g'"
KINDS: dict[Role, Kind] = {"user": "prompt", "assistant": "reply", "reasoning": "thought", "tool": "result"}


class CopiedMessage(msgspec.Struct, frozen=True):
    id: str
    role: Role
    content: str
    timestamp: str


class Commit(msgspec.Struct, frozen=True, kw_only=True):
    """Secrets are masked as it is made, so it is the same, with the same hash, on every machine."""

    hash: str = ""
    message: str
    at: float
    agent: str
    session: str
    title: str
    messages: tuple[CopiedMessage, ...]
    # How many secrets of each kind were masked.
    redacted: dict[str, int] = {}


class LogLine(msgspec.Struct):
    """A commit's line in the log."""

    hash: str
    message: str
    at: float
    session: str
    # The folder that ties it to a project on this machine; empty for none.
    cwd: str
    size: int


def hash_of(commit: Commit) -> str:
    """SHA-256 of the commit as compact JSON with sorted keys, its own hash left empty."""
    unnamed = msgspec.structs.replace(commit, hash="")
    return hashlib.sha256(msgspec.json.encode(unnamed, order="sorted")).hexdigest()


def verify(commit: Commit) -> bool:
    return hash_of(commit) == commit.hash


def timestamp(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def day(at: float) -> str:
    return f"{datetime.fromtimestamp(at):%Y-%m-%d}"


def copy_of(message: Message, mask: Callable[[str], str] = redact) -> CopiedMessage:
    return CopiedMessage(message.id, message.role, mask(message.labelled), timestamp(message.at))


def create_commit(conversation: Conversation, messages: list[Message], message: str) -> Commit:
    if not message.strip():
        raise NaseemError("A commit needs a message that says what was settled.")
    if not messages:
        raise NaseemError("Nothing is staged. Run `naseem add -L 20` first.")
    masked: Counter[str] = Counter()

    def mask(text: str) -> str:
        text, counts = redact_counting(text, strict=True)
        masked.update(counts)
        return text

    commit = Commit(
        message=mask(message.strip()),
        at=round(time.time(), 3),
        agent=conversation.agent,
        session=conversation.session,
        title=excerpt(redact_strictly(conversation.title), 80),
        messages=tuple(copy_of(m, mask) for m in messages),
        redacted=dict(masked),
    )
    commit = msgspec.structs.replace(commit, hash=hash_of(commit))
    numbers = [as_json(m.number for m in messages)]
    with record.writing() as db:
        _insert(db, commit, conversation.cwd)
        db.execute("INSERT OR IGNORE INTO committed SELECT value FROM json_each(?)", numbers)
        db.execute("DELETE FROM staged WHERE message IN (SELECT value FROM json_each(?))", numbers)
    events.publish("history")
    return commit


def rewritten(commit: Commit, change: Callable[[str, Role], str]) -> Commit:
    """A copy with each text changed, under the hash that it then has."""
    copy = msgspec.structs.replace(
        commit,
        message=change(commit.message, "assistant"),
        title=change(commit.title, "assistant"),
        messages=tuple(
            msgspec.structs.replace(m, content=change(m.content, m.role)) for m in commit.messages
        ),
    )
    return msgspec.structs.replace(copy, hash=hash_of(copy))


def import_commit(commit: Commit, cwd: str = "") -> bool:
    """Add a commit made elsewhere, as belonging to the project that holds `cwd`.

    Returns False if it is here already, or was purged here.
    """
    if not verify(commit) or not 0 < commit.at < YEAR_3000:
        raise NaseemError(f"Commit {commit.hash[:8]!r} does not match its hash: it was changed or damaged.")
    with record.writing() as db:
        added = commit.hash not in store.barred(db, "commit") and _insert(db, commit, cwd)
    if added:
        events.publish("history")
    return added


def move_commit(hash: str, cwd: str) -> None:
    """Tie a commit to another folder, as when its project turns up on this machine."""
    with record.writing() as db:
        db.execute("UPDATE commits SET cwd = ? WHERE hash = ?", [cwd, hash])
        db.execute("UPDATE conversations SET cwd = ? WHERE session = ?", [cwd, hash])


def purged_commits() -> set[str]:
    """The hashes of commits that were purged here."""
    with record.reading() as db:
        return store.barred(db, "commit")


def _insert(db: sqlite3.Connection, commit: Commit, cwd: str) -> bool:
    body, size = msgspec.json.encode(commit), len(commit.messages)
    added = db.execute(
        "INSERT OR IGNORE INTO commits (hash, session, cwd, at, message, size, body) VALUES (?,?,?,?,?,?,?)",
        [commit.hash, commit.session, cwd, commit.at, commit.message, size, body],
    ).rowcount
    if added:
        texts: list[tuple[Kind, str]] = [("commit", commit.message)]
        texts += [(KINDS[copy.role], copy.content) for copy in commit.messages]
        store.add_messages(db, COMMIT_AGENT, [Draft(commit.hash, *text, commit.at, 0, cwd) for text in texts])
    return bool(added)


def list_commits() -> list[LogLine]:
    """Every commit, newest first."""
    with record.reading() as db:
        rows = db.execute(
            "SELECT hash, message, at, session, cwd, size FROM commits ORDER BY at DESC, id DESC"
        )
        return [LogLine(*row) for row in rows]


def has_commit(prefix: str) -> bool:
    with record.reading() as db:
        return bool(db.execute(f"SELECT 1 FROM commits WHERE {_STARTS_WITH}", [prefix.lower()]).fetchone())


def folder_of(hash: str) -> str:
    with record.reading() as db:
        return str(db.execute("SELECT cwd FROM commits WHERE hash = ?", [hash]).fetchone()[0])


def read_commit(prefix: str) -> Commit:
    """The commit whose hash starts so."""
    prefix = prefix.lower()
    with record.reading() as db:
        rows = db.execute(f"SELECT body FROM commits WHERE {_STARTS_WITH} LIMIT 2", [prefix]).fetchall()
    if not rows:
        raise NaseemError(f"No commit starts with {prefix!r}. See `naseem log`.")
    if len(rows) > 1:
        raise NaseemError(f"Several commits start with {prefix!r}. Give more of the hash.")
    return msgspec.json.decode(rows[0][0], type=Commit)
