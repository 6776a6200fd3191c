"""How a new fact stands to an old one.

A trained model weighs the evidence. Rules then forbid "same" and "replaces", which each discard a
sentence, wherever the words leave room for a fact to be lost.
"""

import re
from itertools import accumulate, combinations
from typing import Literal

from core import meaning
from core.text.prose import sentences
from core.text.words import fold, stem, tokens
from memory.judgement.difference import Difference
from memory.judgement.facts import QUANTITIES, Word

Relation = Literal["same", "replaces", "distinct", "unsure"]

READ_CHARACTERS = 1000
SURE_SAME = 0.55
# From here the model is trusted with a fact that is put in quite other words.
CERTAIN_SAME = 0.9
PER_NEW_WORD = 0.13
SURE_REPLACES = 0.55
# From here the model is trusted where the rules cannot tell which value gave way.
CERTAIN_REPLACES = 0.88
MAY_REPLACE = 0.4
# From here the person is asked even where the rules see two facts, lest a stale one be served as true.
LIKELY_REPLACES = 0.7
# Words alone make two facts that share a number look alike, so they must be surer.
PLAIN_FROM_WORDS = 0.96
_SECOND_CLAIM = re.compile(r"; |,? and (?:is|are|has|have|must|each|\w+s) \S+ \w")
# A project often has several of these at once.
_COEXISTING = {"database", "language", "format", "host", "protocol", "tongue", "name", "identifier", "mixed"}


def compare(new: str, old: str, *, by_meaning: bool = True) -> Relation:
    from memory.judgement import linear  # Brings numpy, which the daemon starts without.

    if fold(new).rstrip(". ").split() == fold(old).rstrip(". ").split():
        return "same"
    if max(len(new), len(old)) > READ_CHARACTERS:
        return "distinct"
    if _is_its_opening(new, old):
        return "same"
    difference = Difference(new, old)
    if not difference.related or difference.other_qualifier or difference.other_label:
        return "distinct"
    if any(_changes_only_a_value(new, part) for part in _parts_of(old)):
        return "replaces"
    if difference.old_says_more and (difference.new_says_more or _meets_no_sentence(new, old)):
        return "distinct"
    if difference.names_only_the_old_value:
        return "unsure"
    chances = linear.load("relation-words").chances(features(difference, by_meaning=False))
    if by_meaning and max(chances.values()) < PLAIN_FROM_WORDS and meaning.ready():
        chances = linear.load("relation-meaning").chances(features(difference, by_meaning=True))
        return _decide(chances, difference, CERTAIN_SAME)
    return _decide(chances, difference, PLAIN_FROM_WORDS)


def _parts_of(entry: str) -> list[str]:
    """Its sentences, if it has several."""
    return parts if len(parts := sentences(entry)) > 1 else []


def _is_its_opening(new: str, old: str) -> bool:
    """Word for word, and in whole sentences."""
    return tokens(new) in accumulate(map(tokens, _parts_of(old)))


def _changes_only_a_value(new: str, sentence: str) -> bool:
    it = Difference(new, sentence)
    return not (it.added or it.lost) and compare(new, sentence, by_meaning=False) == "replaces"


def _meets_no_sentence(new: str, old: str) -> bool:
    """A long entry shares a word here and a value there with almost anything."""
    return {compare(new, part, by_meaning=False) for part in _parts_of(old)} == {"distinct"}


def _decide(chances: dict[str, float], it: Difference, certainly_same: float) -> Relation:
    if _is_the_same(chances["same"], it, certainly_same):
        return "same"
    if _stands_beside(it):
        return "unsure" if chances["replaces"] >= CERTAIN_REPLACES else "distinct"
    if _takes_its_place(chances["replaces"], it):
        return "unsure" if _would_lose_a_claim(it) else "replaces"
    if it.flipped and not (it.added or it.lost or it.added_values or it.lost_values):
        return "unsure"
    about_another_thing = (it.new_subject or it.other_subject) and not it.announces_change
    least = LIKELY_REPLACES if about_another_thing else MAY_REPLACE
    return "unsure" if chances["replaces"] >= least else "distinct"


def _is_the_same(chance: float, it: Difference, certain: float) -> bool:
    # Each word that the old fact lacks might be the point of the new one.
    needed = SURE_SAME + PER_NEW_WORD * (len(it.added) + (1 + len(it.lost) / 2) * bool(it.added and it.lost))
    is_likely = chance >= needed and not _may_be_about_more(it)
    has_its_words = it.new.terms == it.old.terms and not it.other_aspect
    if _says_something_else(it):
        return False
    return chance >= certain or ((is_likely or has_its_words) and not _may_say_more(it))


def _takes_its_place(chance: float, it: Difference) -> bool:
    if it.other_opening and not it.gives_up:
        return False
    if chance >= SURE_REPLACES and _rules_out_old(it):
        return True
    may_hold_beside = it.several_values_differ or (it.other_aspect and "mixed" in it.clashes)
    return chance >= CERTAIN_REPLACES and (it.announces_change or it.gives_up or not may_hold_beside)


