"""Keeps the Inbox short: a proposal that events have overtaken is withdrawn, and a weak one lapses."""

from django.db.models import Min
from django.utils import timezone

from memory import disputes, facts, proposals
from memory.filing.merging import closest
from memory.judgement.relation import compare
from memory.models import Proposal
from memory.store import journal, places, reading
from memory.store.operations import Add

# Those that nothing else renews. A tidy-up's and the first minute's are replaced by their next run.
_KINDS = ("filing", disputes.KIND)


def keep_current(_hurry: bool) -> float | None:
    # One that the person has marked is theirs to apply.
    unmarked = proposals.pending().filter(choice="")
    for proposal in unmarked.filter(lapses_at__lte=timezone.now()):
        proposals.withdraw(proposal)
    for proposal in unmarked.filter(kind__in=_KINDS):
        with journal.lock:
            if _lost_its_entry(proposal) or _is_outdated(proposal):
                proposals.withdraw(proposal)
    next_lapse = unmarked.aggregate(at=Min("lapses_at"))["at"]
    return max((next_lapse - timezone.now()).total_seconds(), 1) if next_lapse else None


def _lost_its_entry(proposal: Proposal) -> bool:
    for key, text in proposals.entries_named(proposal):
        documents = [reading.read(layer) for layer in places.layers_of(key)]
        if not any(document.problem or document.find(text) for document in documents):
            return True
    return False


def _is_outdated(proposal: Proposal) -> bool:
    """Memory says it by now, or a later statement says otherwise."""
    for addition in (each for each in proposals.operations_of(proposal) if isinstance(each, Add)):
        near = closest(addition.text, facts.visible_entries(places.project_of(addition.key)))
        written = facts.origins(near)
        for entry in near:
            is_later = entry.id in written and written[entry.id].said_at > proposal.said_at
            if compare(addition.text, entry.text, by_meaning=False) == "same" or (
                is_later and compare(entry.text, addition.text, by_meaning=False) == "replaces"
            ):
                return True
    return False
