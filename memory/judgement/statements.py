"""What a person said in a prompt that will still matter in another conversation."""

from dataclasses import dataclass

from memory.judgement.cues import cues
from memory.judgement.prose import sentences
from memory.judgement.scope import Scope, classify


@dataclass(frozen=True)
class Statement:
    # A clean sentence that stands alone.
    text: str
    # The person's own words.
    quote: str
    scope: Scope
    # False: propose it rather than file it.
    sure: bool


def lasting_statements(prompt: str) -> list[Statement]:
    found = []
    for sentence in sentences(prompt):
        scope = classify(sentence).scope
        lasting = scope in ("user", "principle") or {"standing", "remember", "team"} & set(cues(sentence))
        if scope and lasting and not sentence.endswith("?"):
            found.append(Statement(sentence[0].upper() + sentence[1:], sentence, scope, sure=True))
    return found
