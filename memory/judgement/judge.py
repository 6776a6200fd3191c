"""The one judge of what a person's sentence is meant as."""

from dataclasses import dataclass

from memory.judgement.cues import cues
from memory.judgement.scope import chances


@dataclass(frozen=True)
class Judgement:
    # The chance that it is meant to hold in later conversations too.
    lasting: float
    # It is meant for this moment only.
    once: bool
    # It objects to something that the agent did.
    objects: bool


def judge(sentence: str) -> Judgement:
    found = cues(sentence)
    return Judgement(1 - chances(sentence, "said")["drop"], "passing" in found, "prohibition" in found)
