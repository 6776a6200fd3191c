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
    # By folder, the periods in which its project was excluded.
    exclusions: dict[str, list[tuple[float, float]]] = {}

    def paused_at(self, moment: float) -> bool:
        return any(start <= moment < end for start, end in self.pauses)

    def admit(
        self, drafts: list[Draft], written: float, *, last: bool, followed: bool = False
    ) -> list[Draft]:
        """The drafts that may be stored.

        `written` is when their file was last written; `last` and `followed` are `Batch.ends_log` and
        `Batch.followed`.
        """
        drafts = [d for d in drafts if d.session not in self.sessions and d.cwd not in self.folders]
        for folder, periods in self.exclusions.items():
            for start, end in periods:
                drafts = [d for d in drafts if d.cwd != folder or _latest(d) < start or d.at >= end]
        drafts = self._outside_pauses(drafts, written, last, followed)
        return self._with_purges_applied(drafts, followed) if self.struck else drafts

    def _outside_pauses(self, drafts: list[Draft], written: float, last: bool, followed: bool) -> list[Draft]:
        for start, end in self.pauses:
            if written >= end:
                drafts = [d for d in drafts if _latest(d) < start or _earliest(d, followed) >= end]
            elif written >= start:
                earlier = [d for d in drafts if _latest(d) < start]
                # If the file grew during the pause and no line says so, its times cannot be trusted.
                drafts = [] if last and len(earlier) == len(drafts) else earlier
        return drafts

    def _with_purges_applied(self, drafts: list[Draft], followed: bool) -> list[Draft]:
        for draft in drafts:
            if mark_of(draft.session, draft.at, draft.text) in self.struck:
                draft.text, draft.detail = ERASED, None
        if not followed:
            # Without an exact time, a message cannot be told from one that words were struck from.
            drafts = [d for d in drafts if not (d.until and self.struck_from(d.session))]
        return drafts

    def struck_from(self, session: str) -> bool:
        return conversation_mark(session) in self.struck


def conversation_mark(session: str) -> str:
    """The mark in `Rules.struck` which says that a purge has struck words from this conversation."""
    return mark_of(session, 0, "")


def bar_title(db: sqlite3.Connection, session: str) -> None:
    db.execute("INSERT OR IGNORE INTO barred VALUES ('title', ?)", [session])


def may_be_titled(db: sqlite3.Connection, rules: Rules, session: str, written: float) -> bool:
    """Whether to store the agent's own title.

    It sums up all that the agent has seen, so it is refused once anything was off the record or purged.
    """
    if session in rules.sessions or rules.paused_at(written) or rules.struck_from(session):
        return False
    return not db.execute(
        "SELECT 1 FROM barred WHERE kind IN ('title', 'turns') AND name = ?", [session]
    ).fetchone()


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


def _has_withheld_turns(db: sqlite3.Connection, session: str) -> bool:
    return bool(db.execute("SELECT 1 FROM barred WHERE kind = 'turns' AND name = ?", [session]).fetchone())


def _in_withheld_turn(draft: Draft, prompts: list[tuple[float, bool]]) -> bool:
    """A subagent's file is read apart, and a reply may end after the next prompt: time says whose it is."""
    if prompts and not draft.thread and prompts[-1][1]:
        return True
    return next((is_withheld for at, is_withheld in reversed(prompts) if at <= draft.at), False)


def _prompts(db: sqlite3.Connection, session: str) -> list[tuple[float, bool]]:
    """When each stored prompt came, and whether it was withheld. Empty if none was."""
    if not _has_withheld_turns(db, session):
        return []
    return db.execute(
        """SELECT at, text = ? FROM messages WHERE kind = 'prompt' AND thread = ''
           AND conversation = (SELECT id FROM conversations WHERE session = ?) ORDER BY id""",
        [WITHHELD, session],
    ).fetchall()


def _latest(draft: Draft) -> float:
    """The latest time at which it may have been said. A time in whole seconds may have been rounded down."""
    return draft.until or (draft.at if draft.at % 1 else draft.at + 0.999)


def _earliest(draft: Draft, followed: bool) -> float:
    """The earliest time at which it counts as said.

    Files are read as a pause begins and ends, so what is new in a followed file was said after that.
    """
    return draft.at if draft.until and not followed else _latest(draft)
