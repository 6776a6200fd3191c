"""Looks up stored conversations."""

import msgspec

from history.database import record
from history.messages import COLUMNS, Message
from memory.redaction import redact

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


def messages_of(conversation: Conversation) -> list[Message]:
    """In reading order: each subagent's messages stay together, at the time it began."""
    with record.reading() as db:
        rows = db.execute(
            f"SELECT {COLUMNS} FROM messages WHERE conversation = ? ORDER BY id", [conversation.number]
        )
        threads: dict[str, list[Message]] = {}
        for message in map(Message.from_row, rows):
            threads.setdefault(message.thread, []).append(message)
    main = threads.pop("", [])
    waiting = sorted(threads.values(), key=lambda thread: thread[0].at, reverse=True)
    ordered: list[Message] = []
    for message in main:
        while waiting and waiting[-1][0].at < message.at:
            ordered += waiting.pop()
        ordered.append(message)
    return ordered + [message for thread in reversed(waiting) for message in thread]


def shorten(text: str, length: int = 80) -> str:
    """One line without secrets. They are masked first, since half a secret is not recognised."""
    line = " ".join(redact(text).split())
    return line if len(line) <= length else line[: length - 1].rstrip() + "…"
