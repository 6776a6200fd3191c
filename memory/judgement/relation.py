"""How a new fact stands to an old one.

A trained model weighs the evidence. Rules then forbid "same" and "replaces", which each discard a
sentence, wherever the words leave room for a fact to be lost.
"""

from functools import lru_cache
from itertools import combinations
from typing import Literal

from memory import meaning
from memory.judgement.backing import backing
from memory.judgement.difference import Difference
from memory.judgement.facts import QUANTITIES, Fact, Word
from memory.judgement.words import fold, tokens

__all__ = ["Relation", "backing", "compare"]

Relation = Literal["same", "replaces", "distinct", "unsure"]

READ_CHARACTERS = 1000
SURE_SAME = 0.55
SURE_REPLACES = 0.6
# Needed when other words changed beside the value, since they may name another subject.
SURE_REWORDED = 0.8
MAY_REPLACE = 0.4
# A project often has several of these at once.
_COEXISTING = {"database", "language", "format", "host", "protocol", "tongue", "name", "identifier", "mixed"}


def compare(new: str, old: str, *, by_meaning: bool = True) -> Relation:
    from memory.judgement import linear  # Brings numpy, which a daemon at rest does without.

    if fold(new).rstrip(". ").split() == fold(old).rstrip(". ").split():
        return "same"
    if max(len(new), len(old)) > READ_CHARACTERS:
        return "distinct"
    difference = Difference(new, old)
    if not difference.related or difference.other_qualifier:
        return "distinct"
    by_meaning = by_meaning and meaning.ready()
    model = linear.load("relation-meaning" if by_meaning else "relation-words")
    return decide(model.chances(features(new, old, by_meaning)), difference)


def decide(chances: dict[str, float], difference: Difference) -> Relation:
    if difference.other_qualifier:
        return "distinct"
    if chances["same"] >= SURE_SAME and _adds_nothing(difference):
        return "same"
    if _stands_beside(difference):
        return "distinct"
    reworded = difference.added and difference.lost and not difference.announces_change
    if chances["replaces"] >= (SURE_REWORDED if reworded else SURE_REPLACES) and _rules_out_old(difference):
        return "replaces"
    return "unsure" if chances["replaces"] >= MAY_REPLACE else "distinct"


def _adds_nothing(it: Difference) -> bool:
    if it.conflicts or it.added_values or it.other_modifier or it.new.is_reversal_of(it.old):
        return False
    return not (it.added and (it.announces_change or it.announces_addition or it.narrowed))


def _stands_beside(it: Difference) -> bool:
    if it.gives_up:
        return False
    one_more = it.many_valued and not (
        it.announces_change or it.flipped or it.opposed or it.clashes & QUANTITIES
    )
    return (
        it.announces_addition
        or it.other_product
        or one_more
        or (it.other_modifier and it.conflicts and not it.announces_change)
    )


def _rules_out_old(it: Difference) -> bool:
    if it.gives_up:
        return not (it.other_modifier or (it.narrowed and it.lost))
    if it.announces_change:
        return not (it.narrowed or it.other_subject or (it.other_modifier and it.conflicts))
    if it.narrowed or it.other_subject or it.one_of_several or (it.widened and it.added):
        return False
    return it.conflicts and bool(it.topic or it.shared_values or it.clashes - _COEXISTING)


def features(new: str, old: str, by_meaning: bool) -> dict[str, float]:
    it = Difference(new, old)
    signs = {
        "conflict": it.conflicts,
        "no conflict": not it.conflicts,
        "clash": it.clashes,
        "quantities clash": it.clashes & QUANTITIES,
        "rival products": it.clashes - QUANTITIES - {"mixed", "name", "identifier"},
        "gives up": it.gives_up,
        "flipped": it.flipped,
        "opposed": it.opposed,
        "other qualifier": it.other_qualifier,
        "other modifier": it.other_modifier,
        "other subject": it.other_subject,
        "other product": it.other_product,
        "narrowed": it.narrowed,
        "widened": it.widened,
        "change": it.announces_change,
        "addition": it.announces_addition or it.one_of_several,
        "many valued": it.many_valued,
        "value added": it.added_values,
        "value lost": it.lost_values,
        "value shared": it.shared_values,
        "no topic": not it.topic,
        "subject added": any(word.in_subject for word in it.added),
        "subject lost": any(word.in_subject for word in it.lost),
        "same subject": _subject(it.new) and _subject(it.new) == _subject(it.old),
        "nothing added": not it.added,
        "nothing lost": not it.lost,
        "only values differ": not it.added and not it.lost,
        "words swapped": it.added and it.lost,
        "same frame": _same_frame(tokens(new), tokens(old)),
    }
    present = [name for name, holds in signs.items() if holds]
    measures = {
        "added": min(len(it.added), 4) / 2,
        "lost": min(len(it.lost), 4) / 2,
        "overlap": 2 * len(it.topic) / max(1, len(it.topic) + len(it.added) + len(it.lost)),
    }
    if by_meaning:
        measures["closeness"] = 5 * (_closeness(new, old) - 0.7)
        if it.added and it.lost:
            measures["swap closeness"] = 4 * (_closeness(_written(it.added), _written(it.lost)) - 0.35)
    found = {"bias": 1.0} | dict.fromkeys(present, 1.0) | measures
    found |= {f"{first} and {second}": 0.4 for first, second in combinations(present, 2)}
    return found | {
        f"{name} when {sign}": 0.3 * value for name, value in measures.items() for sign in present
    }


def _subject(fact: Fact) -> set[str]:
    return {word.term for word in fact.words if word.in_subject}


def _same_frame(new: list[str], old: list[str]) -> bool:
    """One stretch of the sentence was swapped. People who restate a fact recast it; a swap means a change."""
    start = next((at for at, (a, b) in enumerate(zip(new, old, strict=False)) if a != b), 0)
    end = next((at for at, (a, b) in enumerate(zip(new[::-1], old[::-1], strict=False)) if a != b), 0)
    return start + end >= 0.5 * min(len(new), len(old))


def _written(words: list[Word]) -> str:
    return " ".join(word.written for word in words)


def _closeness(first: str, second: str) -> float:
    return float(_embedded(first) @ _embedded(second))


@lru_cache(maxsize=256)
def _embedded(text: str) -> meaning.Vectors:
    row: meaning.Vectors = meaning.embed([text])[0]
    return row
