"""What may be stored: nothing said off the record, during a pause, or in an excluded project."""

import sqlite3

import msgspec

from agents.readers.base import Draft
from core.text.confidence import WITHHELD, asks_not_to_keep
from core.text.traces import ERASED, mark_of


class Rules(msgspec.Struct):
    sessions: set[str] = set()
    folders: set[str] = set()
    # Start and end. A pause that is still on ends far in the future.
    pauses: list[tuple[float, float]] = []
    # The marks of messages that a purge struck words from, should their transcripts be read again.
    struck: frozenset[str] = frozenset()

    def paused_at(self, moment: float) -> bool:
        return any(start <= moment < end for start, end in self.pauses)

    def admit(self, drafts: list[Draft], written: float, *, last: bool) -> list[Draft]:
        """`written` is when their file was last written, and `last` says that they end it."""
        drafts = [d for d in drafts if d.session not in self.sessions and d.cwd not in self.folders]
        for start, end in self.pauses:
            if written >= end:
                drafts = [d for d in drafts if not start <= _latest(d.at) < end]
            elif written >= start:
                earlier = [d for d in drafts if _latest(d.at) < start]
                # If the file grew during the pause and no line says so, its times cannot be trusted.
                drafts = [] if last and len(earlier) == len(drafts) else earlier
        for draft in drafts if self.struck else ():
            if mark_of(draft.session, draft.at, draft.text) in self.struck:
                draft.text, draft.detail = ERASED, None
        return drafts


def withhold_turns(db: sqlite3.Connection, drafts: list[Draft]) -> list[Draft]:
    """A prompt that asks not to be kept is stored as a mark, and the rest of its turn not at all."""
    prompts = {session: _prompts(db, session) for session in {draft.session for draft in drafts}}
    kept = []
    for draft in drafts:
        earlier = prompts[draft.session]
        if draft.kind == "prompt" and not draft.thread:
            if is_withheld := asks_not_to_keep(draft.text):
                draft.text = WITHHELD
                db.execute("INSERT OR IGNORE INTO barred VALUES ('turns', ?)", [draft.session])
            if is_withheld or earlier:
                earlier.append((draft.at, is_withheld))
        elif _in_withheld_turn(draft, earlier) or (draft.kind == "feedback" and asks_not_to_keep(draft.text)):
            continue
        kept.append(draft)
    return kept


def has_withheld_turns(db: sqlite3.Connection, session: str) -> bool:
    return bool(db.execute("SELECT 1 FROM barred WHERE kind = 'turns' AND name = ?", [session]).fetchone())


def _in_withheld_turn(draft: Draft, prompts: list[tuple[float, bool]]) -> bool:
    """A subagent's file is read apart from the main one, so only time says which turn it served."""
    before = (is_withheld for at, is_withheld in reversed(prompts) if not draft.thread or at <= draft.at)
    return next(before, False)


def _prompts(db: sqlite3.Connection, session: str) -> list[tuple[float, bool]]:
    """When each stored prompt came, and whether it was withheld. Empty if none was."""
    if not has_withheld_turns(db, session):
        return []
    return db.execute(
        """SELECT at, text = ? FROM messages WHERE kind = 'prompt' AND thread = ''
           AND conversation = (SELECT id FROM conversations WHERE session = ?) ORDER BY id""",
        [WITHHELD, session],
    ).fetchall()


def _latest(at: float) -> float:
    """A time in whole seconds was cut short."""
    return at if at % 1 else at + 0.999
