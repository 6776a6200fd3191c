"""How sure the judge must be to file a statement unasked, by the form that the statement has.

Real prompts are full of plain declaratives that describe the task and read like facts. So a statement needs
a form that people use for rules, unless the agent had no work to do about it.
"""

import re

from core.text.prose import clauses
from core.text.words import fold, phrases
from memory.judgement.cues import cues
from memory.judgement.facts import names_a_product, read_fact

NEVER = 1.0
# By form: "always" or "never" about the way of working, other words that say "for good", a bare order, and a
# requirement, which specifies a feature as often as it states a rule.
HABIT, OUTRIGHT, ORDER, REQUIREMENT = 0.3, 0.5, 0.75, 0.87
# What an agent is only told: one clause that says what something is, and anything else.
FACT, REMARK = 0.28, 0.7

# With more words than these, a rule is tangled with other things, and the agent is asked to draw it out.
LONGEST_RULE, LONGEST_CLAUSE = 36, 20

# What may stand before an order: a label, or the occasion on which it holds.
_OCCASION = r"[\w ]{3,30}[,:] |(?:when(?:ever)?|if|before|after) (?:you|\w+ing)\b[^,]{3,60}?,? "
_ADDRESS = r"you (?:should |must |need to |have to )?|we (?:should|must|need to|have to) |let'?s "
# "Never on mobile" answers a question, "always getting a 502" reports, and "always answers" describes.
_NO_IMPERATIVE = r"on|in|at|for|with|the|an?|be \w+ed|\w{3,}ing|\w{2,}[^sua\W]s|(?!embed)\w{2,}[^e\W]ed"
_ORDER = re.compile(
    rf"(?:{_OCCASION})?(?:{_ADDRESS})?(?:always|never(?! ?mind))\b(?! (?:{_NO_IMPERATIVE})(?![\w-]))"
)
_FOR_GOOD = phrases(r"""
    (?:we|i) (?:always|never)(?! \w+ed\b), ever$,
    ^this (?:whole )?(?:repo|project|codebase) (?:uses|runs on|does|targets),
    we(?:'ve| have)? (?:decided|agreed|settled on)(?!,),
    ^in this (?:repo|project) we (?!want|have|need),
    our (?:convention|policy|rule), (?:hard|that's the|is the) rule, on purpose,
    we only (?:use|support|deploy|run), ^i (?:prefer|hate|can't stand),
    (?:diesem|este|ce|neste) pro[jy]e\w+,
    ^(?:siempre|nunca|toujours|jamais|immer|nie|sempre|всегда|никогда), wir (?:nutzen|verwenden|benutzen),
    usamos, on utilise
""")
_GENERAL = phrases(r"""
    ^(?:don'?t|do not)(?! (?:like|love|know|understand|see|get it|care|worry|mind|really)\b),
    ^(?:avoid|stop \w+ing), ^when(?:ever)? you(?! are|'re| finish| have),
    ^prefer, ^(?:you should )?ask (?:me )?(?:before|first), banned, ha(?:s|ve) to (?:be|stay),
    ^we (?:don'?t|do not)(?! (?:need|have|want|know)), ^we (?:go through|have to support),
    ^(?:in|for|on) this (?:repo\w*|project|codebase|team),
    (?:in|for|on) this (?:repo\w*|project|codebase|team)$
""")
_REQUIRES = phrases("^(?:every|all|new)(?! (?:you|i|we)\\b), must")
_BAN = re.compile(r"no (?:\w+ ){1,3}(?:in|on|for|without) ")
_ABOUT_THEMSELVES = re.compile(r"(?:my |i'?m |i am |i (?:only )?(?:have|use|work|run) |i don't have )")
# What something of theirs is, or what they are new to.
_ABOUT_THEIR_SETUP = re.compile(
    r"(?:(?:my|our) (?:[\w.-]+ ){1,3}(?:is|are|runs|lives)|we(?:'re| are) (?:hosted|deployed)"
    r"|i(?:'?m| am) (?:new to|learning|a beginner)) (?!not\b)"
)
_ABOUT_THE_MOMENT = {
    "past",
    "failure",
    "ongoing",
    "progress",
    "command",
    "request",
    "doubt",
    "musing",
    "passing",
}
_WAY_OF_WORKING = {"workflow", "craft", "software"}
_NAME = re.compile(r" [A-Z][a-z]")
# One clause that says what something is or does, with no word of complaint.
_STATES = re.compile(
    r"(?!.*(?:[,;]|n't|\b(?:not|already|still|too|just|than)\b))"
    r"(?:[\w./-]+ ){1,4}(?:is|are|belongs?|defaults?|listens?|needs?|lives?|expires?|starts?|must) "
)
_SUBORDINATE = re.compile(" (?:when|while|after|between) ")
_OPENS_WITH_US = re.compile(r"(?i)(?:i|we|you|it)\b")
_OF_THE_TASK = phrases(
    "still, just, (?:i|we|you) (?:asked|said|told|were|was), (?:are|am) (?:in|on|at) (?:the )?step"
)
# An agent may answer in words alone to a slash command, a line of code, a wish or an unmarked question.
_IS_NO_NEWS = re.compile(
    r"^\W|\w\(|\b(?:want|like|need) you to\b|\b(?:how|what|why|whether|can i)\b|^(?:any|does|do|is)\b"
    r"|\b(?:i'?m|i am|we'?re|we are) (?:\w+ly |now )?(?:in|at|curious|concerned|sure)\b"
)
_SCENARIO = re.compile(r"(?:when|if|now|for|after|first)\b")


