"""An entry that the person's newer words seem to contradict is served beside them, until they settle it."""

from collections.abc import Sequence

from core import events
from core.text.excerpts import excerpt
from memory import proposals
from memory.models import Note, Proposal
from memory.store.entries import Entry
from memory.store.journal import Source
from memory.store.operations import Operation

KIND = "correction"
WORDS_SHOWN = 200


def raise_dispute(entry: Entry, note: Note, summary: str, settling: Sequence[Operation]) -> Proposal | None:
    reason = "Agents are told both until you settle this. Skip it if the older entry is still true."
    details = {"entry": entry.id, "newer": note.text}
    rank = proposals.URGENT_RANK
    return proposals.propose(
        KIND, summary, settling, reason=reason, source=Source.of(note), details=details, rank=rank
    )


@events.cached_until("proposals", "changes")
def warnings() -> dict[str, str]:
    """By entry id, what to add to its words."""
    rows = proposals.pending().filter(kind=KIND).values_list("details", "said_at")
    return {
        details["entry"]: f" (Disputed on {at:%Y-%m-%d}: “{excerpt(details['newer'], WORDS_SHOWN)}”)"
        for details, at in rows
    }
