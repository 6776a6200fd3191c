"""What the person decided about earlier notes, as a pull on the judgement of similar ones."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from core import meaning
from core.text.words import terms
from memory.judgement.nearest import nearest

MOST_CONSULTED = 6
# Sentences less alike than this have nothing to say about each other.
ALIKE_FROM = 0.2


@dataclass(frozen=True)
class Precedent:
    text: str
    # A scope, or "drop".
    label: str
    # Added to the label's log-odds for the very same sentence.
    weight: float


def swayed(chances: dict[str, float], text: str, precedents: Sequence[Precedent]) -> dict[str, float]:
    odds = dict(chances)
    close = nearest(text, [precedent.text for precedent in precedents], MOST_CONSULTED)
    pulls = [
        (precedents[at], (_likeness(text, precedents[at].text) - ALIKE_FROM) / (1 - ALIKE_FROM))
        for at in close
    ]
    for precedent, pull in pulls:
        if pull > 0:
            # However sure the classifier is, a few decisions can outweigh it.
            odds[precedent.label] = max(odds[precedent.label], 0.01 * pull) * math.exp(
                precedent.weight * pull
            )
    total = sum(odds.values())
    return {label: share / total for label, share in odds.items()}


def _likeness(first: str, second: str) -> float:
    mine, theirs = ({term for term in terms(text) if not term.isdigit()} for text in (first, second))
    by_words = len(mine & theirs) / math.sqrt(max(len(mine) * len(theirs), 1))
    # Unrelated sentences of one trade already lie at about 0.25 in the model's space.
    return max(by_words, (meaning.closeness(first, second) - 0.25) / 0.75 if meaning.ready() else 0)
