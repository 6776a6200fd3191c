"""Writes drafts into the record, each at most once."""

import sqlite3
from collections import defaultdict

import msgspec

from agents.readers.base import Draft
from history.database import as_json

# A title is redacted before it is shortened for display, so more is kept than is shown.
TITLE_LENGTH = 2000
LATELY = 20_000
_encode = msgspec.json.Encoder().encode


def unseen(db: sqlite3.Connection, drafts: list[Draft]) -> list[Draft]:
    """The drafts that were never met before. From now on they all count as met."""
    keys = as_json([draft.key for draft in drafts] + [draft.original for draft in drafts if draft.original])
    met = db.execute("SELECT value FROM json_each(?) WHERE value IN seen OR value IN seen_lately", [keys])
    seen = {key for (key,) in met}
    db.execute("INSERT OR IGNORE INTO seen_lately SELECT value FROM json_each(?)", [keys])
    if db.execute("SELECT count(*) FROM seen_lately").fetchone()[0] > LATELY:
        db.execute("INSERT OR IGNORE INTO seen SELECT key FROM seen_lately")
        db.execute("DELETE FROM seen_lately")
    fresh = []
    for draft in drafts:
        if draft.key not in seen and draft.original not in seen:
            fresh.append(draft)
        seen.add(draft.key)
    return fresh


def add_messages(db: sqlite3.Connection, agent: str, drafts: list[Draft]) -> list[str]:
    """Store the drafts, and return the sessions that are new."""
    by_session = defaultdict(list)
    for draft in drafts:
        by_session[draft.session].append(draft)
    return [session for session, own in by_session.items() if _extend(db, agent, session, own)]


def _extend(db: sqlite3.Connection, agent: str, session: str, drafts: list[Draft]) -> bool:
    times = [draft.at for draft in drafts]
    conversation, before = db.execute(
        """INSERT INTO conversations (session, agent, cwd, started, ended) VALUES (?, ?, ?, ?, ?)
           ON CONFLICT (session) DO UPDATE SET cwd = iif(cwd = '', excluded.cwd, cwd),
               started = min(started, excluded.started), ended = max(ended, excluded.ended)
           RETURNING id, messages""",
        [session, agent, next((draft.cwd for draft in drafts if draft.cwd), ""), min(times), max(times)],
    ).fetchone()
    db.executemany(
        "INSERT INTO messages (conversation, kind, thread, at, detail, text) VALUES (?, ?, ?, ?, ?, ?)",
        [(conversation, d.kind, d.thread, d.at, d.detail and _encode(d.detail), d.text) for d in drafts],
    )
    db.execute(
        "UPDATE conversations SET messages = messages + ?, last_message = last_insert_rowid() WHERE id = ?",
        [len(drafts), conversation],
    )
    opening = next((draft for draft in drafts if draft.kind == "prompt"), None)
    if opening or not before:
        db.execute(
            "UPDATE conversations SET title = ?, title_rank = ? WHERE id = ? AND title_rank = 0",
            [(opening or drafts[0]).text[:TITLE_LENGTH], 1 if opening else 0, conversation],
        )
    return not before


def barred(db: sqlite3.Connection, kind: str) -> set[str]:
    return {name for (name,) in db.execute("SELECT name FROM barred WHERE kind = ?", [kind])}
