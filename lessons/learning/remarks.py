"""What kind of remark a sentence is. Whether it objects, and is meant to last, is the judge's to say."""

import re
from collections.abc import Sequence
from itertools import takewhile

from core.text.prose import sentences
from core.text.words import plain_words, terms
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
# Where a rule's own words begin. What stands before them says whom it is for.
_RULE_BEGINS = re.compile(
    r"(?i)\b(?:use[sd]?|using|run|never|always|don't|not|no|stop|avoid|prefer|only|instead)\b|`|\S+[./]\w"
)
_OF_US = frozenset(terms("repo project codebase team here told said keep moved switched rule"))
_FOR_THIS_TASK = re.compile(
    r"(?i)\bfor (?:this|that)(?=\W*$|[,;]| (?:so|one|task|run|change)\b)|\bthis one\b"
)
_IN_THE_PRODUCT = re.compile(r"(?i)\bin the (?!repo|project|future|codebase|\w* ?container|terminal|shell)")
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
    is_meant = verdict.objects or contrasts or lasts
    return bool(is_meant) and _is_for_the_agent(sentence) and not (asks(sentence) or verdict.once)


def _is_for_the_agent(sentence: str) -> bool:
    """ "Update the workflow to use bun" sets a task, and "the installer must not use curl" a requirement."""
    lead_in = _RULE_BEGINS.split(without_opening(sentence), maxsplit=1)[0]
    words = takewhile(lambda word: word not in KNOWN, plain_words(lead_in.lower()))
    return _OF_US.issuperset(terms(" ".join(words)))


def is_about_the_task(sentence: str) -> bool:
    """As "use curl for this" and "use bun in the Dockerfile" are."""
    is_placed = _IN_THE_PRODUCT.search(sentence) and not FOR_GOOD.search(sentence)
    return bool(is_placed or _FOR_THIS_TASK.search(sentence))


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
