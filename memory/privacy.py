"""Going off the record: everywhere for a while, for one conversation, or for one turn."""

import math
import time
from collections.abc import Sequence
from datetime import timedelta

from django.utils import timezone

from agents.turn import Turn
from core import events
from core.errors import NaseemError
from core.state import held
from core.text.confidence import asks_not_to_keep as asks_not_to_keep
from memory.caller import Caller
from memory.models import Note, OffRecordSession, Pause

# An interrupted reply brings no Stop.
LONGEST_REPLY_SECONDS = 1800.0
# By session, each reply under way: its project, whether it is off the record, and when it began.
_replies: dict[str, tuple[int | None, bool, float]] = held({})


def reply_began(session: str, caller: Caller, prompt: str) -> bool:
    """Notes that a reply is under way, and returns whether it is off the record.

    If so, what the agent asks to keep during it is refused.
    """
    is_off = caller.off_record or session in off_record_sessions() or asks_not_to_keep(prompt)
    _replies[session] = (caller.project.pk if caller.project else None, is_off, time.monotonic())
    return is_off


def reply_ended(session: str) -> None:
    _replies.pop(session, None)


def is_off_record(session: str, caller: Caller) -> bool:
    """Whether this conversation is, or the turn that it is in."""
    in_such_a_turn = _replies.get(session, (None, False))[1]
    return in_such_a_turn or caller.off_record or paused() or session in off_record_sessions()


def require_on_record(caller: Caller) -> None:
    if caller.off_record or paused():
        raise NaseemError("Naseem is off the record, so nothing was kept. `naseem resume` ends a pause.")
    if not caller.is_person and _replies_off_record(caller):
        raise NaseemError("This turn is off the record, so nothing was kept. Do not try again.")


def was_withheld(note: Note, turns: Sequence[Turn]) -> bool:
    """Whether the note was made in an off-the-record turn. Without hooks, only the transcript can tell."""
    turn = turn_of(note, turns)
    return turn is not None and asks_not_to_keep(turn.human)


def turn_of(note: Note, turns: Sequence[Turn]) -> Turn | None:
    """The turn that was under way when the note was made."""
    return next((turn for turn in reversed(turns) if turn.at <= note.said_at.timestamp()), None)


def _replies_off_record(caller: Caller) -> bool:
    """Whether the caller may be in an off-the-record reply.

    An MCP server may know neither its conversation nor NASEEM_OFF, so then any such reply in the project
    counts.
    """
    replies = _replies.copy()
    if caller.session in replies:
        return replies[caller.session][1]
    here, since = caller.project and caller.project.pk, time.monotonic() - LONGEST_REPLY_SECONDS
    return caller.session in off_record_sessions() or any(
        is_off and project == here and began > since for project, is_off, began in replies.values()
    )


def paused() -> bool:
    return any(end == math.inf for _, end in pauses())


def paused_at(moment: float) -> bool:
    return any(start <= moment < end for start, end in paused_periods())


def pause() -> None:
    if not paused():
        Pause.objects.create()
    _announce()


def resume() -> None:
    if paused():
        # Whatever was written during it is passed over now, whatever times the clock gave it.
        paused_periods()
        events.publish("pause")
        Pause.objects.filter(ended=None).update(ended=timezone.now())
        _announce()


def _announce() -> None:
    events.publish("privacy")
    events.publish("pause")


def paused_periods() -> list[tuple[float, float]]:
    """The times that are off the record, by the clock as it is now."""
    now, known = time.time(), pauses()
    if any(end == math.inf and start > now for start, end in known):
        # The clock went back, by how much nobody knows. What came before the pause was read as it began.
        Pause.objects.filter(ended=None).update(started=timezone.now() - timedelta(days=1))
        events.publish("privacy")
        known = pauses()
    # If it went back since a pause ended, that pause's times are coming round again, on the record.
    return [(start, end) for start, end in known if end == math.inf or end <= time.time()]


@events.cached_until("privacy")
def pauses() -> list[tuple[float, float]]:
    """Start and end of each, oldest first, in seconds since the epoch."""
    periods = Pause.objects.order_by("pk").values_list("started", "ended")
    return [(start.timestamp(), end.timestamp() if end else math.inf) for start, end in periods]


def take_off_record(session: str) -> None:
    if session not in off_record_sessions():
        OffRecordSession.objects.get_or_create(session=session)
        events.publish("privacy")


@events.cached_until("privacy")
def off_record_sessions() -> set[str]:
    return set(OffRecordSession.objects.values_list("session", flat=True))
