"""Picks the few pairs of entries that are worth comparing, in linear time.

Two entries can only be about one thing if what they share singles them out. Words that fifty entries
share, such as "listens on port", are the pattern of a list, and no reason to compare its members.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, combinations, pairwise, product

from core.text.words import terms

# More entries than this with the same words make a list.
FEW = 4
LEADING_TERMS = 16
PARTNERS = 2
SHORTEST = 8
_GIVES_UP = set(terms("now not ripped rid ditched dropped removed longer instead"))


class Pool:
    """Texts, known by their position."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.terms = [list(dict.fromkeys(terms(text))) for text in texts]
        self.holders: dict[int, list[int]] = defaultdict(list)
        for position, found in enumerate(self.terms):
            for mark in _marks(found[:LEADING_TERMS]):
                self.holders[mark].append(position)


def pairs_within(pool: Pool) -> Iterator[tuple[int, int]]:
    few = (holders for holders in pool.holders.values() if 1 < len(holders) <= FEW)
    return _closest({pair for holders in few for pair in combinations(holders, 2)}, pool, pool)


def pairs_between(one: Pool, other: Pool) -> Iterator[tuple[int, int]]:
    both = ((holders, other.holders.get(mark, ())) for mark, holders in one.holders.items())
    few = (sides for sides in both if len(sides[0]) + len(sides[1]) <= FEW)
    return _closest({pair for sides in few for pair in product(*sides)}, one, other)


def _marks(found: list[str]) -> set[int]:
    """Each word, each two neighbours, each opening, and all but the numbers. Sums ignore word order."""
    hashes = [hash(term) for term in found]
    frame = sum(mark for mark, term in zip(hashes, found, strict=True) if not term[0].isdigit())
    return {*hashes, *map(sum, pairwise(hashes)), *accumulate(hashes), frame}


def _closest(pairs: set[tuple[int, int]], one: Pool, other: Pool) -> Iterator[tuple[int, int]]:
    partners: dict[int, list[tuple[float, int]]] = defaultdict(list)
    for first, second in pairs:
        if score := _likeness(one.terms[first], other.terms[second]):
            partners[first].append((score, second))
    for first in sorted(partners):
        yield from ((first, second) for _, second in sorted(partners[first], reverse=True)[:PARTNERS])


def _likeness(one: list[str], other: list[str]) -> float:
    shared = set(one).intersection(other)
    fewer, more = sorted((len(one), len(other)))
    # A short one may share nothing with its fact but the value that it gives up.
    if shared and fewer <= SHORTEST and _GIVES_UP.intersection(one + other):
        return 1 / more
    if not shared or len(shared) < 0.5 * fewer or len(shared) < 0.3 * more:
        return 0
    if len(one) == len(other):
        swapped = [at for at, (a, b) in enumerate(zip(one, other, strict=True)) if not {a, b} & shared]
        # One sentence pattern, filled in twice: "worker 1 listens on 8001", "worker 2 listens on 8002".
        if swapped and swapped[-1] - swapped[0] >= len(swapped) and swapped[0] < len(one) / 2:
            return 0
    return len(shared) / (fewer + more - len(shared))