def bar_for(text: str, *, beside_a_request: bool) -> float:
    folded, hints = fold(text), set(cues(text))
    if len(text.split()) > LONGEST_RULE or "confession" in hints:
        return NEVER
    if _FOR_GOOD.search(folded):
        return OUTRIGHT
    if not (_ORDER.match(folded) or _GENERAL.search(folded)):
        return NEVER if _runs_on(text) else _bar_for_a_statement(text)
    # "Never show it to guests" after a request specifies the feature.
    if beside_a_request and not (_is_about_the_code(text) or "team" in hints):
        return NEVER
    if _ORDER.match(folded):
        return HABIT if _is_about_working(text) else OUTRIGHT
    return NEVER if _runs_on(text) else ORDER


def _bar_for_a_statement(text: str) -> float:
    folded, hints = fold(text), set(cues(text))
    if "usage" in hints:
        return ORDER if names_a_product(text) or _NAME.search(text) else REQUIREMENT
    is_theirs = _ABOUT_THEIR_SETUP.match(folded) or (
        hints & {"machine", "life"} and _ABOUT_THEMSELVES.match(folded)
    )
    is_required = _REQUIRES.search(folded) and _is_about_working(text)
    has_a_form = is_required or _BAN.match(folded) or (is_theirs and not _is_of_the_moment(text))
    return REQUIREMENT if has_a_form and len(text.split()) <= LONGEST_CLAUSE else NEVER


def _runs_on(text: str) -> bool:
    return any(len(clause.split()) > LONGEST_CLAUSE for clause in clauses(text))


def bar_when_only_told(text: str, *, is_whole_prompt: bool) -> float:
    """For a short prompt that the agent answered without using a tool. It was no report or request, then."""
    if _is_of_the_moment(text) or _IS_NO_NEWS.search(fold(text)) or len(text.split()) > LONGEST_CLAUSE:
        return NEVER
    return FACT if is_whole_prompt and _STATES.match(fold(text)) else REMARK


def _is_about_working(text: str) -> bool:
    """Rather than about what the program does."""
    return "answer" in cues(text) or _is_about_the_code(text)


def _is_about_the_code(text: str) -> bool:
    return not _WAY_OF_WORKING.isdisjoint(cues(text)) or names_a_product(text) or " --" in text


def _is_of_the_moment(text: str) -> bool:
    return not _ABOUT_THE_MOMENT.isdisjoint(cues(text)) or bool(_SCENARIO.match(fold(text)))


def is_a_statement(text: str) -> bool:
    """After "remember", "the scroll position" asks for a feature, and "I asked for two" recalls the task."""
    has_a_verb = read_fact(_SUBORDINATE.split(text)[0]).subject or _OPENS_WITH_US.match(text)
    return bool(has_a_verb or has_the_form_of_a_rule(text)) and not _OF_THE_TASK.search(text)


def opens_with_an_order(text: str) -> bool:
    return bool(_ORDER.match(fold(text)))


def has_the_form_of_a_rule(text: str) -> bool:
    folded = fold(text)
    return bool(_ORDER.match(folded) or _BAN.match(folded)) or any(
        form.search(folded) for form in (_FOR_GOOD, _GENERAL, _REQUIRES)
    )
