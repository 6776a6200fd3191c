"""Whether the person's own words support what an agent noted."""

import re

from core.text.prose import clauses, is_asserted, sentences
from core.text.words import fold, phrases
from memory.judgement.facts import Fact, read_fact
from memory.judgement.profile import profile_values

# How an agent reports a statement; the person did not say these words.
_REPORTING = phrases("""
    (?:the )?(?:user|person|assistant)(?:'s)?, said, says, asked, asks, mentioned, stated, confirmed,
    wishes
""")
_AVERSION = re.compile(r"(?i)\b(?:dislikes?|hates?|can't stand|stop|quit)\b")
SHARE_OF_WORDS = 0.6


def backing(note: str, human_text: str) -> str | None:
    """The person's sentence that supports an agent's note, values included."""
    claim = _fact(_REPORTING.sub(" ", note))
    about_person = _folded(profile_values(note))
    said = [sentence for sentence in sentences(human_text) if any(map(is_asserted, clauses(sentence)))]
    # The latest word counts, and one statement may run over two sentences.
    for sentence in [*reversed(said), *(" ".join(said[at : at + 2]) for at in range(len(said) - 1))]:
        if (
            about_person
            and about_person.items() <= _folded(profile_values(sentence)).items()
            and _covers(_fact(sentence), claim, 0.3)
        ):
            return sentence
        for part in (sentence, *clauses(sentence)):
            fact = _fact(part)
            if fact.denied == claim.denied and is_asserted(part) and _covers(fact, claim, SHARE_OF_WORDS):
                return sentence
    return None


def _fact(text: str) -> Fact:
    return read_fact(_AVERSION.sub("not", text))


def _folded(values: dict[str, str]) -> dict[str, str]:
    return {label: fold(value) for label, value in values.items()}


def _covers(said: Fact, claim: Fact, share: float) -> bool:
    found = claim.terms & said.terms
    return bool(found) and claim.values <= found and len(found) >= share * len(claim.terms)
