"""Looks up stored conversations."""

from collections.abc import Sequence

import msgspec

from agents.messages import COLUMNS, Message
from history.database import as_json, record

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


def conversation_of(message: int) -> Conversation | None:
    with record.reading() as db:
        row = db.execute(
            f"{_SELECT} AND id = (SELECT conversation FROM messages WHERE id = ?)", [message]
        ).fetchone()
    return Conversation(*row) if row else None


def agents_with_conversations() -> list[str]:
    with record.reading() as db:
        rows = db.execute("SELECT DISTINCT agent FROM conversations WHERE agent != 'commit' ORDER BY 1")
        return [agent for (agent,) in rows]


def folders() -> list[str]:
    with record.reading() as db:
        return [cwd for (cwd,) in db.execute("SELECT DISTINCT cwd FROM conversations")]


def newest_numbers(
    cwds: list[str], agent: str = "", since: float | None = None, until: float | None = None
) -> list[int]:
    """The conversations held in these folders, newest first."""
    with record.reading() as db:
        rows = db.execute(
            """SELECT id FROM conversations WHERE cwd IN (SELECT value FROM json_each(?1))
               AND agent != 'commit' AND ?2 IN ('', agent)
               AND (?3 IS NULL OR ended >= ?3) AND (?4 IS NULL OR started < ?4)
               ORDER BY ended DESC, last_message DESC""",
            [as_json(cwds), agent, since, until],
        )
        return [number for (number,) in rows]


def conversations_in(numbers: Sequence[int]) -> list[Conversation]:
    """In the order given."""
    with record.reading() as db:
        rows = db.execute(f"{_SELECT} AND id IN (SELECT value FROM json_each(?))", [as_json(numbers)])
        found = {row[0]: Conversation(*row) for row in rows}
    return [found[number] for number in numbers if number in found]


def outline(conversation: Conversation) -> list[int]:
    """Its messages' numbers in reading order: each subagent's stay together, at the time it began."""
    threads: dict[str, list[tuple[int, float]]] = {}
    with record.reading() as db:
        rows = db.execute(
            "SELECT id, thread, at FROM messages WHERE conversation = ? ORDER BY id", [conversation.number]
        )
        for number, thread, at in rows:
            threads.setdefault(thread, []).append((number, at))
    main = threads.pop("", [])
    waiting = sorted(threads.values(), key=lambda thread: thread[0][1], reverse=True)
    ordered: list[int] = []
    for number, at in main:
        while waiting and waiting[-1][0][1] < at:
            ordered += (each for each, _ in waiting.pop())
        ordered.append(number)
    return ordered + [number for thread in reversed(waiting) for number, _ in thread]


def fetch_messages(numbers: Sequence[int]) -> list[Message]:
    """In the order given."""
    with record.reading() as db:
        rows = db.execute(
            f"SELECT {COLUMNS} FROM messages WHERE id IN (SELECT value FROM json_each(?))", [as_json(numbers)]
        )
        found = {row[0]: Message.from_row(row) for row in rows}
    return [found[number] for number in numbers if number in found]
