"""What became of an entry. Its id changes with its words and place, and the journal links old to new."""

from collections.abc import Callable, Iterator, Sequence
from datetime import timedelta
from difflib import get_close_matches

from django.db.models import QuerySet

from core.errors import Stale
from core.text.excerpts import excerpt
from memory.models import EntryEdit, Pin, Withheld
from memory.store import places
from memory.store.entries import Entry

# In an editor a move between files is two saves: a cut and a paste, in either order.
CUT_AND_PASTE = timedelta(minutes=10)
# How alike a line that went and one that came in the same save must be, to be one entry.
REWORDING = 0.7
MOST_COMPARED = 50
CHARACTERS_COMPARED = 400


def pairs(edits: Sequence[EntryEdit]) -> list[tuple[EntryEdit | None, EntryEdit | None]]:
    """One change's edits, each as where an entry went from and where it came. A move joins two edits."""
    arrivals: dict[str, list[EntryEdit]] = {}
    for edit in edits:
        if not edit.before:
            arrivals.setdefault(edit.after, []).append(edit)
    found: list[tuple[EntryEdit | None, EntryEdit | None]] = []
    for edit in (each for each in edits if each.before):
        waiting = arrivals.get(edit.before)
        found.append((edit, edit if edit.after else waiting.pop(0) if waiting else None))
    return [*found, *((None, edit) for rest in arrivals.values() for edit in rest)]


def follow(entry_id: str, lookup: Callable[[str], Entry | None], since: int = 0) -> Entry | None:
    """The entry as it is now; None when it is gone. `since` is an edit at which it still had this id."""
    passed = set()
    while (entry := lookup(entry_id)) is None:
        departure = last_departure(entry_id, since)
        if departure is None or departure.pk in passed or not (arrival := _successor(departure)):
            return None
        passed.add(departure.pk)
        entry_id, since = arrival.after_id, arrival.pk
    return entry


def last_departure(entry_id: str, since: int = 0) -> EntryEdit | None:
    left = EntryEdit.objects.filter(before_id=entry_id, pk__gte=since, change__complete=True)
    return left.exclude(before="").select_related("change").order_by("pk").last()


def changed(words: str, now: Entry | None) -> Stale:
    """Tells the person what became of the entry that they saw."""
    if now is None:
        fate = "it has been removed"
    elif now.text != words:
        fate = f"it now reads “{excerpt(now.text)}”"
    else:
        heading = f"under “{excerpt(now.section, 40)}” " * bool(now.section)
        fate = f"it is now {heading}in {places.label(now.key)}"
    return Stale(f"“{excerpt(words)}” has changed since: {fate}.")


def carry_marks(edits: Sequence[EntryEdit]) -> None:
    """A pin or Keep private follows its entry. The edits are saved, and may be those of several changes."""
    for marks in (Pin.objects, Withheld.objects):
        marked = set(marks.values_list("entry_id", flat=True))
        for edit in _departures(edits) if marked else ():
            if edit.before_id in marked and (arrival := _successor(edit)):
                # Another branch may bring the old words back unannounced, and a copy may be staying.
                if marks.model is Pin and not edit.change.outside and edit.before_copies == 1:
                    marks.filter(entry_id=edit.before_id).delete()
                marks.get_or_create(entry_id=arrival.after_id)
                marked.add(arrival.after_id)


def _departures(edits: Sequence[EntryEdit]) -> Iterator[EntryEdit]:
    """The edits in which an entry left its place, and any recent cuts that these may be the pastes of."""
    if edits and edits[0].change.outside:
        pasted = {edit.after for edit in edits if not edit.before}
        yield from (cut for cut in _by_hand_around(edits[0]).filter(after="") if cut.before in pasted)
    yield from (edit for edit in edits if edit.before)


def _successor(departure: EntryEdit) -> EntryEdit | None:
    """The edit in which a departed entry arrived again: reworded, moved, or pasted in an editor."""
    if departure.after:
        return departure
    together = pairs(list(EntryEdit.objects.filter(change=departure.change_id).order_by("pk")))
    moved = next((came for went, came in together if went == departure), None)
    if moved or not departure.change.outside:
        return moved
    pasted = _by_hand_around(departure).filter(before="", after=departure.before)
    pasted = pasted.exclude(change=departure.change_id).exclude(after_id=departure.before_id)
    return pasted.order_by("pk").last() or _likest(
        departure, [came for went, came in together if came and not went]
    )


def _likest(departure: EntryEdit, arrivals: list[EntryEdit]) -> EntryEdit | None:
    by_text = {each.after[:CHARACTERS_COMPARED]: each for each in reversed(arrivals[:MOST_COMPARED])}
    likest = get_close_matches(departure.before[:CHARACTERS_COMPARED], by_text, n=1, cutoff=REWORDING)
    return by_text[likest[0]] if likest else None


def _by_hand_around(edit: EntryEdit) -> QuerySet[EntryEdit]:
    at = edit.change.at
    return EntryEdit.objects.filter(
        change__outside=True, change__at__range=(at - CUT_AND_PASTE, at + CUT_AND_PASTE)
    )
