"""Closing a note, with what became of it."""

from datetime import timedelta

from django.utils import timezone

from core import events
from memory.models import Note

RETRY_AFTER = timedelta(seconds=30)


def is_waiting(note: Note) -> bool:
    """False once it was purged, corrected by its agent or filed by another thread."""
    return Note.objects.filter(pk=note.pk, outcome=Note.Outcome.WAITING).exists()


def close(note: Note, outcome: str, reason: str = "") -> None:
    note.outcome, note.reason = outcome, reason
    if outcome == Note.Outcome.DROPPED:
        note.scope = ""
    note.save()
    if note.change is None or outcome == Note.Outcome.KNOWN:
        events.publish("notes")


def postpone(note: Note, reason: str) -> None:
    is_news = reason != note.reason
    note.outcome, note.reason, note.due_at = Note.Outcome.WAITING, reason, timezone.now() + RETRY_AFTER
    Note.objects.filter(pk=note.pk).update(reason=reason, due_at=note.due_at)
    if is_news:
        events.publish("notes")


def outcome_in_words(note: Note) -> str:
    if note.change and note.outcome != Note.Outcome.KNOWN:
        return f"{note.change.summary}. Undo: naseem undo {note.change.pk}"
    return {
        Note.Outcome.KNOWN: "Already known.",
        Note.Outcome.PROPOSED: f"Waiting for approval in the Inbox. {note.reason}",
        Note.Outcome.DROPPED: f"Not kept. {note.reason}",
    }.get(Note.Outcome(note.outcome), f"Noted, and will be tried again. {note.reason}")
