"""What kind of remark a sentence is. Whether it objects, and is meant to last, is the judge's to say."""

import re
from collections.abc import Sequence

from core.text.prose import sentences
from lessons import signs
from lessons.mentions import opens_with_a_negation
from lessons.programs import ALSO_ENGLISH, KNOWN
from lessons.rules import rule_of
from memory.judgement.judge import judge

# A correction opens the prompt; what comes later is the next task.
SENTENCES_READ = 4
LONGEST = 320
PROBABLY = 0.5
SURELY = 0.9

_OPENING = re.compile(
    r"^(?:(?:no+|nope|nah|stop|wait|hold on|ugh|hey|oh|ok|okay|yes|sorry|actually|again|whoa|argh|non|nein"
    r"|wrong)\s*(?:[,.!:;—–-]+\s*|$)|(?:no+|nope) (?=use|don|do not|never|we|run|please)"
    r"|(?:please|pls|just|and|but),? |(?:i (?:already )?(?:told you|said)|remember|from now on"
    r"|in (?:the )?future)(?: before| that| to)?[,:]? )+",
    re.IGNORECASE,
)
FOR_GOOD = re.compile(r"(?i)\b(?:always|never(?! ?mind)|ever|from now on|in this (?:repo|project))\b")
READS_AS_A_RULE = re.compile(
    r"(?i)(?:(?:we|you (?:should|must)) )?(?:use|never|always|don't|do not|stop|avoid|prefer|only|run|ask)\b"
    r"|instead of|this (?:repo|project) uses"
)
_EVERYWHERE = re.compile(
    r"\b(?:(?:any|all|every)(?: of)?(?: my)? (?:projects?|repos?)|everywhere"
    r"|(?:this|my) (?:machine|mac|laptop|computer))\b",
    re.IGNORECASE,
)


def was_only_for_now(prompt: str) -> bool:
    """After a denial: "not yet", or "that was a slip"."""
    return any(judge(sentence).once for sentence in sentences(prompt)[:2])


def is_lasting(words: str) -> bool:
    said = [each for each in sentences(words) if not asks(each)]
    return any(FOR_GOOD.search(each) or judge(each).lasting >= SURELY for each in said)


def lays_down_a_rule(sentence: str) -> bool:
    """As "use pnpm, not npm" does, and "now run pnpm" does not."""
    verdict, rule = judge(sentence), rule_of(sentence)
    # Both what to run and what not to are named.
    contrasts = (
        rule.prefer
        and not rule.adds_something
        and any(signs.names(sentence, each.program) for each in rule.avoid)
    )
    lasts = verdict.lasting >= (SURELY if rule.adds_something else PROBABLY)
    return not (asks(sentence) or verdict.once) and bool(verdict.objects or contrasts or lasts)


def holds_everywhere(text: str) -> bool:
    return bool(_EVERYWHERE.search(text))


def prohibition_in(said: Sequence[str]) -> str:
    """The first sentence that says what not to do, if it can be kept as it reads."""
    bare = (without_opening(sentence) for sentence in said if not asks(sentence))
    orders = (each for each in bare if opens_with_a_negation(each) and READS_AS_A_RULE.match(each))
    return next((as_sentence(each) for each in orders if len(each.split()) > 2 and len(each) < LONGEST), "")


def without_opening(sentence: str) -> str:
    return _OPENING.sub("", sentence.replace("’", "'"))


def asks(sentence: str) -> bool:
    return sentence.endswith(("?", "？", "؟"))


def as_sentence(text: str) -> str:
    text = text.strip().rstrip(".!,;: ") if text.endswith("..") else text.strip().rstrip("!,;: ")
    first = re.match(r"[a-z']+(?=\s|,|$)", text)
    # A program's name keeps its case.
    if first and first[0] not in KNOWN - ALSO_ENGLISH:
        text = text[0].upper() + text[1:]
    return text if text.endswith((".", "。")) else f"{text}."
