"""Whether two sentences make one point, and which telling of a point reads best."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from core import meaning
from core.text.prose import as_sentence
from core.text.words import terms
from memory.judgement.cues import cues
from memory.judgement.difference import Difference
from memory.judgement.facts import read_words
from memory.judgement.forms import has_the_form_of_a_rule
from memory.judgement.judge import judge
from memory.judgement.openers import bare
from memory.judgement.standalone import stands_alone, statements_in

# Conversations in which a point must be made.
TO_FILE, TO_PROPOSE, TO_FILE_AN_UNLIKELY_ONE = 2, 3, 5
LIKELY_ABOVE = 0.25
SHARED_WORDS = 0.5
CLOSE_IN_MEANING = 0.62

_DEMAND = re.compile(r"(?i)(?:(?<=, )|(?<= and )|(?<= but ))(?:ensure|make sure|be sure)\b")
_BAN = re.compile(r"(?i)(?<=, )(?:don'?t|do not)\b")
_NARRATES = re.compile(r"(?i)(?:if|i(?:'ve| (?:see|saw|had|was|did|got|\w+ed)))\b")
# People also repeat complaints and stories. Only what is put as an order is filed for being repeated.
_OPENS_AS_A_DEMAND = re.compile(r"(?i)(?:ensure|make sure|be sure|use)\b")
# "Don't edit anything, just look" sets a task's bounds, however often it is typed.
_STEERS = re.compile(r"(?i)\b(?:don'?t|do not|no)\b[^,.]*[,.] (?:just|only) ")
_STANCES = {"forbidding", "insisting", "reproach", "standing", "contrast"}
_MANNER = frozenset(terms("""
    not no don't dont never stop always again please ensure sure make told said check let can't yes ok now add
    change need want like think one way thing instead
"""))  # fmt: skip


@dataclass(frozen=True)
class Wording:
    text: str
    # False: propose it rather than file it.
    sure: bool


@lru_cache(maxsize=2048)
def matter_of(text: str) -> frozenset[str]:
    return frozenset(word.term for word in read_words(text)) - _MANNER


def tellings_of(text: str, others: Sequence[str]) -> list[int]:
    return [at for at, other in enumerate(others) if _is_retold(text, other)]


def _is_retold(first: str, second: str) -> bool:
    """Sentences about one topic share words too, so each must also demand or forbid something."""
    mine, theirs = matter_of(first), matter_of(second)
    shared = len(mine & theirs)
    if shared < min(2, max(len(mine), len(theirs), 1)) or not (
        _takes_a_stand(first) and _takes_a_stand(second)
    ):
        return False
    if _differs_in_substance(Difference(first, second)):
        return False
    by_words = shared / (len(mine) * len(theirs)) ** 0.5 >= SHARED_WORDS
    return by_words or (meaning.ready() and meaning.closeness(first, second) >= CLOSE_IN_MEANING)


def _takes_a_stand(text: str) -> bool:
    return not _STANCES.isdisjoint(cues(text)) or judge(text).objects or judge(text).lasting > 0.8


def _differs_in_substance(it: Difference) -> bool:
    has_other_values = bool(it.added_values and it.lost_values)
    reverses = it.flipped and not (it.added or it.lost)
    return (
        has_other_values or reverses or it.rearranged or bool(it.opposed) or it.other_qualifier or it.gives_up
    )


def same_point(new: str, old: str, in_one_turn: bool) -> bool:
    """Strict, since the new one is then not filed. `in_one_turn`: an agent has noted what was just filed."""
    it = Difference(new, old)
    if it.added_values or it.other_modifier or it.substituted or it.narrowed or _differs_in_substance(it):
        return False
    if in_one_turn:
        return len(matter_of(new) & matter_of(old)) >= SHARED_WORDS * len(matter_of(new))
    are_rules = has_the_form_of_a_rule(new) and has_the_form_of_a_rule(old) and not it.flipped
    return are_rules and _is_retold(new, old) and matter_of(new) <= matter_of(old)


def best_wording(tellings: Sequence[str], conversations: int) -> Wording | None:
    """None while the point has not been made often enough."""
    # What a colon leads into is not in the telling.
    ended = (_from_its_demand(text) for text in tellings if not text.endswith(":"))
    cut = (as_sentence(bare(part)) for text in ended for part in statements_in(text))
    whole = list(filter(_could_be_an_entry, cut))
    if not whole or all(map(_STEERS.search, tellings)):
        return None
    demands = [t for t in whole if has_the_form_of_a_rule(t) or _OPENS_AS_A_DEMAND.match(t)]
    best = max(demands or whole, key=_chance_of_a_rule)
    # An order that only steers a task comes up twice by chance.
    is_likely = _chance_of_a_rule(best) >= LIKELY_ABOVE
    if demands and conversations >= (TO_FILE if is_likely else TO_FILE_AN_UNLIKELY_ONE):
        return Wording(best, True)
    return Wording(best, False) if is_likely and conversations >= TO_PROPOSE else None


def _could_be_an_entry(text: str) -> bool:
    is_passing = "passing" in cues(text.replace(" again", "")) or judge(text).once
    return stands_alone(text) and _takes_a_stand(text) and not (_NARRATES.match(text) or is_passing)


def _chance_of_a_rule(text: str) -> float:
    return judge(text).lasting + judge(text).hint


def _from_its_demand(text: str) -> str:
    """ "Commit these and make sure that …" is made again for what follows."""
    # Unless a chore comes first, what stands before a ban says where it holds.
    demand = _DEMAND.search(text) or ("command" in cues(bare(text)) and _BAN.search(text))
    return text[demand.start() :] if demand else text
