"""Where a note belongs, or that it belongs nowhere."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import Literal, get_args

from core import meaning
from core.text.words import stem, tokens
from memory.judgement.cues import cues
from memory.judgement.facts import names_a_product, read_words
from memory.judgement.precedents import Precedent, swayed
from memory.judgement.profile import assistant_values, profile_values

Scope = Literal["user", "principle", "project", "general"]
# A note was jotted because it seemed worth keeping; most of what is said in a prompt is not.
Source = Literal["notes", "said"]
SCOPES: tuple[Scope, ...] = get_args(Scope)

READ_CHARACTERS = 600
SURE = 0.3
DROP_ABOVE = 0.5
WORDS_SHARE = 0.35
# Embedding takes ten times as long as the rest, and does not overturn words as clear as this.
PLAIN_FROM_WORDS = 0.995
REASONS: dict[Scope, str] = {
    "user": "about you",
    "principle": "how you want to be helped",
    "project": "a fact about this project",
    "general": "holds in every project",
}
_DROP_REASONS = {
    "passing": "true only for the moment",
    "progress": "the state of a task",
    "failure": "the result of one run",
    "chatter": "small talk",
    "doubt": "a guess, not a fact",
}


@dataclass(frozen=True)
class Verdict:
    # None: drop it.
    scope: Scope | None
    best_scope: Scope
    sure: bool
    reason: str
    # Of each scope, and of "drop".
    chances: dict[str, float]


def classify(text: str, precedents: Sequence[Precedent] = ()) -> Verdict:
    found = swayed(chances(text, "notes"), text, precedents)
    best = max(SCOPES, key=found.__getitem__)
    if found["drop"] > max(found[best], DROP_ABOVE):
        return Verdict(None, best, True, why_dropped(text), found)
    return Verdict(best, best, found[best] >= SURE, REASONS[best], found)


def why_dropped(text: str) -> str:
    reasons = (_DROP_REASONS[cue] for cue in cues(text[:READ_CHARACTERS]) if cue in _DROP_REASONS)
    return next(reasons, "a one-off detail")


def chances(text: str, source: Source, *, by_meaning: bool = True) -> dict[str, float]:
    """The probability of each scope, and of "drop"."""
    from memory.judgement import linear  # Brings numpy, which the daemon starts without.

    text = text[:READ_CHARACTERS]
    named = features(text, source)
    found = linear.load("scope-words").chances(named)
    if by_meaning and max(found.values()) < PLAIN_FROM_WORDS and meaning.ready():
        embedded = linear.load("scope-meaning").chances(named, vector(meaning.vector_of(text), source))
        # The embedding leans on a sentence's topic and the words on its form; each corrects the other.
        found = {label: found[label] ** WORDS_SHARE * embedded[label] ** (1 - WORDS_SHARE) for label in found}
    total = sum(found.values())
    return {label: share / total for label, share in found.items()}


def vector(embedded: meaning.Vectors, source: Source) -> meaning.Vectors:
    import numpy as np

    return np.hstack([embedded * 4, embedded * 2 * (source == "notes"), embedded * 2 * (source == "said")])


def features(text: str, source: Source) -> dict[str, float]:
    """Each feature comes twice, so that the two sources share what they can and differ where they must."""
    words = [re.sub(r"\d+", "0", token) for token in tokens(text)] or [""]
    stems = ["^", *map(stem, words), "$"]
    hints = list(cues(text))
    hints += [f"person {label}" for label in profile_values(text)] + ["person"] * bool(profile_values(text))
    hints += ["assistant"] * bool(assistant_values(text))
    kinds = {word.kind for word in read_words(text) if word.kind}
    hints += ["product"] * names_a_product(text)
    found = {"bias": 1.0, f"length {min(len(words), 12) // 2}": 0.5}
    found |= {f"word {word}": 0.6 for word in stems}
    found |= {f"pair {first} {second}": 0.5 for first, second in pairwise(stems)}
    found |= {f"ending {word[-3:]}": 0.2 for word in words if len(word) > 4}
    found |= {f"opens with {words[0][-size:]}": 0.5 for size in (1, 2, 3)}
    found |= {f"kind {kind}": 0.4 for kind in kinds}
    found |= {f"cue {hint}": 1.0 for hint in hints}
    found |= {f"cues {first} {second}": 0.4 for first, second in combinations(hints, 2)}
    return found | {f"{source} {name}": 0.7 * value for name, value in found.items()}