def _would_lose_a_claim(it: Difference) -> bool:
    """Of an entry with several statements, only the one that is corrected is replaced."""
    has_a_second_claim = len(it.lost) > 1 and _SECOND_CLAIM.search(it.texts[1])
    if (it.old_says_more or has_a_second_claim) and len(sentences(it.texts[1])) == 1:
        return True
    return it.gives_up and not it.drops_its_value and len(it.lost) > 1 and len(it.added) > 1


def _says_something_else(it: Difference) -> bool:
    signs = (
        it.conflicts,
        any(word.term != "1" for word in it.added_values),
        it.rearranged,
        it.small_word_changed,
        it.added and (it.substituted or it.announces_change or it.announces_addition),
    )
    return any(signs)


def _may_say_more(it: Difference) -> bool:
    return it.other_modifier or it.lists_more or bool(it.added and it.narrowed)


def _may_be_about_more(it: Difference) -> bool:
    if not it.topic and (len(it.lost) > 2 or (len(it.added) > 1 and it.lost)):
        return True
    return bool(it.added and (it.new_subject or it.other_subject or it.other_head))


def _stands_beside(it: Difference) -> bool:
    if it.gives_up:
        return False
    if it.announces_addition or it.other_product:
        return True
    one_more = it.many_valued and not (it.flipped or it.opposed)
    is_another = it.other_holder or it.other_kind_of_product or (it.other_modifier and it.conflicts)
    return not it.announces_change and (one_more or is_another)


def _rules_out_old(it: Difference) -> bool:
    if it.gives_up:
        return not (it.other_modifier or (it.narrowed and it.lost) or it.other_purpose)
    if it.narrowed or it.other_subject or it.other_purpose or it.other_holder or it.one_of_several:
        return False
    if it.clashes or it.opposed:
        return _rival_value_rules_out(it)
    return _denial_rules_out(it) if it.flipped else _change_rules_out(it)


def _rival_value_rules_out(it: Difference) -> bool:
    if it.announces_change:
        products = it.clashes - QUANTITIES - {"mixed"}
        anchored = it.shares_predicate or it.shared_values or it.opposed or products
        return not it.other_modifier and bool(anchored or not (it.added and it.lost))
    return _only_the_value_differs(it) and bool(
        it.topic or it.new.names_attribute or it.shared_values or it.opposed or it.clashes - _COEXISTING
    )


def _denial_rules_out(it: Difference) -> bool:
    """ "The API no longer logs" says nothing against other facts about the API."""
    lifts_a_ban = it.old.denied and not (it.lost or it.lost_values)
    says_other_things = it.added_values or (it.added and (it.lost or it.lost_values)) or it.widened
    return lifts_a_ban or not says_other_things


def _change_rules_out(it: Difference) -> bool:
    """Nor does "the API now sends gzip"."""
    only_value_left = bool(it.lost_values) and not (it.added or it.added_values)
    same_matter = (it.shares_predicate and not it.other_aspect) or only_value_left
    return it.announces_change and it.same_subject and same_matter


def _only_the_value_differs(it: Difference) -> bool:
    signs_of_another_subject = (
        it.widened,
        it.several_values_differ,
        it.clashes & QUANTITIES and it.clashes - QUANTITIES - {"month", "week day"},
        it.opposed and it.clashes - {"attribute"},
        it.added and it.lost,
        any(word.in_subject for word in it.added),
        "mixed" in it.clashes and (it.added or it.lost),
        it.other_aspect and it.clashes & {"mixed", "number"},
    )
    return not any(signs_of_another_subject)


def signs_of(it: Difference) -> list[str]:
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
        "same subject": it.same_subject,
        "nothing added": not it.added,
        "nothing lost": not it.lost,
        "only values differ": not it.added and not it.lost,
        "words swapped": it.added and it.lost,
        "same frame": it.same_frame,
        "substituted": it.substituted,
        "other holder": it.other_holder,
        "new subject": it.new_subject,
        "shares predicate": it.shares_predicate,
        "other purpose": it.other_purpose,
    }
    return [name for name, holds in signs.items() if holds]


def features(it: Difference, *, by_meaning: bool) -> dict[str, float]:
    present = signs_of(it)
    measures = {
        "added": min(len(it.added), 4) / 2,
        "lost": min(len(it.lost), 4) / 2,
        "overlap": 2 * len(it.topic) / max(1, len(it.topic) + len(it.added) + len(it.lost)),
    }
    if by_meaning:
        measures["closeness"] = 5 * (meaning.closeness(*it.texts) - 0.7)
        if it.added:
            measures["added fits"] = 4 * (meaning.closeness(_written(it.added), it.texts[1]) - 0.25)
        if it.added and it.lost:
            measures["swap closeness"] = 4 * (meaning.closeness(_written(it.added), _written(it.lost)) - 0.35)
    found = {"bias": 1.0} | dict.fromkeys(present, 1.0) | measures
    new, old = ({stem(token) for token in tokens(text) if token.isalpha()} for text in it.texts)
    found |= {f"gained {word}": 0.5 for word in new - old} | {f"lost {word}": 0.25 for word in old - new}
    found |= {f"{first} and {second}": 0.4 for first, second in combinations(present, 2)}
    return found | {
        f"{name} when {sign}": 0.3 * value for name, value in measures.items() for sign in present
    }


def _written(words: list[Word]) -> str:
    return " ".join(word.written for word in words)
