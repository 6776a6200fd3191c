"""Finds the entries that are close to a text.

Both searches run while an agent waits, and embedding one sentence takes longer than their whole budget,
so they go by words, with synonyms and rival products brought together. The model only checks a lone match.
"""

import heapq
import math
import re
import sys
import threading
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from core import meaning
from core.text.words import stem, word_set
from memory.judgement.facts import QUANTITIES, read_words
from memory.judgement.quantities import with_implied_units

READ_CHARACTERS = 600
# A short memory says little about which words are rare, so it is counted as if it held this many entries.
SMALLEST_MEMORY = 200
RELEVANT_ABOVE = 0.5
# What a shared word counts for when the entry is not about it.
INCIDENTAL = 0.6
SAME_SENSE = 0.28
PROMPT_HEAD = 160
# Words that any request may hold, whatever it is about.
_EVERYDAY = frozenset(
    map(
        stem,
        word_set("""
    add fix write create change update remove delete rename move check look find show explain help
    try give tell put need require allow code file function line name thing way time day good bad
    first last next other more less same different like know think see not no don't doesn't can't
    never still again before after without because instead short long small big start end open close
    one two 1 2 3 store app project error issue problem wrong right class module method variable
    import loop test result table sort print read convert split today morning thanks ok yes list
    number value data text type call back
"""),
    )
)


def _terms(text: str) -> dict[str, bool]:
    """Each term, and whether it says what the text is about: its subject, a product, a path."""
    found: dict[str, bool] = {}
    for word in reversed(read_words(with_implied_units(text[:READ_CHARACTERS]))):
        names_a_thing = word.kind is not None and word.kind not in QUANTITIES
        if word.kind == "identifier":
            found |= {stem(part): True for part in re.split("[_./]", word.term) if len(part) > 3}
        elif word.kind and names_a_thing and word.kind != "name":
            found.setdefault(stem(word.kind), False)
        found[word.term] = word.in_subject or names_a_thing
    return {sys.intern(term): central for term, central in found.items()}


class _Index:
    """The terms of every text that was ever searched among, and the texts that hold each term."""

    def __init__(self) -> None:
        self.terms: dict[str, dict[str, bool]] = {}
        self.holders: defaultdict[str, list[str]] = defaultdict(list)
        self.places = lru_cache(maxsize=8)(self._take_in)

    def _take_in(self, texts: tuple[str, ...]) -> dict[str, int]:
        places = dict(zip(texts, range(len(texts)), strict=True))
        for text in places.keys() - self.terms.keys():
            terms = _terms(text)
            # Taken per text, so that a hook need not wait while a job indexes another project.
            with _adding:
                if text not in self.terms:
                    for term in terms:
                        self.holders[term].append(text)
                    self.terms[text] = terms
        return places


_adding = threading.Lock()
_index = _Index()


def _matches(wanted: set[str], others: Sequence[str]) -> dict[int, dict[str, float]]:
    """For each entry that holds wanted terms, how rare each of them is, from 0 to 1."""
    places = _index.places(tuple(others))
    size = max(len(others), SMALLEST_MEMORY)
    matches: defaultdict[int, dict[str, float]] = defaultdict(dict)
    for term in wanted:
        holding = [places[text] for text in _index.holders.get(term, ()) if text in places]
        rarity = math.log((size + 1) / max(len(holding), 1)) / math.log(size)
        for at in holding:
            matches[at][term] = rarity
    return dict(sorted(matches.items()))


def nearest(text: str, others: Sequence[str], top: int = 5) -> list[int]:
    """Positions in `others` of the entries worth comparing with `text`, closest first."""
    scores = {
        at: sum(rarities.values()) / (len(_index.terms[others[at]]) + 8)
        for at, rarities in _matches(set(_terms(text)), others).items()
    }
    return heapq.nlargest(top, scores, key=scores.__getitem__)


def relevant(prompt: str, others: Sequence[str], top: int = 3) -> list[int]:
    """Positions of the few entries that bear on a prompt, best first; usually none."""
    asked = set(_terms(prompt)) - _EVERYDAY
    scores = {}
    matches = _matches(asked, others)
    for at, rarities in matches.items():
        terms = _index.terms[others[at]]
        weight = sum(rarity if terms[term] else INCIDENTAL * rarity for term, rarity in rarities.items())
        scores[at] = weight / (max(len(asked), 3) * max(len(terms), 4)) ** 0.2
    best = heapq.nlargest(top, scores, key=scores.__getitem__)
    best = [at for at in best if scores[at] >= max(RELEVANT_ABOVE, 0.7 * scores[best[0]])]
    return [at for at in best if len(matches[at]) > 1 or _same_sense(prompt, others[at])]


def _same_sense(prompt: str, entry: str) -> bool:
    """One shared word may be a pun: "plan a weekend", "the free plan"."""
    # A hook never waits for the model to load.
    return not meaning.loaded() or meaning.closeness(prompt[:PROMPT_HEAD], entry[:PROMPT_HEAD]) >= SAME_SENSE
