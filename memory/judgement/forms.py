"""How sure the judge must be to file a statement unasked, by the form that the statement has.

The judge learned from made-up sentences. Real prompts are full of plain declaratives that describe the
task and read to it like facts, so a statement also needs a form that people use for rules and facts.
"""

import re

from core.text.words import fold, phrases
from memory.judgement.cues import cues
from memory.judgement.facts import names_a_product

NEVER = 1.0

_ORDER = re.compile(r"(?:you (?:should |must )?|[\w ]{3,30}[,:] )?(?:always|never(?! ?mind))\b")
_FOR_GOOD = phrases(r"""
    (?:we|i) (?:always|never)(?! \w+ed\b), ever$,
    ^this (?:whole )?(?:repo|project|codebase) (?:uses|runs on|does|targets),
    we(?:'ve| have)? (?:decided|agreed|settled on), ^in this (?:repo|project) we (?!want|have|need),
    our (?:convention|policy|rule), (?:hard|that's the|is the) rule, on purpose,
    we only (?:use|support|deploy|run), ^i (?:prefer|hate|can't stand),
    (?:diesem|este|ce|neste) pro[jy]e\w+,
    ^(?:siempre|nunca|toujours|jamais|immer|nie|sempre|всегда|никогда), wir (?:nutzen|verwenden|benutzen),
    usamos, on utilise
""")
_GENERAL = phrases(r"""
    ^(?:don'?t|do not|avoid|stop \w+ing), ^when(?:ever)? you(?! are|'re| finish| have),
    ^prefer, ^(?:you should )?ask (?:me )?(?:before|first), banned, ha(?:s|ve) to (?:be|stay),
    ^we (?:don'?t|do not)(?! (?:need|have|want|know)), ^we (?:go through|have to support),
    ^(?:in|for|on) this (?:repo\w*|project|codebase|team),
    (?:in|for|on) this (?:repo\w*|project|codebase|team)$
""")
# These specify features as often as they state rules.
_REQUIRES = phrases("^(?:every|all|new), must")
_BAN = re.compile(r"no (?:\w+ ){1,3}(?:in|on|for|without) ")
_ABOUT_THEMSELVES = re.compile(r"(?:my |i'?m |i am |i (?:only )?(?:have|use|work|run) |i don't have )")
_ABOUT_THE_MOMENT = {"past", "failure", "ongoing", "progress", "command", "request", "doubt", "musing"}
_WAY_OF_WORKING = {"workflow", "craft", "answer", "software"}
_NAME = re.compile(r" [A-Z][a-z]")
# One clause that says what something is or does, with no word of complaint.
_STATES = re.compile(
    r"(?!.*(?:[,;]|n't|\b(?:not|already|still|too|just)\b))"
    r"(?:[\w./-]+ ){1,4}(?:is|are|belongs?|defaults?|listens?|needs?|lives?|expires?|starts?) "
)
_SCENARIO = re.compile(r"(?:when|if|now|for|after|first)\b")


def bar_for(text: str, *, is_whole_prompt: bool, beside_a_request: bool) -> float:
    folded, hints = fold(text), set(cues(text))
    is_about_working = bool(hints & _WAY_OF_WORKING) or names_a_product(text)
    if _FOR_GOOD.search(folded):
        return 0.45
    if _REQUIRES.search(folded) and is_about_working:
        return 0.45 if folded.startswith("we must") else 0.72
    if _ORDER.match(folded) or _GENERAL.search(folded):
        # "Never show it to guests" after a request specifies the feature.
        if beside_a_request and not (is_about_working or "team" in hints):
            return NEVER
        return 0.45 if _ORDER.match(folded) else 0.72
    if "usage" in hints:
        return 0.5 if names_a_product(text) or _NAME.search(text) else 0.8
    if hints & _ABOUT_THE_MOMENT or _SCENARIO.match(folded):
        return NEVER
    is_personal = hints & {"machine", "life"} and _ABOUT_THEMSELVES.match(folded)
    if is_personal or "setting" in hints or (hints & {"habit", "passive"} and names_a_product(text)):
        return 0.55 if is_whole_prompt else 0.7
    if {"answer", "you"} <= hints or (is_whole_prompt and _STATES.match(folded)):
        return 0.5
    if "mention" in hints or folded.startswith("i "):
        return NEVER
    return 0.8 if is_whole_prompt and not _BAN.match(folded) else 0.92


def has_the_form_of_a_rule(text: str) -> bool:
    folded = fold(text)
    return bool(_ORDER.match(folded) or _BAN.match(folded)) or any(
        form.search(folded) for form in (_FOR_GOOD, _GENERAL, _REQUIRES)
    )
