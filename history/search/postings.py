"""Reads from the index which messages hold a term, within a budget of work."""

import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from history.search.catalogue import Numbers, Scores
from history.search.query import Term, stems

# Matches read for one query. The rarest terms go first: the commonest cost most and say least.
BUDGET = 10_000
ALWAYS_READ, MOST_READ = 3, 12
SAMPLE = 200
# Above this many matches, counting a word's repeats costs more than it tells.
COUNTED = 3000
# A term that more messages hold than this, and than one in a hundred, is common.
RARE = 400


class Postings(NamedTuple):
    term: Term
    numbers: Numbers
    counts: Scores


def read_postings(
    db: sqlite3.Connection, tables: Sequence[str], terms: list[Term], size: int
) -> Iterator[Postings]:
    """Only messages numbered below `size` count, since the index may grow meanwhile."""
    estimates = {term: sum(_estimate(db, table, term, size) for table in tables) for term in terms}
    for term in terms:
        # A word found nowhere may be short for one: "auth".
        if not estimates[term] and term.weight == 1 and len(term.words[0]) > 2 and term.words[-1].isalpha():
            begun = replace(term, prefix=True)
            estimates[begun] = sum(_estimate(db, table, begun, size) for table in tables)
    spent = 0
    for place, term in enumerate(
        sorted(filter(estimates.get, estimates), key=estimates.__getitem__)[:MOST_READ]
    ):
        if place >= ALWAYS_READ and spent + estimates[term] > BUDGET:
            return
        found = np.concatenate([_occurrences(db, table, term, estimates[term]) for table in tables])
        numbers, counts = np.unique(found[found < size], return_counts=True)
        spent += len(numbers)
        yield Postings(term, numbers, counts.astype(np.float32))


def holding_all(db: sqlite3.Connection, tables: Sequence[str], terms: list[Term], size: int) -> Numbers:
    match = " AND ".join(term.match for term in terms)
    found = np.concatenate([_matches(db, table, match) for table in tables])
    return found[found < size]


def holding_if_rare(db: sqlite3.Connection, table: str, term: Term, size: int) -> Numbers | None:
    """The messages that hold the term, or None if it is common. Either answer is quick."""
    most = max(RARE, size // 100)
    found = _numbers(
        db.execute(
            f"SELECT group_concat(rowid) FROM (SELECT rowid FROM {table} WHERE {table} MATCH ? LIMIT ?)",
            [term.match, most],
        )
    )
    return found[found < size] if len(found) < most else None


def _estimate(db: sqlite3.Connection, table: str, term: Term, size: int) -> int:
    """Exact for a rare term; for another, judged by how soon its first matches come."""
    count, last = db.execute(
        f"SELECT count(*), max(rowid) FROM (SELECT rowid FROM {table} WHERE {table} MATCH ? LIMIT ?)",
        [term.match, SAMPLE],
    ).fetchone()
    return int(count if count < SAMPLE else count * size // last)


def _occurrences(db: sqlite3.Connection, table: str, term: Term, estimate: int) -> Numbers:
    if (
        estimate < COUNTED
        and not (term.prefix or term.forms)
        and len(stem := stems(" ".join(term.words))) == 1
    ):
        return _numbers(db.execute(f"SELECT group_concat(doc) FROM {table}_words WHERE term = ?", stem))
    return _matches(db, table, term.match)


def _matches(db: sqlite3.Connection, table: str, match: str) -> Numbers:
    return _numbers(db.execute(f"SELECT group_concat(rowid) FROM {table} WHERE {table} MATCH ?", [match]))


def _numbers(joined: sqlite3.Cursor) -> Numbers:
    """One string parsed by numpy is several times faster than a row for each number."""
    return np.fromstring(joined.fetchone()[0] or "", np.int32, sep=",")
