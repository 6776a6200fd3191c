"""Finds, with no model, where the person tells a persona how to work from now on."""

import re
from dataclasses import dataclass

from core.text.prose import sentences
from core.text.words import either, phrases

LONGEST_RULE = 300

_OBJECTION = re.compile(
    r"(?:"
    + either("""no, nope, wrong, ugh, actually, not like that, correction, i told you, i said,
    (?:that's|that is|that was|this is|it's) (?:wrong|not right|not what i \\w+),
    (?:that's |that is |that was |this is |it's )?(?:far |way |much )?too \\w+""")
    + r"\s*(?:[,.:;!—–-]+\s*|$))+",
    re.IGNORECASE,
)
_LEAD_IN = re.compile(
    either("""please, and, also, but, just, remember(?: to)?, you (?:should|must|need to), i want you to,
    from now on, going forward, next time, in (?:the )?future""")
    + r"\b[\s,:]*",
    re.IGNORECASE,
)
_STANDING = phrases("""always, never, from now on, going forward, next time, in (?:the )?future, any ?more,
    ever, every time, whenever""")
_PROHIBITION = re.compile(r"(?:don't|do not|no more|avoid|(?:stop|quit) (?:\w+ing))\b", re.IGNORECASE)
_INSTRUCTION = re.compile(
    either("""always, never, when(?:ever)?, use, keep, write, say, call, sign, start, end, open, close, be,
    ask, put, prefer, answer, reply, include, add, leave, skip, cite, check, give, show, spell, address, lead,
    make, run, mention, link""")
    + r"\b",
    re.IGNORECASE,
)
_NOT_A_RULE = phrases("""for now, this time, today, tonight, yet, just once, right now, never ?mind,
    (?:don't|do not) (?:worry|bother|know|think|care|understand|see|forget)""")
# These are for memory, where every agent finds them.
_WIDER = phrases("""(?:this|the|our|every|any) (?:repo|repository|project|codebase), everywhere,
    (?:all|every|any)(?: my| the)? (?:personas?|agents?), all of you""")
_ONE_THING = phrases("(?<!keep )it, that, this, those, these, other, one, again, line \\d+")


@dataclass(frozen=True)
class Correction:
    rule: str
    quote: str


def corrections(prompt: str) -> list[Correction]:
    found = []
    objected = False
    for position, quote in enumerate(sentences(prompt)):
        rule = quote.replace("’", "'")
        if objection := _OBJECTION.match(rule):
            objected, rule = True, rule[objection.end() :]
        standing = bool(_STANDING.search(rule))
        while lead_in := _LEAD_IN.match(rule):
            rule = rule[lead_in.end() :]
        if len(rule.split()) < 2 or len(rule) > LONGEST_RULE or rule.endswith("?"):
            continue
        if _NOT_A_RULE.search(rule) or _WIDER.search(quote):
            continue
        forbids, instructs = _PROHIBITION.match(rule), _INSTRUCTION.match(rule)
        # "Don't touch the tests" after a task is part of that task; as an opening it answers the last reply.
        corrects = (objected and (forbids or instructs)) or (forbids and position == 0)
        if (standing and (forbids or instructs)) or (corrects and not _ONE_THING.search(rule)):
            found.append(Correction(rule[0].upper() + rule[1:] + "." * rule[-1].isalnum(), quote))
    return found
