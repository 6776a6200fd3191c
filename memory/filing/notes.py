"""Jotting: a note is one row, written at once and decided later."""

from collections.abc import Callable, Sequence
from datetime import timedelta

from django.utils import timezone

from agents.turn import Turn
from core import events
from core.errors import NaseemError
from memory import privacy
from memory.after_turn import source_of
from memory.caller import Caller
from memory.facts import visible_entries
from memory.filing.feedback import precedents
from memory.filing.merging import closest
from memory.judgement.relation import compare
from memory.judgement.statements import lasting_statements
from memory.models import Note, Project, Scope
from memory.store.operations import clean

# For an agent without hooks, this long with no new note stands in for the end of its reply.
QUIET_TIME = timedelta(seconds=4)
# An agent with hooks says when its reply ends; this only guards against a Stop that never comes.
LONGEST_REPLY = timedelta(minutes=30)
# Each says whether these words of a turn are kept by an upper room, and so are not for every agent.
claimants: list[Callable[[Turn, str], bool]] = []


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
        session=caller.session,
        from_person=caller.is_person,
        asked_scope=scope,
    )


def note_what_was_said(turn: Turn, project: Project | None, live: bool) -> None:
    if not turn.human:
        return

    def corrects_an_entry(text: str) -> bool:
        return any(
            compare(text, entry.text) == "replaces" for entry in closest(text, visible_entries(project))
        )

    for statement in lasting_statements(turn.human, precedents(), corrects_an_entry):
        if live and any(claims(turn, statement.quote) for claims in claimants):
            continue
        doubt = "" if statement.sure else "It may hold for this task only."
        Note.objects.create(
            text=clean(statement.text),
            project=project,
            from_person=True,
            asked_scope=statement.scope,
            doubt=doubt if live else "It comes from an earlier or scripted conversation.",
            **source_of(turn, statement.quote).fields(),
        )


def release_notes(session: str, project: Project | None) -> None:
    """The reply has ended: its notes are due, and so are those jotted here with no session."""
    waiting = Note.objects.filter(outcome=Note.Outcome.WAITING)
    (waiting.filter(session=session) | waiting.filter(session="", from_person=False, project=project)).update(
        due_at=timezone.now(), session=session
    )
    events.publish("notes")
