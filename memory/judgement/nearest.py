"""Finds the entries that are close to a text."""

import math
import threading
from collections import OrderedDict, defaultdict
from collections.abc import Sequence

from memory.judgement.words import terms

PROMPT_CHARACTERS = 600
# An index for each of the few lists in use: a project's entries, general memory, lessons.
KEPT_INDEXES = 6


class _Index:
    def __init__(self, texts: tuple[str, ...], earlier: Sequence["_Index"]) -> None:
        known = {text: found for index in earlier for text, found in index.terms.items()}
        self.texts = texts
        self.terms = {text: known.get(text) or tuple(set(terms(text))) for text in texts}
        self.holders: dict[str, list[int]] = defaultdict(list)
        for position, text in enumerate(texts):
            for term in self.terms[text]:
                self.holders[term].append(position)

    def overlaps(self, text: str) -> dict[int, float]:
        shared: dict[int, float] = defaultdict(float)
        for term in set(terms(text)):
            holders = self.holders.get(term, ())
            weight = math.log((len(self.texts) + 20) / (len(holders) + 1))
            for position in holders:
                shared[position] += weight
        return {at: total / math.sqrt(len(self.terms[self.texts[at]])) for at, total in shared.items()}


_indexes: OrderedDict[tuple[str, ...], _Index] = OrderedDict()
_lock = threading.Lock()


def _index(others: Sequence[str]) -> _Index:
    texts = tuple(others)
    with _lock:
        index = _indexes.pop(texts, None) or _Index(texts, list(_indexes.values()))
        _indexes[texts] = index
        if len(_indexes) > KEPT_INDEXES:
            _indexes.popitem(last=False)
        return index


def nearest(text: str, others: Sequence[str], top: int = 5) -> list[int]:
    """Positions in `others` of the entries worth comparing with `text`, closest first."""
    scores = _index(others).overlaps(text)
    return sorted(scores, key=scores.__getitem__, reverse=True)[:top]


def relevant(prompt: str, others: Sequence[str], top: int = 3) -> list[int]:
    """Positions of the few entries that bear on a prompt; usually none."""
    scores = _index(others).overlaps(prompt[:PROMPT_CHARACTERS])
    return [at for at in sorted(scores, key=scores.__getitem__, reverse=True)[:top] if scores[at] > 2.5]
