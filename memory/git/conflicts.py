"""A merge conflict in a Markdown file, settled in the Inbox an entry at a time."""

import hashlib

from core.errors import NaseemError
from core.text.excerpts import excerpt
from memory import proposals
from memory.models import By, Proposal, Snapshot
from memory.store import changes, journal, layers, places, reading
from memory.store.document import Document
from memory.store.entries import Entry
from memory.store.operations import Write
from memory.store.routing import Reach

KIND = "git conflict"


def offer_choices(hurry: bool = False) -> None:
    """Keeps the Inbox in step with the conflicts that are in the files now."""
    with journal.lock:
        offers = [offer for document in reading.conflicted() for offer in _follow(document)]
        proposals.renew(proposals.pending().filter(kind=KIND), offers)


def on_settled(_proposal: Proposal) -> None:
    offer_choices()


def _follow(document: Document) -> list[proposals.Offer]:
    """The choices that are still open. With none left, the file is written without its markers."""
    offers = {entry: _offer(document, entry) for entry in document.disputed}
    settled = (Proposal.State.APPLIED, Proposal.State.SKIPPED)
    made = Proposal.objects.filter(
        fingerprint__in=[o.fingerprint for o in offers.values()], state__in=settled
    )
    states = dict(made.values_list("fingerprint", "state"))
    if still_open := [offer for offer in offers.values() if offer.fingerprint not in states]:
        return still_open
    _write(
        document, [e for e, offer in offers.items() if states[offer.fingerprint] == Proposal.State.APPLIED]
    )
    return []


def _offer(document: Document, entry: Entry) -> proposals.Offer:
    side = "This side" if entry in document.sides[0].entries else "The other side"
    # With the file's time, so that the same conflict is asked about anew after an Undo or another merge.
    modified = Snapshot.objects.filter(key=document.key).values_list("modified", flat=True).first()
    identity = hashlib.sha256(f"{document.key} {modified} {layers.mark(entry)}".encode()).hexdigest()
    return proposals.Offer(
        KIND,
        f"Keep “{excerpt(entry.text, 400)}” in {places.label(document.key)}",
        [],
        f"{side} of a merge conflict has it. Approve keeps it; Skip leaves it out. "
        "The file is written once all of its conflict is settled.",
        identity=identity,
    )


def _write(document: Document, kept: list[Entry]) -> None:
    ours, _ = document.sides
    arriving = [layers.mark(entry) for entry in kept if entry not in ours.entries]
    try:
        result = ours.reduced([e for e in document.disputed if e in ours.entries and e not in kept]).extended(
            arriving
        )
        write = Write(document.key, result.content, expect=journal.digest(document.content), verbatim=True)
        summary = f"Settled the merge conflict in {places.label(document.key)}; `git add` it to go on"
        changes.apply([write], by=By.YOU, summary=summary, reach=Reach.SHARED)
    except NaseemError:
        # It is still named as in conflict, and is tried again when it next changes.
        return
