"""Going off the record: everywhere for a while, or for one conversation."""

import time

from django.utils import timezone

from core import events
from memory.models import OffRecordSession, Pause


def paused() -> bool:
    return paused_at(time.time())


def paused_at(moment: float) -> bool:
    return any(start <= moment < end for start, end in paused_periods())


def pause() -> None:
    if not paused():
        Pause.objects.create()
    events.publish("privacy")


def resume() -> None:
    Pause.objects.filter(ended=None).update(ended=timezone.now())
    events.publish("privacy")


@events.cached_until("privacy")
def paused_periods() -> list[tuple[float, float]]:
    """Start and end of each pause, in seconds since the epoch."""
    return [
        (period.started.timestamp(), period.ended.timestamp() if period.ended else float("inf"))
        for period in Pause.objects.all()
    ]


def take_off_record(session: str) -> None:
    if session not in off_record_sessions():
        OffRecordSession.objects.get_or_create(session=session)
        events.publish("privacy")


@events.cached_until("privacy")
def off_record_sessions() -> set[str]:
    return set(OffRecordSession.objects.values_list("session", flat=True))
