"""The one judge of what a sentence is meant as. Filing, lessons, personas, skills and tidy-up all ask it."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, pairwise

from core.text.words import cased_tokens, fold, stem
from memory.judgement.cues import cues
from memory.judgement.facts import vocabulary

_CODE = re.compile(r"[a-z][A-Z]|[_/.:]")
READ_CHARACTERS = 500
# How far each kind of feature may pull. Single words transfer least from made-up examples to real prompts.
WORD, CUE, CUE_PAIR = 0.8, 1.0, 0.1


@dataclass(frozen=True)
class Judgement:
    """Each number is a chance. What is left over is talk about the task in hand."""

    # It holds in later conversations.
    lasting: float
    # It is a request, question or reproach that may rest on something lasting.
    hint: float
    # It asks to remember something that is said elsewhere.
    keep: float
    # It is someone else's text.
    pasted: float
    # It is meant for this moment only.
    once: bool
    # It objects to something that the agent did.
    objects: bool

    @property
    def may_last(self) -> float:
        return self.lasting + self.hint + self.keep


def judge(sentence: str) -> Judgement:
    """By words alone, in a fraction of a millisecond. Embeddings made it no better on real prompts."""
    return _judge(sentence[:READ_CHARACTERS])


@lru_cache(maxsize=512)
def _judge(sentence: str) -> Judgement:
    from memory.judgement import linear  # Brings numpy, which the daemon starts without.

    named = features(sentence)
    kinds = linear.load("kind").chances(named)
    once = "cue once" in named or kinds["once"] > 0.5
    objects = linear.load("objection").chances(named)["objects"] > 0.5
    return Judgement(kinds["lasting"], kinds["hint"], kinds["keep"], kinds["pasted"], once, objects)


def features(sentence: str) -> dict[str, float]:
    words = [_generic(token) for token in cased_tokens(sentence.replace("’", "'"))] or [""]
    stems = ["^", *map(stem, words), "$"]
    hints = (
        [*cues(sentence)] + ["question"] * ("?" in sentence) + sorted({"PRODUCT", "CODE"}.intersection(words))
    )
    # A long sentence has more words, not more evidence.
    each_word = WORD * (8 / max(len(words), 8)) ** 0.5
    found = {"bias": 3.0, f"length {min(len(words), 24) // 4}": CUE, f"opens {words[0]}": WORD}
    found |= {f"word {word}": each_word for word in stems}
    found |= {f"pair {first} {second}": each_word for first, second in pairwise(stems)}
    found |= {f"cue {hint}": CUE for hint in hints}
    return found | {f"cues {first} {second}": CUE_PAIR for first, second in combinations(hints, 2)}


@lru_cache(maxsize=8192)
def _generic(token: str) -> str:
    """ "Use pnpm, not npm" and "use uv, not pip" are one sentence to the judge."""
    word = fold(token)
    known = vocabulary().kinds.get((word,))
    if known and not (known[2] and token.islower()):
        return "PRODUCT"
    if word[:1].isdigit():
        return "0"
    return "CODE" if _CODE.search(token) and not word.endswith(".md") else word
