"""Decides each waiting note: filed, proposed, already known, or dropped with the reason."""

import logging
from collections.abc import Callable, Sequence

from django.db.models import Min
from django.utils import timezone

from agents.turn import Turn
from core import events
from core.errors import NaseemError, Stale, Unavailable
from core.text.excerpts import excerpt
from memory import disputes, facts, privacy
from memory.caller import Caller
from memory.filing import by_model, remarks, repeats, trust
from memory.filing.feedback import precedents
from memory.filing.merging import Merge, merge
from memory.filing.notes import new_note
from memory.filing.outcomes import RETRY_AFTER, close, is_waiting, postpone
from memory.filing.packages import package_for
from memory.filing.placing import place
from memory.judgement.precedents import Precedent
from memory.models import By, Change, EntryEdit, Note, Scope
from memory.projects import project_or_folder
from memory.proposals import USUAL_RANK, WEAK_RANK, propose
from memory.store import changes, journal, places
from memory.store.journal import Source
from memory.store.operations import Add, Keep, Replace, removing
from memory.store.purge import purged_at

log = logging.getLogger(__name__)

# Gives the recent turns of the conversation that an agent's note was jotted in.
TurnsBehind = Callable[[Note], Sequence[Turn]]


def file_due_notes(hurry: bool, turns_behind: TurnsBehind) -> float | None:
    waiting = Note.objects.filter(outcome=Note.Outcome.WAITING)
    due = waiting if hurry else waiting.filter(due_at__lte=timezone.now())
    # The person's sure words go first, so that an agent's note of the same thing is then already known.
    # Their unsure ones go last, as the agent's note answers them.
    notes = list(due.select_related("project").order_by("said_at", "pk"))
    notes.sort(key=lambda note: (note.heard in remarks.UNSURE, not note.from_person))
    decided = precedents() if notes else []
    for note in notes:
        try:
            file_note(note, turns_behind(note) if _needs_its_exchange(note) else (), decided)
        except Exception as error:
            log.exception("Note %s could not be filed", note.pk)
            postpone(note, f"Filing failed: {error}")
    next_due = waiting.aggregate(at=Min("due_at"))["at"]
    return max((next_due - timezone.now()).total_seconds(), 0.01) if next_due else None


def _needs_its_exchange(note: Note) -> bool:
    return not note.from_person or note.heard == Note.Heard.POINTER or (bool(note.heard) and by_model.is_on())


def remember(text: str, caller: Caller, scope: str, turns_behind: TurnsBehind) -> Note:
    note = new_note(text, caller, scope)
    if scope == Scope.PROJECT and note.project is None:
        raise NaseemError("This folder is in no project. Run it inside one, or choose another scope.")
    note.insisted = True
    return _file_now(note, () if note.from_person else turns_behind(note))


def keep_dropped(note: Note) -> Note:
    note.insisted = note.from_person = note.rescued = True
    note.doubt, note.heard, note.outcome, note.said_at = "", "", Note.Outcome.WAITING, timezone.now()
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
    if note.heard in remarks.UNSURE and remarks.was_answered(note):
        return remarks.discard(note)
    ruling = by_model.consult(note, turns)
    if note.heard in remarks.UNSURE and ruling is None and not remarks.is_worth_filing(note, turns):
        return None
    placing = place(note, ruling.verdict if ruling else None, decided, trust.was_invited(note, turns))
    if not placing.scope:
        with journal.lock:
            return close(note, Note.Outcome.DROPPED, placing.reason) if is_waiting(note) else None
    note.doubt = note.doubt or placing.reason
    if placing.scope == Scope.PROJECT:
        note.project = note.project or project_or_folder(note.cwd)
    backed = note.from_person or _find_backing(note, turns)
    with journal.lock:
        if not is_waiting(note):
            return None
        try:
            return _file(note, _plan(note, placing.scope, ruling), backed, turns)
        except (Unavailable, Stale) as error:
            return postpone(note, str(error))
        except NaseemError as error:
            return postpone(note, str(error)) if note.insisted else close(note, "dropped", str(error))


def _plan(note: Note, scope: str, ruling: by_model.Ruling | None) -> Merge:
    package = package_for(note.text, note.cwd, note.project)
    plan = merge(note.text, scope, note.project, note.replaces, package)
    return ruling.amend(plan, note, package) if ruling else plan


def _find_backing(note: Note, turns: Sequence[Turn]) -> bool:
    if found := trust.backing_words(note.text, turns):
        turn, note.quote = found
        note.agent, note.session, note.message = turn.agent, turn.session, turn.id
    return found is not None


