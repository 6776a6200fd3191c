"""Finds, with no model, where the person tells a persona how to work from now on."""

import re
from dataclasses import dataclass

from core.text.prose import as_sentence, is_asserted, sentences
from core.text.words import phrases, terms
from memory.judgement.cues import cues
from memory.judgement.facts import read_fact
from memory.judgement.judge import judge
from memory.judgement.openers import bare, is_for_keeps
from memory.judgement.standalone import stands_alone

LONGEST_RULE = 300
RULE_ABOVE = 0.4

# These are for memory, where every agent finds them.
_WIDER = phrases("""
    (?:this|the|our|every|any) (?:repo|repository|project|codebase), everywhere, all of you,
    (?:all|every|any)(?: my| the)? (?:personas?|agents?), ^(?:i|we|my|our)
""")
# "The price" and "the post" are those of the draft in hand.
_ONE_THING = phrases("the, (?<!keep )it, line \\d+")
_ALLOWS = re.compile(
    r"(?i)^(?!the )(.+?) (?:is|are) (?:now )?(?:fine|ok|okay|allowed|welcome)\b"
    r"|^(?:you can|you may|feel free to) (?:use )?(.+)|^(?:forget|drop) the (?:no[ -])?(.+?) rule"
)


@dataclass(frozen=True)
class Correction:
    rule: str
    quote: str


def corrections(prompt: str) -> list[Correction]:
    said = sentences(prompt.replace("’", "'"))
    objects = any(judge(sentence).objects for sentence in said[:2])
    return [
        Correction(as_sentence(bare(sentence)), sentence)
        for sentence in said
        if _is_a_rule(sentence, objects or len(said) == 1)
    ]


def _is_a_rule(sentence: str, answers_the_reply: bool) -> bool:
    rule, found = bare(sentence), judge(sentence)
    if len(rule) > LONGEST_RULE or not (is_asserted(rule) and stands_alone(rule)) or sentence.endswith("?"):
        return False
    if _WIDER.search(rule) or _ALLOWS.match(rule) or "once" in cues(sentence):
        return False
    if is_for_keeps(sentence) or ("standing" in cues(rule) and found.may_last >= RULE_ABOVE / 2):
        return True
    return answers_the_reply and found.may_last >= RULE_ABOVE and not (found.once or _ONE_THING.search(rule))


def lifting(prompt: str, rule: str) -> str:
    """The sentence that allows what the rule forbids, as "Emojis are fine now" does. Or none."""
    for sentence in sentences(prompt):
        allows = _ALLOWS.match(bare(sentence))
        if allows and is_asserted(sentence) and "once" not in cues(sentence) and read_fact(rule).denied:
            allowed = set(terms(allows[allows.lastindex or 0])) - set(terms("now again using"))
            if allowed and allowed <= set(terms(rule)):
                return sentence
    return ""
