"""The sentences of a prompt in which the person speaks for themselves."""

import re
from itertools import takewhile

from core.text.prose import Sentence, typed_sentences
from core.text.words import either, phrases
from memory.judgement.judge import judge
from memory.judgement.openers import is_for_keeps, is_outright

PASTED_ABOVE = 0.5
# The first and last sentences of a long prompt, where people speak for themselves.
EDGE_SENTENCES = 12

_FICTION = phrases(r"""
    ^(?:ok\W+|now |let's |please )?(?:pretend|imagine|act as), role.?play, in character,
    (?:write|draft) (?:an?|some|the) (?:\w+ )?(?:story|poem|bio|persona|dialogue|scene|letter)
""")
_A_VOICE = either("persona, character, essay, prompt, agent, bot, definition, instructions, profile")
_MAY_OPEN_ANOTHER_VOICE = phrases(rf"""
    (?:write|draft|create|make|generate|here's|here is) (?:an?|some|the|my) (?:\S+ ){{0,2}}{_A_VOICE},
    (?:seed|test|sample|demo|mock|fake) (?:data|user), make (?:this|it) sound,
    rule (?:to|for) the (?!repo|project|codebase|team|future)\w+
""")
_NUMBERED_ANSWERS = re.compile(r"(?:^|\s)\d\) ")


def own_sentences(prompt: str) -> list[Sentence]:
    said = list(takewhile(lambda each: not _FICTION.search(each.text), typed_sentences(prompt)))
    if len(said) > 2 * EDGE_SENTENCES:
        marked = [each for each in said[EDGE_SENTENCES:-EDGE_SENTENCES] if is_outright(each.text)]
        said = said[:EDGE_SENTENCES] + marked + said[-EDGE_SENTENCES:]
    lines: dict[int, list[float]] = {}
    for sentence in said:
        lines.setdefault(sentence.line, []).append(judge(sentence.text).pasted)
    # One sentence in a reviewer's manner proves little; a paragraph of them does.
    pasted = {line for line, each in lines.items() if len(each) > 1 and sum(each) > PASTED_ABOVE * len(each)}
    return [sentence for sentence in said if sentence.line not in pasted or is_for_keeps(sentence.text)]


def may_open_another_voice(sentence: str) -> bool:
    """After "write the prompt for our bot", an "always" or an "I" may well be the bot's."""
    return bool(_MAY_OPEN_ANOTHER_VOICE.search(sentence))


def answers_by_number(sentence: str) -> bool:
    """ "no 2) always 3) the first" means nothing without the questions."""
    return bool(_NUMBERED_ANSWERS.search(sentence))
