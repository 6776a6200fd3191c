"""The meaning of what was said. Vectors stay on disk; only their signs, 48 bytes each, are in memory."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core import meaning
from history import store
from history.database import Database, record
from history.search.catalogue import Mask, Numbers, Scores

# No component of a unit vector from this model comes near 0.4, so this scale fills a byte.
SCALE = 320
SHARED = 0.6
STEP = 32
_WAITING = "FROM messages WHERE id > ? AND kind IN ('prompt', 'feedback', 'reply', 'commit')"

vectors = Database(
    "history-meaning.sqlite3",
    """CREATE TABLE vectors (number INTEGER PRIMARY KEY, vector BLOB NOT NULL);
       CREATE TABLE edition AS SELECT random() AS id;""",
)


def _embedded() -> int:
    with vectors.reading() as db:
        return int(db.execute("SELECT coalesce(max(number), 0) FROM vectors").fetchone()[0])


def embed_step() -> bool:
    """Embed the next few messages. Returns whether there were any."""
    with record.reading() as source:
        rows = source.execute(
            f"SELECT id, substr(text, 1, 2000) {_WAITING} ORDER BY id LIMIT ?", [_embedded(), STEP]
        ).fetchall()
    if not rows:
        return False
    packed = np.clip(np.rint(meaning.embed([text for _, text in rows]) * SCALE), -127, 127).astype(np.int8)
    with vectors.writing() as db:
        db.executemany(
            "INSERT OR REPLACE INTO vectors VALUES (?, ?)",
            [(number, vector.tobytes()) for (number, _), vector in zip(rows, packed, strict=True)],
        )
    return True


def remove(numbers: list[int]) -> None:
    with vectors.writing() as db:
        db.execute(
            "DELETE FROM vectors WHERE number IN (SELECT value FROM json_each(?))", [store.as_json(numbers)]
        )
        db.execute("UPDATE edition SET id = random()")
    vectors.scrub()


@dataclass(frozen=True)
class Signs:
    edition: int
    numbers: Numbers
    # A row for each 64 dimensions, a column for each message.
    bits: NDArray[np.uint64]


def _unpack(rows: list[tuple[int, bytes]]) -> tuple[Numbers, NDArray[np.int8]]:
    matrix = np.frombuffer(b"".join(vector for _, vector in rows), np.int8).reshape(-1, meaning.DIMENSIONS)
    return np.array([number for number, _ in rows], np.int32), matrix


def _bits(matrix: NDArray[np.int8] | Scores) -> NDArray[np.uint64]:
    return np.ascontiguousarray(np.packbits(matrix > 0, axis=1).view(np.uint64).T)


def _no_signs(edition: int) -> Signs:
    return Signs(edition, np.zeros(0, np.int32), np.zeros((meaning.DIMENSIONS // 64, 0), np.uint64))


_signs = _no_signs(0)


def signs() -> Signs:
    global _signs
    with vectors.reading() as db:
        (edition,) = db.execute("SELECT id FROM edition").fetchone()
        known = _signs if _signs.edition == edition else _no_signs(edition)
        last = int(known.numbers[-1]) if len(known.numbers) else 0
        cursor = db.execute("SELECT number, vector FROM vectors WHERE number > ? ORDER BY number", [last])
        numbers, bits = [known.numbers], [known.bits]
        while rows := cursor.fetchmany(1000):
            new, matrix = _unpack(rows)
            numbers.append(new)
            bits.append(_bits(matrix))
    if len(numbers) > 1:
        _signs = known = Signs(edition, np.concatenate(numbers), np.concatenate(bits, axis=1))
    return known


def nearest(known: Signs, question: Scores, allowed: Mask, count: int) -> Numbers:
    """The allowed messages whose signs differ least from the question's: a rough first cut."""
    indexed = np.searchsorted(known.numbers, len(allowed))
    places = np.flatnonzero(allowed.take(known.numbers[:indexed]))
    if len(places) > count:
        distances = np.zeros(len(places), np.int16)
        for row, asked in zip(known.bits, _bits(question[None]), strict=True):
            distances += np.bitwise_count(row.take(places) ^ asked)
        places = places[np.argpartition(distances, count)[:count]]
    return known.numbers[places]


def similarities(question: Scores, numbers: Numbers) -> tuple[Scores, Scores]:
    """For sorted numbers: plain cosines, and cosines with most of what all these messages share taken away.

    The second tells apart messages on one subject. One without a vector gets 0 and the others' mean.
    """
    with vectors.reading() as db:
        rows = db.execute(
            "SELECT number, vector FROM vectors WHERE number IN (SELECT value FROM json_each(?))",
            [store.as_json(numbers.tolist())],
        ).fetchall()
    plain, distinctive = np.zeros((2, len(numbers)), np.float32)
    if rows:
        found, packed = _unpack(rows)
        places, matrix = np.searchsorted(numbers, found), packed.astype(np.float32) / SCALE
        plain[places] = matrix @ question
        shared = SHARED * matrix.mean(axis=0)
        matrix, question = matrix - shared, question - shared
        cosines = matrix @ question / (np.linalg.norm(matrix, axis=1) * np.linalg.norm(question))
        distinctive[:] = cosines.mean()
        distinctive[places] = cosines
    return plain, distinctive
