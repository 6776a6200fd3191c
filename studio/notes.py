"""studio.md: what the studio has learned, oldest first. An entry is "Kind: summary", then its detail."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, get_args

from core.errors import NaseemError
from core.text.excerpts import excerpt
from core.text.redaction import redact
from memory import facts
from memory.judgement.relation import compare
from memory.models import Change
from memory.store import changes, journal, places, reading
from memory.store.entries import Entry
from memory.store.journal import Source
from memory.store.operations import Add, Operation, removing

Kind = Literal["preference", "constraint", "learning", "mission"]
KINDS: tuple[Kind, ...] = get_args(Kind)
MOST_NOTES = 40
SUMMARY_CHARACTERS = 200
DETAIL_CHARACTERS = 400


@dataclass(frozen=True)
class Draft:
    kind: Kind
    summary: str
    detail: str = ""

    @property
    def text(self) -> str:
        return f"{self.kind.capitalize()}: {self.summary}\n{self.detail}".strip()


@dataclass(frozen=True)
class StudioNote:
    id: str
    kind: Kind
    summary: str
    detail: str
    pinned: bool
    # None for a note that was in the file before Naseem first read it.
    date: datetime | None


def all_notes() -> list[StudioNote]:
    """Pinned first, then newest first."""
    entries = reading.read(places.STUDIO).entries
    pinned, origins = facts.pinned_ids(), facts.origins(entries)
    notes = []
    for entry in reversed(entries):
        said, origin = _parse(entry), origins.get(entry.id)
        date = origin.at if origin else None
        notes.append(StudioNote(entry.id, said.kind, said.summary, said.detail, entry.id in pinned, date))
    return sorted(notes, key=lambda note: not note.pinned)


def for_planning() -> str:
    """For a planner's instructions; empty when there are no notes."""
    lines = [
        f"- {note.kind}: {excerpt(f'{note.summary} {note.detail}', SUMMARY_CHARACTERS + DETAIL_CHARACTERS)}"
        for note in all_notes()[:MOST_NOTES]
    ]
    return "\n".join(["What this studio has learned. Let it shape the plan:", *lines]) if lines else ""


def add_note(kind: Kind, summary: str, detail: str, by: str) -> Change | None:
    draft = Draft(kind, " ".join(summary.split()), " ".join(detail.split()))
    if kind not in KINDS or not draft.summary:
        raise NaseemError(f"A studio note needs a summary and a kind: {', '.join(KINDS)}.")
    if len(draft.summary) > SUMMARY_CHARACTERS or len(draft.detail) > DETAIL_CHARACTERS:
        raise NaseemError(
            f"A summary has at most {SUMMARY_CHARACTERS} characters, and a detail {DETAIL_CHARACTERS}."
        )
    return keep([draft], by=by)


def keep(drafts: Sequence[Draft], *, by: str, source: Source | None = None) -> Change | None:
    """Adds the drafts that are new.

    Notes that make room go in the same change, so one Undo brings them back.
    """
    with journal.lock:
        entries = reading.read_strictly(places.STUDIO).entries
        pinned = facts.pinned_ids()
        new = unknown(drafts)
        loose = [entry for entry in entries if entry.id not in pinned]
        room = MOST_NOTES - (len(entries) - len(loose))
        if new and room <= 0:
            raise NaseemError(f"All {MOST_NOTES} studio notes are pinned. Unpin one to make room.")
        if not (new := new[:room]):
            return None
        outdated = [e for e in loose if any(compare(d.summary, _parse(e).summary) == "replaces" for d in new)]
        staying = [entry for entry in loose if entry not in outdated]
        pruned = staying[: max(len(staying) + len(new) - room, 0)]
        operations: list[Operation] = [Add(places.STUDIO, draft.text) for draft in new]
        operations += map(removing, outdated + pruned)
        summary = "Kept in studio memory: " + ", ".join(f"“{excerpt(draft.summary)}”" for draft in new)
        if gone := outdated + pruned:
            summary += f", in place of “{excerpt(_parse(gone[0]).summary, 60)}”" + " and more" * (
                len(gone) > 1
            )
        return changes.apply(operations, by=by, summary=summary, source=source)


def unknown(drafts: Sequence[Draft]) -> list[Draft]:
    known = [_parse(entry) for entry in reading.read(places.STUDIO).entries]
    new: list[Draft] = []
    for draft in drafts:
        if not any(compare(draft.summary, other.summary) == "same" for other in known + new):
            new.append(draft)
    return new


def _parse(entry: Entry) -> Draft:
    """A note typed by hand takes its kind from its label or its heading, and is otherwise a learning."""
    label, text = entry.labelled or ("", "")
    kind = _kind_in(label)
    summary, _, detail = redact(text if kind else entry.text).partition("\n")
    return Draft(kind or _kind_in(entry.section) or "learning", summary, detail)


def _kind_in(label: str) -> Kind | None:
    return next((kind for kind in KINDS if label.casefold().startswith(kind)), None)
