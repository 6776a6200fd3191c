"""Removing conversations, commits and words from History, its indexes included."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import takewhile

import msgspec

from agents.messages import COLUMNS, Message, Role
from core import events
from core.state import held
from core.text.confidence import WITHHELD
from core.text.excerpts import excerpt
from core.text.traces import ERASED, Traces, mark_of
from history import commits
from history.conversations import conversations_in, find_conversation, newest_numbers
from history.database import as_json, record
from history.incoming import store
from history.incoming.admission import conversation_mark
from history.scope import folders_in_view, project_of
from history.search import index
from memory import choices
from memory.models import Note, Project
from memory.store import purge
from memory.store.purge import Purge

# An upper package that keeps its own copy of conversations adds a function that drops these sessions.
session_erasers: list[Callable[[list[str]], None]] = held([])
_NAMED = "IN (SELECT value FROM json_each(?))"
_TYPED = ("prompt", "feedback")
# By a message's number, its text and detail.
_Texts = dict[int, tuple[str, bytes | None]]


def join() -> None:
    purge.join(
        "conversations",
        "messages",
        "commits",
        "history*.sqlite3",
        "history*.sqlite3-???",
        erase=_erase,
        widen=_rewrite_commits,
    )
    purge.holds_no_words("seen", "seen_lately", "sources", "barred", "staged", "committed", ".history*.lock")


def is_known(session: str) -> bool:
    """Whether anything may be left of it: a forgotten conversation can still be purged."""
    with record.reading() as db:
        forgotten = session in store.barred(db, "session")
    return forgotten or bool(find_conversation(session)) or bool(commits_from([session]))


def commits_from(sessions: list[str]) -> set[str]:
    return {commit.hash for commit in commits.list_commits() if commit.session in sessions}


def forget_conversations(sessions: list[str]) -> None:
    """They are never ingested again. What was made from them stays."""
    _remove(sessions, [])
    # Remarks were kept only in case they came up again.
    Note.objects.filter(session__in=sessions, outcome=Note.Outcome.DROPPED).exclude(heard="").delete()
    _leave_no_trace()


def withhold_turns(session: str, first: int, last: int) -> None:
    """The turns that open at these positions, and all between, become as if said off the record."""
    with record.reading() as db:
        rows = db.execute(
            f"""SELECT {COLUMNS} FROM messages
                WHERE conversation = (SELECT id FROM conversations WHERE session = ?) AND id >= ?
                ORDER BY id""",
            [session, first],
        )
        messages = list(
            takewhile(lambda m: m.number <= last or not _opens_a_turn(m), map(Message.from_row, rows))
        )
    choices.mark_forgotten(
        messages=[conversation_mark(session), *(mark_of(session, m.at, m.text) for m in messages)]
    )
    blanks: _Texts = {m.number: (WITHHELD if _opens_a_turn(m) else ERASED, None) for m in messages}
    with _rewriting(blanks) as db:
        # The title may have been made from them.
        title = _first_prompt(db, session)
        db.execute("UPDATE conversations SET title = ? WHERE session = ?", [title, session])
    _leave_no_trace()


@contextmanager
def _rewriting(texts: _Texts) -> Iterator[sqlite3.Connection]:
    """Gives messages new words, in the indexes too. The body shares the transaction."""
    from history.search import vectors

    numbers = list(texts)
    with index.words.writing() as words, record.writing() as db:
        index.remove(words, db, numbers)
        rows = [(*new, number) for number, new in texts.items()]
        db.executemany("UPDATE messages SET text = ?, detail = ? WHERE id = ?", rows)
        yield db
        index.restore(words, db, numbers)
    vectors.remove(numbers)


def _opens_a_turn(message: Message) -> bool:
    return message.kind == "prompt" and not message.thread


def _first_prompt(db: sqlite3.Connection, session: str) -> str:
    (text,) = db.execute(
        """SELECT text FROM messages WHERE kind = 'prompt'
           AND conversation = (SELECT id FROM conversations WHERE session = ?) ORDER BY id""",
        [session],
    ).fetchone()
    return excerpt(text, store.TITLE_LENGTH)


def purge_conversations(sessions: list[str], *, keep_commits: bool = False) -> Purge:
    return purge.run(Purge(sessions=set(sessions), commits=set() if keep_commits else commits_from(sessions)))


def purge_commits(*hashes: str) -> Purge:
    return purge.run(Purge(commits=set(hashes)))


def replace_commit(hash: str, copy: commits.Commit, cwd: str) -> None:
    commits.import_commit(copy, cwd)
    _remove([], [hash])


def purge_project(project: Project) -> Purge:
    def is_own(cwd: str) -> bool:
        return project_of(cwd) == project

    sessions = [each.session for each in conversations_in(newest_numbers(folders_in_view(is_own)))]
    pulled = {commit.hash for commit in commits.list_commits() if is_own(commit.cwd)}
    return purge.run(Purge(sessions=set(sessions), commits=commits_from(sessions) | pulled))


def _erase(purge: Purge) -> None:
    _remove(list(purge.sessions), list(purge.commits))
    if purge.words:
        _strike_words(purge)
    _leave_no_trace()


def _remove(sessions: list[str], hashes: list[str]) -> None:
    from history.search import vectors

    choices.mark_forgotten(sessions=sessions, commits=hashes)
    names = [as_json(sessions + hashes)]
    owned = f"conversation IN (SELECT id FROM conversations WHERE session {_NAMED})"
    with index.words.writing() as words, record.writing() as db:
        numbers = [number for (number,) in db.execute(f"SELECT id FROM messages WHERE {owned}", names)]
        index.remove(words, db, numbers)
        db.execute(f"DELETE FROM committed WHERE message {_NAMED}", [as_json(numbers)])
        db.execute(f"DELETE FROM staged WHERE {owned}", names)
        db.execute(f"DELETE FROM messages WHERE {owned}", names)
        db.execute(f"DELETE FROM conversations WHERE session {_NAMED}", names)
        db.execute(f"DELETE FROM commits WHERE hash {_NAMED}", names)
        bars = [("session", session) for session in sessions] + [("commit", hash) for hash in hashes]
        db.executemany("INSERT OR IGNORE INTO barred VALUES (?, ?)", bars)
    vectors.remove(numbers)
    for eraser in session_erasers:
        eraser(sessions)


def _reaches(purge: Purge, cwd: str) -> bool:
    project = project_of(cwd)
    return purge.reaches(project.pk if project else None)


def _rewrite_commits(purge: Purge) -> None:
    """A commit never changes, so one that holds the words gives way to a copy without them."""
    for logged in commits.list_commits() if purge.words else ():
        if not _reaches(purge, logged.cwd):
            continue
        commit = commits.read_commit(logged.hash)
        said_here = purge.words.are_in([copy.content for copy in commit.messages])
        copy = commits.rewritten(commit, partial(_without_words, purge.words, said_here))
        if copy.hash != commit.hash:
            commits.import_commit(copy, logged.cwd)
            purge.commits.add(commit.hash)
            purge.remarks.append(f"Commit {commit.hash[:8]} held it, and is now {copy.hash[:8]}.")


def _strike_words(purge: Purge) -> None:
    changed: _Texts = {}
    titles = []
    marks: list[str] = []
    with record.reading() as db:
        holding = _conversations_holding(db, purge.words)
    for number, session, cwd, title in holding:
        if not _reaches(purge, cwd):
            continue
        with record.reading() as db:
            rows = db.execute(f"SELECT {COLUMNS} FROM messages WHERE conversation = ? ORDER BY id", [number])
            turns = _in_turns([Message.from_row(row) for row in rows])
        said_here = False
        for turn in turns:
            answers_it = any(purge.words.are_in(m.text) for m in turn if m.kind in (*_TYPED, "call"))
            said_here |= answers_it
            for message in turn:
                text, detail = _without(purge.words, message, answers_it)
                if text != message.text:
                    changed[message.number] = text, detail
                    marks += (mark_of(session, message.at, message.text), conversation_mark(session))
        left = (changed.get(m.number, (m.text,))[0] for turn in turns for m in turn)
        if said_here and any(map(purge.words.are_hinted_in, left)):
            again = f"`naseem forget session:{session} --purge` removes it whole"
            purge.remarks.append(f"A conversation may still speak of it in other words: {again}.")
        titles.append((purge.words.without_echoes(title, answers_it=said_here), number))
    choices.mark_forgotten(messages=marks)
    with _rewriting(changed) as db:
        db.executemany("UPDATE conversations SET title = ? WHERE id = ?", titles)


def _conversations_holding(db: sqlite3.Connection, words: Traces) -> list[tuple[int, str, str, str]]:
    """A first cut. LIKE ignores case in ASCII only, so other words are given in each usual case."""
    cues = {f"%{form}%" for cue in words.cues for form in ([cue] if cue.isascii() else _cases(cue))}
    return db.execute(
        """SELECT id, session, cwd, title FROM conversations c WHERE agent != 'commit' AND EXISTS (
               SELECT 1 FROM messages, json_each(?) cue WHERE conversation = c.id AND text LIKE cue.value)""",
        [as_json(cues)],
    ).fetchall()


def _cases(word: str) -> set[str]:
    return {word, word.lower(), word.upper(), word.capitalize()}


def _in_turns(messages: list[Message]) -> list[list[Message]]:
    turns: list[list[Message]] = [[]]
    for message in messages:
        if message.kind == "prompt":
            turns.append([])
        turns[-1].append(message)
    return turns


def _without(words: Traces, message: Message, answers_it: bool) -> tuple[str, bytes]:
    detail = msgspec.structs.replace(message.detail, command=words.without_echoes(message.detail.command))
    return _without_words(words, answers_it, message.text, message.role), msgspec.json.encode(detail)


def _without_words(words: Traces, answers_it: bool, text: str, role: Role) -> str:
    """Of what the person typed only the sentence itself goes; of the agent's words, its echoes too."""
    if role == "user":
        return str(words.struck(text))
    return words.without_echoes(text, answers_it=answers_it and role != "tool")


def _leave_no_trace() -> None:
    index.compact()
    record.scrub()
    events.publish("history")