def _file(note: Note, plan: Merge, backed: bool, turns: Sequence[Turn]) -> None:
    note.scope = plan.scope
    is_addition = not (plan.replaced or plan.rival or note.insisted)
    if (is_addition and repeats.join_its_first_telling(note)) or not plan.operations:
        return None if note.outcome != Note.Outcome.WAITING else close(note, Note.Outcome.KNOWN)
    if reason := _overtaken(note, plan, backed):
        return close(note, Note.Outcome.DROPPED, reason)
    if doubt := note.doubt or ("" if backed else _needs_backing(note, plan, turns)):
        is_a_correction = plan.replaced and doubt != trust.FROM_A_TOOL and trust.was_invited(note, turns)
        return _dispute(note, plan) if is_a_correction else _propose(note, plan, doubt)
    outcome = Note.Outcome.REPLACED if plan.replaced else Note.Outcome.ADDED

    def link(change: Change) -> None:
        note.change = change
        close(note, outcome)

    by = (By.YOU if note.from_person else By.ASSISTANT) if note.insisted else By.FILER
    change = changes.apply(plan.operations, by=by, source=Source.of(note), then=link)
    if change is None:
        return close(note, Note.Outcome.KNOWN)
    repeats.gather_earlier_tellings(note)
    if plan.rival:
        summary = f"Remove “{excerpt(plan.rival.text)}”, now that “{excerpt(note.text)}” is filed"
        # With the newer entry gone, nothing speaks against the older one.
        newer = [Keep(edit.key, edit.after) for edit in change.entry_edits.exclude(after="")]
        disputes.raise_dispute(plan.rival, note, summary, [removing(plan.rival), *newer])
    return None


def _overtaken(note: Note, plan: Merge, backed: bool) -> str:
    """Transcripts are read in any order, and agents repeat themselves; neither may turn the clock back."""
    if note.insisted and backed:
        return ""
    # A time that is still to come says that the clock has gone back since, and not that it was later.
    now = timezone.now()
    if any(note.said_at < change.said_at <= now for change in facts.origins(plan.replaced).values()):
        return "A later statement says otherwise."
    for operation in plan.operations:
        if isinstance(operation, Add | Replace):
            text = operation.text if isinstance(operation, Add) else operation.new
            removals = EntryEdit.objects.filter(key__in=places.layers_of(operation.key), before=text)
            removals = removals.exclude(change__by__in=(By.FILER, By.GIT))
            removed_at = (
                purged_at(text, operation.key)
                or removals.order_by("pk").values_list("change__at", flat=True).last()
            )
            if removed_at and (note.said_at < removed_at <= now or not backed):
                return "You removed this earlier."
    return ""


def _needs_backing(note: Note, plan: Merge, turns: Sequence[Turn]) -> str:
    if trust.repeats_an_instruction(note.text, turns):
        return trust.FROM_A_TOOL
    if plan.scope != Scope.PROJECT:
        return "An agent noted it, and it would hold everywhere, but you did not say it."
    written_by = facts.origins(plan.replaced)
    for entry in plan.replaced:
        change = written_by.get(entry.id)
        if change is None or change.quote or change.by not in (By.FILER, By.ASSISTANT):
            return "An agent noted it, and it would replace something that you said."
    return ""


def _dispute(note: Note, plan: Merge) -> None:
    """The person's words led to this note, so the older entry is no longer served alone."""
    summary = f"Keep “{excerpt(note.text, 400)}” in place of “{excerpt(plan.replaced[0].text)}”"
    note.proposal = disputes.raise_dispute(plan.replaced[0], note, summary, plan.operations)
    close(note, Note.Outcome.PROPOSED, "It may correct an entry.")


def _propose(note: Note, plan: Merge, reason: str) -> None:
    where = places.label(plan.operations[0].key)
    instead = f" in place of “{excerpt(plan.replaced[0].text)}”" if plan.replaced else ""
    summary = f"Keep “{excerpt(note.text, 400)}” in {where}{instead}"
    # What the person jotted or asked for waits for them; what Naseem or an agent thought of does not.
    is_wanted = note.heard == Note.Heard.POINTER or (note.from_person and not note.heard) or plan.replaced
    rank = USUAL_RANK if is_wanted else WEAK_RANK
    note.proposal = propose(
        "filing", summary, plan.operations, reason=reason, source=Source.of(note), rank=rank
    )
    close(note, Note.Outcome.PROPOSED, reason)
    repeats.gather_earlier_tellings(note)
