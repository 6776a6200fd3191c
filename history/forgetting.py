"""Removing conversations, commits and words from History, its indexes included."""

import re
import sqlite3
from collections.abc import Callable

from core import events
from history import store
from history.commits import list_commits
from history.conversations import conversations_in, find_conversation, newest_numbers
from history.database import record
from history.scope import folders_in_view, project_of
from history.search import index
from memory.models import Project
from memory.store.purge import purge_session

ERASED = "[forgotten]"
# Anything shorter would strike out words that have nothing to do with the purged entry.
SHORTEST_ERASED = 12
# An upper room that keeps its own copy of conversations adds a function that drops these sessions.
session_erasers: list[Callable[[list[str]], None]] = []


def is_known(session: str) -> bool:
    """Whether anything may be left of it: a forgotten conversation can still be purged."""
    with record.reading() as db:
        forgotten = session in store.barred(db, "session")
    return forgotten or bool(find_conversation(session)) or any(c.session == session for c in list_commits())


def forget_conversations(sessions: list[str], *, purge: bool) -> int:
    """They are never ingested again. A purge takes their commits and quotes too.

    Returns how many commits were made from them.
    """
    hashes = [commit.hash for commit in list_commits() if commit.session in sessions]
    _remove(sessions, hashes if purge else [])
    for eraser in session_erasers:
        eraser(sessions)
    if purge:
        for session in sessions:
            purge_session(session)
    return len(hashes)


def forget_commit(*hashes: str) -> None:
    _remove([], list(hashes))


def purge_project(project: Project) -> int:
    """Returns how many conversations it had."""
    conversations = conversations_in(newest_numbers(folders_in_view(lambda cwd: project_of(cwd) == project)))
    forget_conversations([each.session for each in conversations], purge=True)
    return len(conversations)


def _remove(sessions: list[str], hashes: list[str]) -> None:
    names = [store.as_json(sessions + hashes)]
    named = "IN (SELECT value FROM json_each(?))"
    owned = f"conversation IN (SELECT id FROM conversations WHERE session {named})"
    with index.words.writing() as words, record.writing() as db:
        numbers = [number for (number,) in db.execute(f"SELECT id FROM messages WHERE {owned}", names)]
        index.remove(words, db, numbers)
        db.execute(f"DELETE FROM committed WHERE message {named}", [store.as_json(numbers)])
        db.execute(f"DELETE FROM staged WHERE {owned}", names)
        db.execute(f"DELETE FROM messages WHERE {owned}", names)
        db.execute(f"DELETE FROM conversations WHERE session {named}", names)
        db.execute(f"DELETE FROM commits WHERE hash {named}", names)
        bars = [("session", session) for session in sessions] + [("commit", hash) for hash in hashes]
        db.executemany("INSERT OR IGNORE INTO barred VALUES (?, ?)", bars)
    _leave_no_trace(numbers)


def words_to_erase(text: str) -> re.Pattern[str] | None:
    text = text.strip().rstrip(".")
    words = r"\s+".join(map(re.escape, text.split()))
    return re.compile(words, re.IGNORECASE) if len(text) >= SHORTEST_ERASED else None


def erase_words(text: str) -> None:
    """Strike a purged entry's words out of every conversation. Commits never change, so they keep them."""
    text = text.strip().rstrip(".")
    if (pattern := words_to_erase(text)) is None:
        return
    with record.reading() as db:
        numbers = [number for number, *_ in _holding(db, text, pattern, commits=False)]
    if not numbers:
        return
    with index.words.writing() as words, record.writing() as db:
        index.remove(words, db, numbers)
        db.create_function("erased", 1, lambda value: pattern.sub(ERASED, value))
        chosen = "id IN (SELECT value FROM json_each(?))"
        db.execute(
            f"""UPDATE messages SET text = erased(text), detail = iif(detail IS NULL, NULL, CAST(
                    json_replace(CAST(detail AS TEXT), '$.command', erased(coalesce(
                        json_extract(CAST(detail AS TEXT), '$.command'), ''))) AS BLOB)) WHERE {chosen}""",
            [store.as_json(numbers)],
        )
        db.execute("UPDATE conversations SET title = erased(title) WHERE agent != 'commit'")
        index.restore(words, db, numbers)
    _leave_no_trace(numbers)


def commits_holding(text: str) -> list[str]:
    text = text.strip().rstrip(".")
    with record.reading() as db:
        rows = _holding(db, text, re.compile(re.escape(text), re.IGNORECASE), commits=True)
    return sorted({session for _, session in rows})


def _holding(
    db: sqlite3.Connection, text: str, pattern: re.Pattern[str], *, commits: bool
) -> list[tuple[int, str]]:
    """LIKE makes the first cut. It ignores case in ASCII only, so any other letter is a wildcard."""
    like = "%" + re.sub(r"[^!-~]+", "%", text[:200]) + "%"
    rows = db.execute(
        """SELECT m.id, session, text FROM conversations c JOIN messages m ON c.id = m.conversation
           WHERE (agent = 'commit') = ? AND text LIKE ?""",
        [commits, like],
    )
    return [(number, session) for number, session, held in rows if pattern.search(held)]


def _leave_no_trace(numbers: list[int]) -> None:
    from history.search import vectors

    vectors.remove(numbers)
    index.compact()
    record.scrub()
    events.publish("history")
