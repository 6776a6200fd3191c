"""Brings transcripts and the built-in chat's turns into History."""

import os
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path

import msgspec

from agents.messages import Detail, Kind, message_id
from agents.readers.base import Draft, clip, fingerprint
from agents.turn import Turn
from core import events
from history import admission, store
from history.admission import Rules
from history.database import record
from history.transcript import Batch, Bookmark, batches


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


def ingest_file(path: Path, agent: str) -> Counts:
    """Store what was appended since the last call. A file that is not there yet holds nothing."""
    counts = Counts()
    for batch in unread(path, agent):
        counts += store_batches([batch], admission.rules_for(folders_in([batch])))
    if counts.messages:
        events.publish("history")
    return counts


def skip_file(path: Path, agent: str) -> None:
    """Pass over what was appended. It stays out even if a resume or a fork copies it later."""
    for batch in unread(path, agent):
        with record.writing() as db:
            store.unseen(db, batch.drafts)
            _save_bookmark(db, batch)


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
    drafts = rules.admit(fresh, batch.written, last=bool(batch.bookmark.stamp))
    drafts = admission.withhold_turns(db, drafts)
    sessions = store.add_messages(db, batch.agent, drafts)
    # An agent's title sums up everything it has seen, on the record or off.
    withheld = len(drafts) < len(fresh) or batch.session in rules.sessions or rules.paused_at(batch.written)
    if batch.title and not withheld and not admission.has_withheld_turns(db, batch.session):
        db.execute(
            "UPDATE conversations SET title = ?, title_rank = ?2 WHERE session = ? AND title_rank <= ?2",
            [batch.title[: store.TITLE_LENGTH], batch.title_rank, batch.session],
        )
    if batch.parent:
        db.execute("UPDATE conversations SET parent = ? WHERE session = ?", [batch.parent, batch.session])
    _save_bookmark(db, batch)
    return Counts(len(sessions), len(drafts), batch.skipped_lines)


def _save_bookmark(db: sqlite3.Connection, batch: Batch) -> None:
    db.execute(
        "INSERT OR REPLACE INTO sources VALUES (?, ?, ?, ?, ?, ?)",
        [os.fsencode(batch.path), *msgspec.structs.astuple(batch.bookmark)],
    )


def record_turn(turn: Turn) -> str:
    """Store a turn of the built-in chat, once. Returns its id in History, or "" if it was not stored."""
    at = turn.at or time.time()
    drafts = []
    for place, (kind, text, detail) in enumerate(_parts(turn)):
        key = fingerprint(f"{turn.session}/{turn.id}/{turn.position}/{at}/{place}/{text}")
        drafts.append(Draft(turn.session, kind, text, at, key, turn.cwd, detail=detail))
    rules = admission.rules_for({turn.cwd})
    with record.writing() as db:
        rules.sessions |= store.barred(db, "session")
        drafts = rules.admit(store.unseen(db, drafts), time.time(), last=True)
        store.add_messages(db, turn.agent, drafts)
        (last,) = db.execute("SELECT last_insert_rowid()").fetchone()
    events.publish("history")
    return message_id(last - len(drafts) + 1) if drafts else ""


def _parts(turn: Turn) -> Iterator[tuple[Kind, str, Detail | None]]:
    yield "prompt", turn.human, Detail(turn.cwd, turn.scripted)
    if turn.reasoning:
        yield "thought", turn.reasoning, None
    for skill in turn.skills:
        yield "skill", skill, None
    for place, call in enumerate(turn.calls):
        detail = Detail(name=call.name, call=str(place), command=call.command, edited=call.edited)
        yield "call", clip(call.input), detail
        yield "result", clip(call.output), Detail(call=detail.call, outcome=call.outcome)
        if call.feedback:
            yield "feedback", call.feedback, Detail(call=detail.call)
    if turn.reply:
        yield "reply", turn.reply, None
    if turn.interrupted:
        yield "interrupt", "Interrupted", None
