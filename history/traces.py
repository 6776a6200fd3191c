"""What conversations left behind: the messages that hold some words, the files changed, the branch."""

import sqlite3
from collections.abc import Collection, Sequence
from itertools import takewhile
from typing import NamedTuple

import msgspec

from agents.messages import COLUMNS, ROLES, Detail, Kind, Message
from agents.turn import Turn
from history.conversations import Conversation
from history.database import as_json, record
from history.search import index
from history.search.query import Term, words_of
from history.turns import turns_of

# Words that more messages hold than this are looked for only in the newest of them.
MOST_MATCHES = 2000
_AMONG = "IN (SELECT value FROM json_each(?))"


class Trace(NamedTuple):
    conversation: int
    message: Message


def messages_holding(
    phrases: Sequence[str], kind: Kind, conversations: Collection[int], most: int, detail: str = ""
) -> list[Trace]:
    """Those that hold all the phrases, and this text in their detail, newest first."""
    match = " AND ".join(Term(words).match for phrase in phrases if (words := words_of(phrase)))
    if not match:
        return []
    table = index.table_for(ROLES[kind])
    with index.words.reading() as db:
        (found,) = db.execute(
            f"""SELECT json_group_array(rowid)
                FROM (SELECT rowid FROM {table} WHERE {table} MATCH ? ORDER BY rowid DESC LIMIT ?)""",
            [match, MOST_MATCHES],
        ).fetchone()
    if found == "[]":
        return []
    with record.reading() as db:
        return _traces(
            db.execute(
                f"""SELECT conversation, {COLUMNS} FROM messages
                    WHERE id {_AMONG} AND +kind = ? AND +conversation {_AMONG}
                    AND instr(coalesce(CAST(detail AS TEXT), ''), ?) ORDER BY at DESC, id DESC LIMIT ?""",
                [found, kind, as_json(conversations), detail, most],
            )
        )


def calls_naming(name: str, conversations: Collection[int]) -> list[Trace]:
    """Every call with this text in its command or in a path that it edited, newest first."""
    with record.reading() as db:
        return _traces(
            db.execute(
                f"""SELECT conversation, {COLUMNS} FROM messages WHERE conversation {_AMONG} AND kind = 'call'
                    AND instr(json_extract(CAST(detail AS TEXT), '$.edited', '$.command'), ?)
                    ORDER BY at DESC, id DESC""",
                [as_json(conversations), msgspec.json.encode(name).decode()[1:-1]],
            )
        )


def _traces(rows: sqlite3.Cursor) -> list[Trace]:
    return [Trace(row[0], Message.from_row(row[1:])) for row in rows]


def messages_around(trace: Trace, before: int, after: int) -> tuple[list[Message], list[Message]]:
    """Its neighbours in its own thread, each side in order."""
    select = f"SELECT {COLUMNS} FROM messages WHERE conversation = ? AND thread = ?"
    place = [trace.conversation, trace.message.thread, trace.message.number]
    with record.reading() as db:
        earlier = db.execute(f"{select} AND id < ? ORDER BY id DESC LIMIT ?", [*place, before]).fetchall()
        later = db.execute(f"{select} AND id > ? ORDER BY id LIMIT ?", [*place, after]).fetchall()
    return [*map(Message.from_row, earlier[::-1])], [*map(Message.from_row, later)]


def turn_of(trace: Trace, conversation: Conversation) -> Turn | None:
    """A subagent's messages are stored apart, so only time says which turn they served."""
    order, place = ("at", trace.message.at) if trace.message.thread else ("id", trace.message.number)
    with record.reading() as db:
        opening = db.execute(
            f"""SELECT id FROM messages WHERE conversation = ? AND thread = '' AND {order} <= ?
                AND kind IN ('prompt', 'command') ORDER BY id DESC LIMIT 1""",
            [conversation.number, place],
        ).fetchone()
    return next(iter(turns_of(conversation.session, opening[0] - 1 if opening else 0, most=1)), None)


def last_turns(conversation: Conversation, count: int) -> list[Turn]:
    with record.reading() as db:
        opening = db.execute(
            """SELECT id FROM messages WHERE conversation = ? AND thread = '' AND kind = 'prompt'
               ORDER BY id DESC LIMIT 1 OFFSET ?""",
            [conversation.number, count - 1],
        ).fetchone()
    return turns_of(conversation.session, opening[0] - 1 if opening else 0)


def closing_reply(turn: Turn) -> str:
    with record.reading() as db:
        rows = db.execute(
            """SELECT kind, text FROM messages
               WHERE conversation = (SELECT conversation FROM messages WHERE id = :turn) AND thread = ''
               AND id > :turn AND kind IN ('prompt', 'command', 'reply') ORDER BY id""",
            {"turn": turn.position},
        )
        replies = [text for _, text in takewhile(lambda row: row[0] == "reply", rows)]
    return replies[-1] if replies else ""


def branch_of(conversation: Conversation) -> str:
    """The git branch that it was last on, or "" if its agent did not say."""
    with record.reading() as db:
        row = db.execute(
            """SELECT detail FROM messages WHERE conversation = ? AND kind IN ('prompt', 'reply')
               AND instr(CAST(detail AS TEXT), '"branch":') ORDER BY id DESC LIMIT 1""",
            [conversation.number],
        ).fetchone()
    return msgspec.json.decode(row[0], type=Detail).branch if row else ""
