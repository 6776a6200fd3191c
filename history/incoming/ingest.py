"""Brings transcripts and the built-in chat's turns into History."""

import time
from collections.abc import Iterator
from pathlib import Path

from agents.messages import Detail, Kind, message_id
from agents.readers.base import Draft
from agents.readers.content import clip, fingerprint
from agents.readers.whole import DatabaseReader
from agents.turn import Turn
from core import events
from history.database import record
from history.incoming import admission, store
from history.incoming.intake import Counts, folders_in, save_bookmark, store_batches, unread
from history.incoming.transcript import reader_for
from history.scope import current_rules


def ingest_file(path: Path, agent: str) -> Counts:
    """Store what was appended since the last call. A file that is not there yet holds nothing."""
    counts = Counts()
    for batch in unread(path, agent):
        counts += store_batches([batch], current_rules(folders_in([batch])))
    if counts.messages:
        events.publish("history")
    return counts


def skip_file(path: Path, agent: str) -> None:
    """Pass over what was appended. It stays out even if a resume or a fork copies it later."""
    if issubclass(reader_for(path, agent), DatabaseReader):
        # It holds other conversations too. The rules keep this one's part out when it is read.
        return
    for batch in unread(path, agent):
        with record.writing() as db:
            if store.unseen(db, batch.drafts):
                admission.bar_title(db, batch.session)
            save_bookmark(db, batch)


def record_turn(turn: Turn) -> str:
    """Store a turn of the built-in chat, once. Returns its id in History, or "" if it was not stored."""
    at = turn.at or time.time()
    drafts = []
    for place, (kind, text, detail) in enumerate(_parts(turn)):
        key = fingerprint(f"{turn.session}/{turn.id}/{turn.position}/{at}/{place}/{text}")
        drafts.append(Draft(turn.session, kind, text, at, key, turn.cwd, detail=detail))
    rules = current_rules({turn.cwd})
    with record.writing() as db:
        rules.sessions |= store.barred(db, "session")
        drafts = rules.admit(store.unseen(db, drafts), time.time(), last=True)
        store.add_messages(db, turn.agent, drafts)
        (last,) = db.execute("SELECT last_insert_rowid()").fetchone()
    events.publish("history")
    return message_id(last - len(drafts) + 1) if drafts else ""


def _parts(turn: Turn) -> Iterator[tuple[Kind, str, Detail | None]]:
    yield "prompt", turn.human, Detail(turn.cwd, turn.scripted)
    if turn.reasoning:
        yield "thought", turn.reasoning, None
    for skill in turn.skills:
        yield "skill", skill, None
    for place, call in enumerate(turn.calls):
        detail = Detail(name=call.name, call=str(place), command=call.command, edited=call.edited)
        yield "call", clip(call.input), detail
        yield "result", clip(call.output), Detail(call=detail.call, outcome=call.outcome)
        if call.feedback:
            yield "feedback", call.feedback, Detail(call=detail.call)
    if turn.reply:
        yield "reply", turn.reply, None
    if turn.interrupted:
        yield "interrupt", "Interrupted", None
