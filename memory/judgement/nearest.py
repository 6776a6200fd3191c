"""Finds the entries that are close to a text.

Both searches run while an agent waits, and embedding one sentence takes longer than their whole budget,
so they go by words, with synonyms and rival products brought together.
"""

import heapq
import math
import sys
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from memory.judgement.facts import QUANTITIES, read_words
from memory.judgement.words import stem, word_set

READ_CHARACTERS = 600
# A short memory says little about which words are rare, so it is counted as if it held this many entries.
SMALLEST_MEMORY = 200
RELEVANT_ABOVE = 0.5
# Words that any request may hold, whatever it is about.
_EVERYDAY = frozenset(
    map(
        stem,
        word_set("""
    add fix write create change update remove delete rename move check look find show explain help
    try give tell put need require allow code file function line name thing way time day good bad
    first last next other more less same different like know think see not no don't doesn't can't
    never still again before after without because instead short long small big start end open close
    one two 1 2 3 store app project error issue problem wrong right thanks ok yes list number value
    data text type call back
"""),
    )
)


@lru_cache(maxsize=16384)
def _terms(text: str) -> tuple[str, ...]:
    found = set()
    for word in read_words(text[:READ_CHARACTERS]):
        found.add(word.term)
        if word.kind == "identifier":
            found.update(
                stem(part)
                for part in word.term.replace("_", "/").replace(".", "/").split("/")
                if len(part) > 3
            )
        elif word.kind and word.kind not in QUANTITIES and word.kind != "name":
            found.add(stem(word.kind))
    return tuple(map(sys.intern, found))


def _matches(text: str, others: Sequence[str], ignored: frozenset[str]) -> list[tuple[int, list[float]]]:
    """For each entry that shares terms with the text, how rare each of them is, from 0 to 1."""
    wanted = set(_terms.__wrapped__(text)) - ignored
    shared = [
        (at, wanted.intersection(terms))
        for at, terms in enumerate(map(_terms, others))
        if not wanted.isdisjoint(terms)
    ]
    size = max(len(others), SMALLEST_MEMORY)
    counts = Counter(term for _, terms in shared for term in terms)
    rarity = {term: math.log((size + 1) / count) / math.log(size) for term, count in counts.items()}
    return [(at, [rarity[term] for term in terms]) for at, terms in shared]


def nearest(text: str, others: Sequence[str], top: int = 5) -> list[int]:
    """Positions in `others` of the entries worth comparing with `text`, closest first."""
    scores = {
        at: sum(rarities) / (len(_terms(others[at])) + 8)
        for at, rarities in _matches(text, others, frozenset())
    }
    return heapq.nlargest(top, scores, key=scores.__getitem__)


def relevant(prompt: str, others: Sequence[str], top: int = 3) -> list[int]:
    """Positions of the few entries that bear on a prompt, best first; usually none."""
    asked = len(set(_terms.__wrapped__(prompt)) - _EVERYDAY)
    scores = {
        at: sum(rarities) / (asked * len(_terms(others[at]))) ** 0.3
        for at, rarities in _matches(prompt, others, _EVERYDAY)
    }
    best = heapq.nlargest(top, scores, key=scores.__getitem__)
    return [at for at in best if scores[at] >= max(RELEVANT_ABOVE, 0.75 * scores[best[0]])]
