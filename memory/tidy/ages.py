"""Which of two entries is the newer."""

from functools import cached_property
from itertools import groupby
from operator import itemgetter

from memory.models import EntryEdit
from memory.store.entries import Entry


class Ages:
    """Goes by the words, so that a move, an Undo, a checkout or a restored backup makes nothing new."""

    def __init__(self, times: dict[str, float] | None = None) -> None:
        """`times`, by text, stand in for the journal's."""
        self._given = times

    def said_at(self, entry: Entry) -> float:
        """0 for what was in the file before Naseem first read it."""
        return self._times.get(entry.text, 0.0)

    def order(self, entry: Entry) -> tuple[float, int]:
        """Among entries that came together, the lower in the file is the newer."""
        return self.said_at(entry), entry.start

    @cached_property
    def _times(self) -> dict[str, float]:
        if self._given is not None:
            return self._given
        times: dict[str, float] = {}
        edits = EntryEdit.objects.filter(change__complete=True, change__undoes=None).order_by("pk")
        rows = edits.values_list("change", "change__said_at", "change__quote", "before", "after")
        for (_, said_at, quote), group in groupby(rows, itemgetter(0, 1, 2)):
            texts = [row[3:] for row in group]
            for before, _ in texts:
                times.setdefault(before, 0.0)
            # Saying it again does make it new.
            times |= {after: said_at.timestamp() for _, after in texts if quote or after not in times}
        return times
