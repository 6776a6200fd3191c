"""The person's decisions so far, read from the journal, so that a purge takes them along."""

from django.db.models import F, Q

from memory.filing.merging import scope_at
from memory.judgement.precedents import Precedent
from memory.models import By, EntryEdit, Note, Proposal, Scope
from memory.store import places

LATEST = 100
# Overruling the filer says more than answering its question. An Undo may only mean that a value was wrong.
OVERRULED, ANSWERED, UNDONE = 12.0, 6.0, 3.0


def precedents() -> list[Precedent]:
    # A name or a town is right or wrong for its value, and teaches nothing about the next one.
    notes = Note.objects.exclude(scope=Scope.USER).order_by("-pk").values_list("text", "scope")
    approved = notes.filter(proposal__state=Proposal.State.APPLIED)
    undone = notes.filter(outcome=Note.Outcome.ADDED, change__undone=True, insisted=False)
    moved = dict(_moves())
    return [
        *(Precedent(text, scope, OVERRULED) for text, scope in moved.items()),
        *(
            Precedent(text, scope, weight)
            for kept, weight in (
                (notes.filter(rescued=True).exclude(change__undone=True), OVERRULED),
                (approved.exclude(proposal__change__undone=True), ANSWERED),
            )
            for text, scope in kept[:LATEST]
            if scope and text not in moved
        ),
        *(
            Precedent(text, "drop", ANSWERED)
            for text, _ in notes.filter(proposal__state=Proposal.State.SKIPPED)[:LATEST]
        ),
        *(Precedent(text, "drop", UNDONE) for text, _ in undone[:LATEST]),
    ]


def _moves() -> list[tuple[str, str]]:
    """Each moved entry with the scope of its new place, oldest first."""
    departures = EntryEdit.objects.filter(
        after="", change__by=By.YOU, change__undone=False, change__undoes=None
    )
    arrival = Q(change__entry_edits__after=F("before")) & (
        Q(change__entry_edits__key__endswith=places.MEMORY) | Q(change__entry_edits__key=places.AGENT)
    )
    rows = (
        departures.filter(arrival)
        .order_by("-pk")
        .values_list("before", "key", "change__entry_edits__key", "change__entry_edits__owner")
    )
    return [(text, scope_at(key, owner)) for text, left, key, owner in reversed(rows[:LATEST]) if key != left]
