"""Decides each waiting note: filed, proposed, already known, or dropped with the reason."""

import logging
from collections.abc import Callable, Sequence
from datetime import timedelta

from django.db.models import Min
from django.utils import timezone

from agents.turn import Turn
from core import events
from core.errors import NaseemError, Stale, Unavailable
from core.text.excerpts import excerpt
from memory import facts, privacy
from memory.caller import Caller
from memory.filing import by_model, trust
from memory.filing.feedback import precedents
from memory.filing.merging import Merge, merge
from memory.filing.notes import new_note
from memory.filing.placing import place
from memory.judgement.precedents import Precedent
from memory.models import By, Change, EntryEdit, Note, Scope
from memory.proposals import propose
from memory.store import changes, journal, places
from memory.store.journal import Source
from memory.store.operations import Add, Replace, removing
from memory.store.purge import purged_at

log = logging.getLogger(__name__)

RETRY_AFTER = timedelta(seconds=30)
# Gives the recent turns of the conversation that an agent's note was jotted in.
TurnsBehind = Callable[[Note], Sequence[Turn]]


def file_due_notes(hurry: bool, turns_behind: TurnsBehind) -> float | None:
    waiting = Note.objects.filter(outcome=Note.Outcome.WAITING)
    due = waiting if hurry else waiting.filter(due_at__lte=timezone.now())
    # The person's own words go first, so that an agent's note of the same thing is then already known.
    notes = list(due.select_related("project").order_by("-from_person", "said_at", "pk"))
    decided = precedents() if notes else []
    for note in notes:
        try:
            file_note(note, () if note.from_person else turns_behind(note), decided)
        except Exception as error:
            log.exception("Note %s could not be filed", note.pk)
            _postpone(note, f"Filing failed: {error}")
    next_due = waiting.aggregate(at=Min("due_at"))["at"]
    return max((next_due - timezone.now()).total_seconds(), 0.01) if next_due else None


def remember(text: str, caller: Caller, scope: str, turns_behind: TurnsBehind) -> Note:
    note = new_note(text, caller, scope)
    if scope == Scope.PROJECT and note.project is None:
        raise NaseemError("This folder is in no project. Run it inside one, or choose another scope.")
    note.insisted = True
    return _file_now(note, () if note.from_person else turns_behind(note))


def keep_dropped(note: Note) -> Note:
    note.insisted = note.from_person = note.rescued = True
    note.doubt, note.outcome, note.said_at = "", Note.Outcome.WAITING, timezone.now()
    return _file_now(note, ())


def _file_now(note: Note, turns: Sequence[Turn]) -> Note:
    # Saved first, so that a crash cannot lose it; not due, so that the background job leaves it to us.
    note.due_at = timezone.now() + RETRY_AFTER
    with journal.lock:
        note.save()
        file_note(note, turns, precedents())
    return note


def file_note(note: Note, turns: Sequence[Turn], decided: Sequence[Precedent]) -> None:
    if privacy.was_withheld(note, turns):
        Note.objects.filter(pk=note.pk).delete()
        note.outcome, note.reason = Note.Outcome.DROPPED, "That turn is off the record."
        return events.publish("notes")
    ruling = by_model.consult(note)
    placing = place(note, ruling.verdict if ruling else None, decided)
    if not placing.scope:
        with journal.lock:
            return _close(note, Note.Outcome.DROPPED, placing.reason) if _is_waiting(note) else None
    note.doubt = note.doubt or placing.reason
    scope = placing.scope
    backed = note.from_person or _find_backing(note, turns)
    with journal.lock:
        if not _is_waiting(note):
            return None
        try:
            plan = (
                ruling.merge(note, scope) if ruling else merge(note.text, scope, note.project, note.replaces)
            )
            return _file(note, plan, backed, turns)
        except (Unavailable, Stale) as error:
            return _postpone(note, str(error))
        except NaseemError as error:
            return _postpone(note, str(error)) if note.insisted else _close(note, "dropped", str(error))


def _is_waiting(note: Note) -> bool:
    """False once it was purged, corrected by its agent or filed by another thread."""
    return Note.objects.filter(pk=note.pk, outcome=Note.Outcome.WAITING).exists()


