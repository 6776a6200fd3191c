"""Which sentences may hold something lasting, so that the agent is invited to note it.

Such a remark is also kept, in case it recurs.
"""

import re

from core.text.prose import is_asserted, is_supposed
from memory.judgement.cues import cues
from memory.judgement.forms import has_the_form_of_a_rule, opens_with_an_order
from memory.judgement.judge import judge
from memory.judgement.openers import bare, is_an_aside, is_for_keeps
from memory.judgement.own_words import own_sentences
from memory.judgement.remembering import asks_to_keep_it, told_to_remember

# The judge learns from made-up prompts. In real ones, these signs say more than it gives them credit for.
PER_HINT, FOR_A_STRONG_SIGN, FOR_A_WEAK_SIGN = 0.5, 0.6, 0.2
# About one real prompt in eight has a sentence that reaches this.
ENOUGH = 0.68

_STRONG_SIGNS = {"reproach", "notebook", "forbidding", "insisting"}
_WEAK_SIGNS = {"rule", "norm", "contrast", "craft", "standing"}
# As often a chore as a habit, which the agent can tell better than the judge.
_REMINDS = re.compile(r"(?i)(?:remember|don'?t forget) to\b")


def invitations(prompt: str) -> list[str]:
    """The sentences that may hold something lasting, or need the reply to make sense."""
    return [each.text for each in own_sentences(prompt) if invites(each.text)]


def invites(sentence: str) -> bool:
    found = judge(sentence)
    weight = found.lasting + found.keep + PER_HINT * found.hint
    if _asks_for_it(sentence) or weight >= ENOUGH:
        return True
    return "once" not in cues(sentence) and (_is_marked(sentence) or weight + _signs_in(sentence) >= ENOUGH)


def _asks_for_it(sentence: str) -> bool:
    is_told = "remember" in cues(sentence) and bool(told_to_remember(sentence))
    return is_told or is_for_keeps(sentence) or asks_to_keep_it(sentence)


def _is_marked(sentence: str) -> bool:
    text, hints = bare(sentence), cues(sentence)
    is_news = is_an_aside(sentence) and "request" not in hints
    is_an_order = opens_with_an_order(text) or bool(_REMINDS.match(text))
    return "choice" in hints or ((is_news or is_an_order) and is_asserted(sentence))


def _signs_in(sentence: str) -> float:
    hints = cues(sentence)
    if "confession" in hints or is_supposed(sentence) or " " not in sentence:
        return 0
    is_strong = not _STRONG_SIGNS.isdisjoint(hints) or (
        has_the_form_of_a_rule(bare(sentence)) and is_asserted(sentence)
    )
    return FOR_A_STRONG_SIGN * is_strong + FOR_A_WEAK_SIGN * (not _WEAK_SIGNS.isdisjoint(hints))
