"""Whether a sentence in a prompt corrects an entry.

Most that seem to are reports or chores: "uploads fail at 5 MB now", "I dropped the database". How the two
texts differ cannot tell those apart, so a model weighs it together with how the sentence is put.
"""

from collections.abc import Callable, Sequence
from typing import Literal

from core.text.prose import is_asserted
from core.text.words import fold, phrases
from memory.judgement import judge, relation
from memory.judgement.difference import ENOUGH_TO_BE_ABOUT, Difference
from memory.judgement.facts import announces_change, read_fact
from memory.judgement.nearest import nearest

# "restated": the entry again, with another value.
# "apparent": its words go against the entry, but it is meant as something else.
Contradiction = Literal["restated", "sure", "likely", "apparent", ""]
CORRECTING = {"restated", "sure", "likely"}

# The chance that is needed when the sentence gives up the entry's value by name, when it conflicts with
# the entry in some other way, and when it is only about the same thing.
TO_DROP_A_VALUE, TO_CONFLICT, TO_BE_ABOUT_IT = 0.25, 0.55, 0.9
SURE_ABOVE = 0.7
TO_ASK = 0.25
# Entries whose chances are this close cannot be told apart.
AS_LIKELY = 0.05
_OF_ONE_COPY = phrases("(?:on|in) (?:my|this) (?:own )?(?:fork|branch|copy|checkout|screenshot|test)")
# With an entry's own value beside them, these are worth a line to the agent whatever the model says.
_NEWS = phrases("""
    (?:we|i)(?:'ve| have)? (?:moved|switched|migrated|dropped|cancell?ed|renamed|replaced|left),
    (?:is|was|got) (?:dropped|archived|retired|renamed|replaced|deprecated), any ?more, no longer
""")
_COMPLAINS = phrases(r"""
    wtf, a bug, broke, break it, regress\w+, please fix, fix (?:it|this|that), ^again,
    unknown (?:command|option|flag), not found
""")


def complains(said: str) -> bool:
    """ "It returns HTML now, wtf" is a fault to mend, and no news that an entry is out of date."""
    return bool(_COMPLAINS.search(said))


def contradiction(said: str, old: str) -> Contradiction:
    if (it := difference_worth_weighing(said, old)) is None:
        return ""
    chance, found = chance_of_correcting(it), relation.compare(said, old)
    if found == "replaces" and it.clashes and it.same_subject and not (it.added or it.announces_change):
        return "restated"
    if chance < _chance_needed(it) or found == "same" or _OF_ONE_COPY.search(fold(said)):
        return "apparent" if found in ("replaces", "unsure") else ""
    says_little_else = len(it.added) <= (2 if it.announces_change else 0)
    is_plain = found == "replaces" and bool(it.clashes or it.drops_its_value) and says_little_else
    return "sure" if is_plain and chance >= SURE_ABOVE else "likely"


def _chance_needed(it: Difference) -> float:
    if it.drops_its_value:
        return TO_DROP_A_VALUE
    has_a_rival = bool(it.clashes - {"mixed"} or it.opposed) and (bool(it.topic) or len(it.added) <= 1)
    if has_a_rival or (it.conflicts and it.share_of_old >= ENOUGH_TO_BE_ABOUT):
        return TO_CONFLICT
    return TO_BE_ABOUT_IT if len(it.topic | it.shared_values) > 1 else 1.0


def corrected_among(said: str, entries: Sequence[str]) -> list[int]:
    """A correction is about one entry, though it may share words with several."""
    chances = {
        at: chance_of_correcting(it := Difference(said, old)) + it.drops_its_value
        for at, old in enumerate(entries)
        if contradiction(said, old) in CORRECTING
    }
    return [at for at, chance in chances.items() if chance >= max(chances.values()) - AS_LIKELY]


def may_correct(said: str, entries: Callable[[], Sequence[str]]) -> bool:
    """For the prompt hook: by words alone, and the entries are fetched only after a word of change."""
    if not (announces_change(said) or read_fact(said).given_up or _NEWS.search(said)):
        return False
    known = entries()
    near = (known[at] for at in nearest(said, known)[:3])
    weighed = filter(None, (difference_worth_weighing(said, old) for old in near))
    is_news = bool(_NEWS.search(said))
    return any((is_news and it.shared_values) or chance_of_correcting(it) >= TO_ASK for it in weighed)


def difference_worth_weighing(said: str, old: str) -> Difference | None:
    # What the agent did is no news about the project.
    if fold(said).startswith("you ") or not is_asserted(said) or len(old) > relation.READ_CHARACTERS:
        return None
    it = Difference(said, old)
    return it if it.related and not (it.other_qualifier or it.other_label) else None


def chance_of_correcting(it: Difference) -> float:
    from memory.judgement import linear  # Brings numpy, which the daemon starts without.

    return linear.load("correction").chances(features(it))["corrects"]


def features(it: Difference) -> dict[str, float]:
    said = it.texts[0]
    meant = judge.judge(said)
    signs = relation.signs_of(it) + ["drops its value"] * it.drops_its_value + ["denies"] * it.new.denied
    signs += ["lifts"] * it.old.denied
    found = judge.features(said) | {f"sign {sign}": 1.0 for sign in signs}
    for manner in (name for name in list(found) if name.startswith("cue ")):
        found |= {f"{manner} with {sign}": 0.15 for sign in signs}
    return found | {
        "lasting": 2 * meant.lasting,
        "share of old": 2 * it.share_of_old,
        "share of new": 2 * it.share_of_new,
        "added": min(len(it.added), 6) / 2,
    }
