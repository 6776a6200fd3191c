"""The meaning of what was said. Vectors stay on disk; only their signs, 48 bytes each, are in memory."""

import threading
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core import meaning
from core.state import Latest, held
from history.database import Database, as_json, record
from history.search import catalogue, index
from history.search.catalogue import Mask, Numbers, Scores

# No component of a unit vector from this model comes near 0.4, so this scale fills a byte.
SCALE = 320
SHARED = 0.6
STEP = 32
# Of a large import, so many of the newest messages are read at full length, and the rest only in part.
READ_IN_FULL, TOKENS_OF_THE_REST = 8000, 48
_EMBEDDED = np.array([kind in ("prompt", "feedback", "reply", "commit") for kind in index.KINDS])

vectors = Database(
    "history-meaning.sqlite3",
    """CREATE TABLE vectors (number INTEGER PRIMARY KEY, vector BLOB NOT NULL);
       CREATE TABLE edition AS SELECT random() AS id;""",
)


class Backlog:
    """The messages that have no vector yet, newest first."""

    def __init__(self) -> None:
        self._editions = (0, 0)
        self._listed_to = 0
        # Each step's messages and the tokens to read of them. The next step is the last.
        self._steps: list[tuple[list[int], int]] = []

    def embed_step(self) -> bool:
        """Embed the next few. Returns whether there were any."""
        self._list_new()
        if not self._steps:
            return False
        numbers, tokens = self._steps[-1]
        with record.reading() as source:
            rows = source.execute(
                "SELECT id, substr(text, 1, 2000) FROM messages WHERE id IN (SELECT value FROM json_each(?))",
                [as_json(numbers)],
            ).fetchall()
        if rows:
            embedded = meaning.embed([text for _, text in rows], tokens)
            _add([number for number, _ in rows], embedded, self._editions[1])
        self._steps.pop()
        return True

    def _list_new(self) -> None:
        with index.words.reading() as db:
            known = catalogue.current(db)
        done = signs()
        if self._editions != (known.edition, done.edition):
            self._editions, self._listed_to, self._steps = (known.edition, done.edition), 0, []
        if self._listed_to >= known.size:
            return
        wanted = _EMBEDDED[known.kind] & (known.conversation > 0)
        wanted[: self._listed_to] = wanted[done.numbers[done.numbers < known.size]] = False
        new = np.flatnonzero(wanted)
        new, self._listed_to = new[np.lexsort((new, known.at[new]))[::-1]], known.size
        self._steps += [
            (new[at : at + STEP].tolist(), meaning.MAX_TOKENS if at < READ_IN_FULL else TOKENS_OF_THE_REST)
            for at in reversed(range(0, len(new), STEP))
        ]


backlog = Backlog()


def _add(numbers: list[int], embedded: Scores, edition: int) -> None:
    packed = np.clip(np.rint(embedded * SCALE), -127, 127).astype(np.int8)
    with _changing, vectors.writing() as db:
        # A purge came meanwhile, and these may hold what it removed.
        if db.execute("SELECT id FROM edition").fetchone()[0] != edition:
            return
        db.executemany(
            "INSERT OR REPLACE INTO vectors VALUES (?, ?)",
            [(number, vector.tobytes()) for number, vector in zip(numbers, packed, strict=True)],
        )
        if (known := _signs.value) and known.edition == edition:
            all_numbers = np.concatenate([known.numbers, numbers], dtype=np.int32)
            _signs.value = Signs(edition, all_numbers, np.concatenate([known.bits, _bits(packed)], axis=1))


def remove(numbers: list[int]) -> None:
    with vectors.writing() as db:
        db.execute("DELETE FROM vectors WHERE number IN (SELECT value FROM json_each(?))", [as_json(numbers)])
        db.execute("UPDATE edition SET id = random()")
    vectors.scrub()


@dataclass(frozen=True)
class Signs:
    """The sign of each component of every vector: enough for a rough search, and small enough for memory."""

    edition: int
    numbers: Numbers
    # A row for each 64 dimensions, a column for each message.
    bits: NDArray[np.uint64]


def _unpack(rows: list[tuple[int, bytes]]) -> tuple[Numbers, NDArray[np.int8]]:
    matrix = np.frombuffer(b"".join(vector for _, vector in rows), np.int8).reshape(-1, meaning.DIMENSIONS)
    return np.array([number for number, _ in rows], np.int32), matrix


def _bits(matrix: NDArray[np.int8] | Scores) -> NDArray[np.uint64]:
    return np.ascontiguousarray(np.packbits(matrix > 0, axis=1).view(np.uint64).T)


_signs: Latest[Signs] = held(Latest())
_changing = threading.Lock()


def signs() -> Signs:
    """The signs of all stored vectors. They are read once for each edition, and `_add` keeps them up."""
    with vectors.reading() as db:
        (edition,) = db.execute("SELECT id FROM edition").fetchone()
        if (known := _signs.value) and known.edition == edition:
            return known
        with _changing:
            numbers, bits = [np.zeros(0, np.int32)], [np.zeros((meaning.DIMENSIONS // 64, 0), np.uint64)]
            cursor = db.execute("SELECT number, vector FROM vectors")
            while rows := cursor.fetchmany(1000):
                new, matrix = _unpack(rows)
                numbers.append(new)
                bits.append(_bits(matrix))
            _signs.value = known = Signs(edition, np.concatenate(numbers), np.concatenate(bits, axis=1))
            return known


def stored(numbers: Numbers) -> Scores:
    """A row for each number, all zero for a message that has no vector."""
    wanted, places = np.unique(numbers, return_inverse=True)
    with vectors.reading() as db:
        rows = db.execute(
            "SELECT number, vector FROM vectors WHERE number IN (SELECT value FROM json_each(?))",
            [as_json(wanted.tolist())],
        ).fetchall()
    found, packed = _unpack(rows)
    matrix = np.zeros((len(wanted), meaning.DIMENSIONS), np.float32)
    matrix[np.searchsorted(wanted, found)] = packed / np.float32(SCALE)
    return matrix[places]


def nearest(known: Signs, question: Scores, allowed: Mask, count: int) -> Numbers:
    """The allowed messages whose signs differ least from the question's: a rough first cut."""
    places = np.flatnonzero(allowed.take(known.numbers, mode="clip") & (known.numbers < len(allowed)))
    if len(places) > count:
        distances = np.zeros(len(places), np.int16)
        for row, asked in zip(known.bits, _bits(question[None]), strict=True):
            distances += np.bitwise_count(row.take(places) ^ asked)
        places = places[np.argpartition(distances, count)[:count]]
    return known.numbers[places]


def similarities(question: Scores, numbers: Numbers) -> tuple[Scores, Scores]:
    """Plain cosines, and cosines with most of what all these messages share taken away.

    The second tells apart messages on one subject. One without a vector gets 0 and the others' mean.
    """
    matrix = stored(numbers)
    plain, distinctive = matrix @ question, np.zeros(len(numbers), np.float32)
    if len(places := np.flatnonzero(matrix.any(axis=1))):
        matrix = matrix[places]
        shared = SHARED * matrix.mean(axis=0)
        matrix, question = matrix - shared, question - shared
        cosines = matrix @ question / (np.linalg.norm(matrix, axis=1) * np.linalg.norm(question))
        distinctive[:] = cosines.mean()
        distinctive[places] = cosines
    return plain, distinctive