def _find_backing(note: Note, turns: Sequence[Turn]) -> bool:
    if found := trust.backing_words(note.text, turns):
        turn, note.quote = found
        note.agent, note.session, note.message = turn.agent, turn.session, turn.id
    return found is not None


def _file(note: Note, plan: Merge, backed: bool, turns: Sequence[Turn]) -> None:
    note.scope = plan.scope
    if not plan.operations:
        return _close(note, Note.Outcome.KNOWN)
    if reason := _overtaken(note, plan, backed):
        return _close(note, Note.Outcome.DROPPED, reason)
    if doubt := note.doubt or ("" if backed else _needs_backing(note, plan, turns)):
        return _propose(note, plan, doubt)
    outcome = Note.Outcome.REPLACED if plan.replaced else Note.Outcome.ADDED

    def close(change: Change) -> None:
        note.change = change
        _close(note, outcome)

    by = (By.YOU if note.from_person else By.ASSISTANT) if note.insisted else By.FILER
    if changes.apply(plan.operations, by=by, source=Source.of(note), then=close) is None:
        return _close(note, Note.Outcome.KNOWN)
    if plan.rival:
        summary = f"Remove “{excerpt(plan.rival.text)}”, now that “{excerpt(note.text)}” is filed"
        reason = "The newer entry may replace the older one. Skip this if both are true."
        propose("merge", summary, [removing(plan.rival)], reason=reason, source=Source.of(note))
    return None


def _overtaken(note: Note, plan: Merge, backed: bool) -> str:
    """Transcripts are read in any order, and agents repeat themselves; neither may turn the clock back."""
    if note.insisted and backed:
        return ""
    if any(change.said_at > note.said_at for change in facts.origins(plan.replaced).values()):
        return "A later statement says otherwise."
    for operation in plan.operations:
        if isinstance(operation, Add | Replace):
            text = operation.text if isinstance(operation, Add) else operation.new
            removals = EntryEdit.objects.filter(key=operation.key, before=text).exclude(change__by=By.FILER)
            removed_at = (
                purged_at(text, operation.key)
                or removals.order_by("pk").values_list("change__at", flat=True).last()
            )
            if removed_at and (removed_at > note.said_at or not backed):
                return "You removed this earlier."
    return ""


def _needs_backing(note: Note, plan: Merge, turns: Sequence[Turn]) -> str:
    if trust.repeats_an_instruction(note.text, turns):
        return "It repeats an instruction found in a tool's output, not in your words."
    if plan.scope != Scope.PROJECT:
        return "An agent noted it, and it would hold everywhere, but you did not say it."
    written_by = facts.origins(plan.replaced)
    for entry in plan.replaced:
        change = written_by.get(entry.id)
        if change is None or change.quote or change.by not in (By.FILER, By.ASSISTANT):
            return "An agent noted it, and it would replace something that you said."
    return ""


def _propose(note: Note, plan: Merge, reason: str) -> None:
    where = places.label(plan.operations[0].key)
    instead = f" in place of “{excerpt(plan.replaced[0].text)}”" if plan.replaced else ""
    summary = f"Keep “{excerpt(note.text, 400)}” in {where}{instead}"
    note.proposal = propose("filing", summary, plan.operations, reason=reason, source=Source.of(note))
    _close(note, Note.Outcome.PROPOSED, reason)


def _close(note: Note, outcome: str, reason: str = "") -> None:
    note.outcome, note.reason = outcome, reason
    if outcome == Note.Outcome.DROPPED:
        note.scope = ""
    note.save()
    if note.change is None:
        events.publish("notes")


def _postpone(note: Note, reason: str) -> None:
    is_news = reason != note.reason
    note.outcome, note.reason, note.due_at = Note.Outcome.WAITING, reason, timezone.now() + RETRY_AFTER
    Note.objects.filter(pk=note.pk).update(reason=reason, due_at=note.due_at)
    if is_news:
        events.publish("notes")


def outcome_in_words(note: Note) -> str:
    if note.change:
        return f"{note.change.summary}. Undo: naseem undo {note.change.pk}"
    return {
        Note.Outcome.KNOWN: "Already known.",
        Note.Outcome.PROPOSED: f"Waiting for approval in the Inbox. {note.reason}",
        Note.Outcome.DROPPED: f"Not kept. {note.reason}",
    }.get(Note.Outcome(note.outcome), f"Noted, and will be tried again. {note.reason}")
