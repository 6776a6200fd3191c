"""Jotting: a note is one row, written at once and decided later."""

from collections.abc import Sequence
from datetime import timedelta

from django.utils import timezone

from core import events
from core.errors import NaseemError
from memory import privacy
from memory.caller import Caller
from memory.models import Note, Project, Scope
from memory.store.operations import clean

# For an agent without hooks, this long with no new note stands in for the end of its reply.
QUIET_TIME = timedelta(seconds=4)
# An agent with hooks says when its reply ends; this only guards against a Stop that never comes.
LONGEST_REPLY = timedelta(minutes=30)


def jot(
    texts: Sequence[str], caller: Caller, *, scope: str = "", replaces: str = "", reply_of: str = ""
) -> list[Note]:
    """`reply_of` names the conversation whose running reply the notes wait for."""
    notes = [new_note(text, caller, scope) for text in texts]
    for note in notes:
        note.replaces = replaces
        if reply_of:
            note.session, note.due_at = reply_of, timezone.now() + LONGEST_REPLY
        elif not caller.is_person:
            note.due_at = timezone.now() + QUIET_TIME
    Note.objects.bulk_create(notes)
    events.publish("notes")
    return notes


def new_note(text: str, caller: Caller, scope: str = "") -> Note:
    privacy.require_on_record(caller)
    if scope and scope not in Scope.values:
        raise NaseemError(f"The scope must be one of {', '.join(Scope.values)}.")
    text = clean(text)
    return Note(
        text=text,
        quote=text if caller.is_person else "",
        project=caller.project,
        cwd=caller.cwd,
        session=caller.session,
        from_person=caller.is_person,
        asked_scope=scope,
    )


def release_notes(session: str, project: Project | None) -> None:
    """The reply has ended: its notes are due, and so are those jotted here with no session."""
    waiting = Note.objects.filter(outcome=Note.Outcome.WAITING)
    (waiting.filter(session=session) | waiting.filter(session="", from_person=False, project=project)).update(
        due_at=timezone.now(), session=session
    )
    events.publish("notes")
