"""Looks up stored conversations."""

import msgspec

from history.database import record

# A commit is indexed as a conversation of its own, which is never listed as one.
_SELECT = """SELECT id, session, agent, cwd, title, parent, started, ended, messages, last_message
             FROM conversations WHERE agent != 'commit'"""


class Conversation(msgspec.Struct):
    number: int
    session: str
    agent: str
    cwd: str
    # Raw text: redact it before showing it.
    title: str
    parent: str
    started: float
    ended: float
    messages: int
    # Grows whenever any conversation gains a message, so it serves as a cursor.
    last_message: int


def find_conversation(session: str) -> Conversation | None:
    with record.reading() as db:
        row = db.execute(f"{_SELECT} AND session = ?", [session]).fetchone()
    return Conversation(*row) if row else None


def recent_conversations(limit: int = -1, *, changed_after: int = 0) -> list[Conversation]:
    """Newest first. `changed_after` keeps those whose `last_message` is above it."""
    with record.reading() as db:
        rows = db.execute(
            f"{_SELECT} AND last_message > ? ORDER BY ended DESC, id DESC LIMIT ?", [changed_after, limit]
        )
        return [Conversation(*row) for row in rows]
