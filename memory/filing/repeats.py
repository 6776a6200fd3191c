"""A point that is made again is filed or proposed once, with each quote."""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from core import events
from memory import proposals
from memory.filing.outcomes import close
from memory.judgement.points import best_wording, same_point, tellings_of
from memory.models import Change, Note, Proposal, Scope
from memory.store import places, reading

NOTES_COMPARED = 400
QUOTES_KEPT = 8
# How much each further telling raises a proposal's rank.
RANK_PER_TELLING = 0.1
LONGEST_RETYPED = 80
RESENT_WITHIN = timedelta(hours=1)


def join_its_first_telling(note: Note) -> bool:
    """Closes a note whose point was filed, waits in the Inbox, or was turned down."""
    decided = [each for each in _earlier(note) if each.change_id or each.proposal_id]
    first = next((each for each in decided if _retells(note, each)), None)
    if first is None:
        return False
    note.scope = first.scope
    proposal, change = first.proposal, first.change or (first.proposal and first.proposal.change)
    if change and _still_stands(change):
        note.change = change
        close(note, Note.Outcome.KNOWN)
    elif note.heard != Note.Heard.REMARK:
        # Said surely this time, so it is decided afresh.
        return False
    elif proposal and proposal.state == Proposal.State.PENDING:
        note.proposal = proposal
        close(note, Note.Outcome.PROPOSED, first.reason)
        _show_quotes(proposal)
    elif proposal and proposal.state == Proposal.State.STALE:
        return False
    else:
        close(note, Note.Outcome.DROPPED, "You turned this down earlier.")
    return True


def take_best_wording(note: Note) -> bool:
    """Whether a remark has been made in enough conversations. If so it takes the words that stand best."""
    tellings = [note, *_unfiled_tellings(note)]
    conversations = len({each.session for each in tellings if not _was_sent_again(each, tellings)})
    wording = best_wording([each.text for each in tellings], conversations)
    if wording is None:
        return False
    note.text = wording.text
    # It has been heard in this project alone.
    if note.project:
        note.asked_scope = Scope.PROJECT
    note.doubt = "" if wording.sure else f"You said this in {conversations} conversations."
    return True


def _was_sent_again(note: Note, tellings: list[Note]) -> bool:
    """After an error or a false start, people paste the same prompt into a new conversation."""
    copies = (each for each in tellings if each.quote == note.quote and each.pk > note.pk)
    is_long = len(note.quote) > LONGEST_RETYPED
    return is_long and any(abs(each.said_at - note.said_at) < RESENT_WITHIN for each in copies)


def gather_earlier_tellings(note: Note) -> None:
    """Once a point is filed or proposed, the remarks that made it earlier become its quotes."""
    if not note.heard and note.from_person:
        return
    earlier = [each.pk for each in _unfiled_tellings(note)]
    outcome = Note.Outcome.KNOWN if note.change else Note.Outcome.PROPOSED
    Note.objects.filter(pk__in=earlier).update(
        outcome=outcome, scope=note.scope, reason="", change=note.change, proposal=note.proposal
    )
    if earlier and note.proposal:
        _show_quotes(note.proposal)


def _earlier(note: Note) -> list[Note]:
    """What was picked out of this project's conversations, or holds everywhere. Newest first."""
    everywhere = Q(scope__in=(Scope.PRINCIPLE, Scope.GENERAL))
    notes = Note.objects.filter(Q(project=note.project) | everywhere).exclude(pk=note.pk).exclude(quote="")
    notes = notes.exclude(outcome=Note.Outcome.WAITING).exclude(scope=Scope.USER)
    return list(notes.select_related("change", "proposal").order_by("-pk")[:NOTES_COMPARED])


def _unfiled_tellings(note: Note) -> list[Note]:
    remarks = [
        e for e in _earlier(note) if e.heard == Note.Heard.REMARK and e.outcome == Note.Outcome.DROPPED
    ]
    remarks = [each for each in remarks if note.project or each.cwd == note.cwd]
    return [remarks[at] for at in tellings_of(note.text, [each.text for each in remarks])]


def _retells(note: Note, first: Note) -> bool:
    if note.heard == Note.Heard.REMARK:
        return bool(tellings_of(note.text, [first.text]))
    is_one_turn = bool(note.quote) and note.session == first.session and note.quote in first.quote
    return note.cwd == first.cwd and same_point(note.text, first.text, is_one_turn and not note.heard)


def _still_stands(change: Change) -> bool:
    edits = change.entry_edits.exclude(after="")
    return any(reading.read(layer).find(edit.after) for edit in edits for layer in places.layers_of(edit.key))


def _show_quotes(proposal: Proposal) -> None:
    tellings = list(proposal.notes.order_by("-said_at").values("quote", "session", "message"))
    proposal.details["quotes"] = tellings[:QUOTES_KEPT]
    proposal.rank = min(proposals.WEAK_RANK + RANK_PER_TELLING * (len(tellings) - 1), proposals.URGENT_RANK)
    proposal.lapses_at = proposal.lapses_at and timezone.now() + proposals.LAPSE_AFTER
    proposal.save(update_fields=["details", "rank", "lapses_at"])
    events.publish("proposals")
