"""Stores what is unread in a transcript, under given rules. Needs no Django, so an import can run apart."""

import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path

import msgspec

from core.text.plurals import counted
from history.database import record
from history.incoming import admission, store
from history.incoming.admission import Rules
from history.incoming.transcript import Batch, Bookmark, batches


class Counts(msgspec.Struct):
    """What was new."""

    sessions: int = 0
    messages: int = 0
    skipped_lines: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.sessions + other.sessions,
            self.messages + other.messages,
            self.skipped_lines + other.skipped_lines,
        )

    def __str__(self) -> str:
        said = f"New: {counted(self.sessions, 'conversation')}, {counted(self.messages, 'message')}."
        skipped = f" Skipped {counted(self.skipped_lines, 'bad line')}; `naseem doctor` says where."
        return said + skipped * bool(self.skipped_lines)


def unread(path: Path, agent: str) -> Iterator[Batch]:
    path = path.expanduser().resolve()
    if not path.is_file():
        return
    with record.reading() as db:
        row = db.execute(
            "SELECT stamp, offset, tail, reader, skipped_lines FROM sources WHERE path = ?",
            [os.fsencode(path)],
        ).fetchone()
    yield from batches(path, agent, Bookmark(*row or ()))


def folders_in(group: list[Batch]) -> set[str]:
    return {draft.cwd for batch in group for draft in batch.drafts}


def store_batches(group: list[Batch], rules: Rules) -> Counts:
    """Messages and bookmarks go in together, so an interrupted import resumes exactly."""
    with record.writing() as db:
        rules.sessions |= store.barred(db, "session")
        return sum((_store(db, batch, rules) for batch in group), Counts())


def _store(db: sqlite3.Connection, batch: Batch, rules: Rules) -> Counts:
    fresh = store.unseen(db, batch.drafts)
    drafts = rules.admit(fresh, batch.written, last=batch.ends_log, followed=batch.followed)
    drafts = admission.withhold_turns(db, drafts)
    sessions = store.add_messages(db, batch.agent, drafts)
    if len(drafts) < len(fresh):
        admission.bar_title(db, batch.session)
    if batch.title and admission.may_be_titled(db, rules, batch.session, batch.written):
        db.execute(
            "UPDATE conversations SET title = ?, title_rank = ?2 WHERE session = ? AND title_rank <= ?2",
            [batch.title[: store.TITLE_LENGTH], batch.title_rank, batch.session],
        )
    if batch.parent:
        db.execute("UPDATE conversations SET parent = ? WHERE session = ?", [batch.parent, batch.session])
    save_bookmark(db, batch)
    return Counts(len(sessions), len(drafts), batch.skipped_lines)


def save_bookmark(db: sqlite3.Connection, batch: Batch) -> None:
    if batch.bookmark:
        db.execute(
            "INSERT OR REPLACE INTO sources VALUES (?, ?, ?, ?, ?, ?)",
            [os.fsencode(batch.path), *msgspec.structs.astuple(batch.bookmark)],
        )
