"""The word index. It is derived from the record, in a file of its own, and can be rebuilt."""

import re
import sqlite3
import struct
from collections.abc import Iterator

from agents.messages import ROLES, Kind, Role
from core.text.words import UNSPACED, fold
from history.database import Database, as_json, record

TOKENIZER = "porter unicode61 remove_diacritics 0 categories 'L* N* Co M*'"
# Tool text is most of a history and is seldom searched, so it has a table of its own.
TABLES = ("talk", "tools")
# FTS5 writes a segment per transaction, and few large ones are twice as fast to build.
STEP = 25_000
# So many new messages are indexed by whoever needs them. More are left to an import.
ON_DEMAND = 2000
MERGE_PAGES = 200
# Per message, what ranking needs: its number, conversation, time, length and kind.
SHAPE = struct.Struct("<iifHB")
KINDS: list[Kind] = list(ROLES)

_TABLE = """
CREATE VIRTUAL TABLE {0} USING fts5(text, content='', columnsize=0, tokenize="{1}");
CREATE VIRTUAL TABLE {0}_words USING fts5vocab({0}, instance);
INSERT INTO {0} ({0}, rank) VALUES ('hashsize', 16777216), ('automerge', 16), ('crisismerge', 256);
"""
words = Database(
    "history-words.sqlite3",
    "".join(_TABLE.format(table, TOKENIZER) for table in TABLES)
    + """CREATE TABLE shapes (last INTEGER PRIMARY KEY, packed BLOB NOT NULL);
         CREATE TABLE edition AS SELECT random() AS id;""",
)

# Thai, Lao, Myanmar and Khmer are written without spaces too.
UNSPACED_SCRIPTS = f"{UNSPACED}\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
_UNSPACED = re.compile(f"[{UNSPACED_SCRIPTS}]+")
_BEYOND_ASCII_AND_SYMBOLS = re.compile("[^\x00-\x7f\u2010-\u2bff]")


def indexable(text: str) -> str:
    """Without accents and vowel marks, and with each character of an unspaced script as a word."""
    if text.isascii() or not _BEYOND_ASCII_AND_SYMBOLS.search(text):
        return text
    return _UNSPACED.sub(lambda run: f" {' '.join(run[0])} ", fold(text).replace("\ufe0f", ""))


def table_for(role: Role) -> str:
    return "tools" if role == "tool" else "talk"


def backlog() -> int:
    """About how many messages are not searchable yet."""
    with record.reading() as source, words.reading() as db:
        return max(0, _newest(source) - last_indexed(db))


def catch_up(leaving: int = 0) -> None:
    while backlog() > leaving:
        with words.writing() as db, record.reading() as source:
            _index_step(db, source)


def _newest(source: sqlite3.Connection) -> int:
    return int(source.execute("SELECT coalesce(max(id), 0) FROM messages").fetchone()[0])


def last_indexed(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT coalesce(max(last), 0) FROM shapes").fetchone()[0])


def _index_step(db: sqlite3.Connection, source: sqlite3.Connection) -> None:
    after = last_indexed(db)
    last = min(_newest(source), after + STEP)
    if last <= after:
        return
    shapes = bytearray()

    def texts(kinds: dict[str, int]) -> Iterator[tuple[int, str]]:
        rows = source.execute(
            f"""SELECT id, conversation, at, kind, text FROM messages
                WHERE id > ? AND id <= ? AND kind IN ({",".join("?" * len(kinds))})""",
            [after, last, *kinds],
        )
        for number, conversation, at, kind, text in rows:
            shapes.extend(SHAPE.pack(number, conversation, at, min(len(text), 0xFFFF), kinds[kind]))
            yield number, indexable(text)

    for table in TABLES:
        kinds: dict[str, int] = {
            kind: code for code, kind in enumerate(KINDS) if table_for(ROLES[kind]) == table
        }
        db.executemany(f"INSERT INTO {table} (rowid, text) VALUES (?, ?)", texts(kinds))
    db.execute("INSERT INTO shapes VALUES (?, ?)", [last, shapes])


def remove(db: sqlite3.Connection, source: sqlite3.Connection, numbers: list[int]) -> None:
    """Takes messages out of the index.

    Call it while the record still holds them: the index keeps no text, and needs it to find their words.
    """
    for table, number, text in _indexed_texts(db, source, numbers):
        db.execute(f"INSERT INTO {table} ({table}, rowid, text) VALUES ('delete', ?, ?)", [number, text])


def restore(db: sqlite3.Connection, source: sqlite3.Connection, numbers: list[int]) -> None:
    """Put removed messages back, as the record has them now."""
    for table, number, text in _indexed_texts(db, source, numbers):
        db.execute(f"INSERT INTO {table} (rowid, text) VALUES (?, ?)", [number, text])


def _indexed_texts(
    db: sqlite3.Connection, source: sqlite3.Connection, numbers: list[int]
) -> Iterator[tuple[str, int, str]]:
    rows = source.execute(
        "SELECT id, kind, text FROM messages WHERE id <= ? AND id IN (SELECT value FROM json_each(?))",
        [last_indexed(db), as_json(numbers)],
    )
    return ((table_for(ROLES[kind]), number, indexable(text)) for number, kind, text in rows)


def compact() -> None:
    """Removed words stay in the file, marked as removed, until its segments are merged."""
    with words.writing() as db:
        for table in TABLES:
            db.execute(f"INSERT INTO {table} ({table}) VALUES ('optimize')")
    words.scrub()


def merge_while_writing(on: bool) -> None:
    """Off during an import, whose segments are merged once its text is searchable."""
    with words.writing() as db:
        for table in TABLES:
            db.execute(f"INSERT INTO {table} ({table}, rank) VALUES ('automerge', ?)", [16 if on else 0])


def merge_step(*, first: bool) -> bool:
    """An import leaves many segments, and a search looks in each. False when they are one."""
    with words.writing() as db:
        before = db.total_changes
        for table in TABLES:
            db.execute(
                f"INSERT INTO {table} ({table}, rank) VALUES ('merge', ?)",
                [-MERGE_PAGES if first else MERGE_PAGES],
            )
        return db.total_changes - before > len(TABLES)
