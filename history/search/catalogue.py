"""What ranking knows of each indexed message, as arrays by message number: 23 bytes a message."""

import sqlite3
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core.state import Latest, held
from history.search.index import KINDS

Numbers = NDArray[np.int32]
Scores = NDArray[np.float32]
Mask = NDArray[np.bool_]

_SHAPE = np.dtype(
    [("number", "<i4"), ("conversation", "<i4"), ("at", "<f4"), ("length", "<u2"), ("kind", "u1")]
)
SPOKEN = np.array([kind in ("prompt", "feedback", "reply") for kind in KINDS])


@dataclass(frozen=True)
class Catalogue:
    """Each array is indexed by message number. Number 0 stands for no message, in no conversation."""

    edition: int
    conversation: Numbers
    at: Scores
    length: NDArray[np.uint16]
    kind: NDArray[np.uint8]
    # The spoken messages on either side, in the same conversation.
    before: Numbers
    after: Numbers
    # By conversation: its latest spoken message.
    latest: Numbers

    @property
    def size(self) -> int:
        return len(self.kind)


def _empty(edition: int) -> Catalogue:
    none = np.zeros(1, np.int32)
    return Catalogue(edition, none, np.zeros(1, "f4"), np.zeros(1, "u2"), np.zeros(1, "u1"), none, none, none)


_latest: Latest[Catalogue] = held(Latest())


def current(db: sqlite3.Connection) -> Catalogue:
    """The catalogue as the index has it now. It is replaced and never changed, so threads need no lock."""
    (edition,) = db.execute("SELECT id FROM edition").fetchone()
    known = _latest.value
    if known is None or known.edition != edition:
        known = _empty(edition)
    rows = db.execute(
        "SELECT last, packed FROM shapes WHERE last >= ? ORDER BY last", [known.size]
    ).fetchall()
    if rows:
        shapes = np.frombuffer(b"".join(packed for _, packed in rows), _SHAPE)
        _latest.value = known = _extended(known, shapes, rows[-1][0] + 1)
    return known


def _extended(known: Catalogue, shapes: NDArray[np.void], size: int) -> Catalogue:
    columns = {}
    for name in ("conversation", "at", "length", "kind"):
        columns[name] = np.pad(getattr(known, name), (0, size - known.size))
        columns[name][shapes["number"]] = shapes[name]
    before, after = (np.pad(links, (0, size - known.size)) for links in (known.before, known.after))
    latest = np.pad(known.latest, (0, max(0, shapes["conversation"].max(initial=0) + 1 - len(known.latest))))

    spoken = shapes[SPOKEN[shapes["kind"]]]
    spoken = spoken[np.lexsort((spoken["number"], spoken["conversation"]))]
    numbers, conversations = spoken["number"], spoken["conversation"]
    opens = np.diff(conversations, prepend=0) != 0
    before[numbers] = np.where(opens, latest[conversations], np.roll(numbers, 1))
    after[before[numbers]] = numbers
    after[0] = 0
    np.maximum.at(latest, conversations, numbers)
    return Catalogue(known.edition, before=before, after=after, latest=latest, **columns)
