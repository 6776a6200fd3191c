"""Cutting a statement out of a sentence without changing its meaning, and whether it then stands alone."""

import re

from core.text.prose import QUOTATION, clause_spans, is_asserted
from core.text.words import phrases, terms, tokens
from memory.judgement.cues import cues
from memory.judgement.forms import has_the_form_of_a_rule
from memory.judgement.judge import judge
from memory.judgement.openers import bare, closes_with_remember, is_polite_order, says_remember
from memory.judgement.profile import profile_values

# A clause that is less likely than this to last is about the task.
TASK_BELOW = 0.25
LONGEST_REASON = 160
# A clause this short before a statement is its label, as in "Staging only: …".
LONGEST_LABEL = 3
_AFTER_A_LABEL = set(":-–—")
MOST_CLAUSES = 12

_QUALIFIES = phrases("""
    when, whenever, if, unless, before, after, until, every time, each time, any ?time, next time, in, for,
    on, as, except, only, but, not, never, because, since, otherwise, which, so that, or, and, like, e\\.g
""")
_GOES_ON = phrases(r"""
    because, otherwise, except, unless, only, but, instead, not even, it, it's, its, that's, that, they,
    not (?:for|on|in|when|if), (?:for|on|in|when|if) [\w ]+ only,
    those, the (?:only )?(?:reason|exception), last time, (?:we|i) (?:got|were|was|lost|had|hit)
""")
_EXCEPTS = phrases("though, except, exceptions?, however, (?:is|are) (?:fine|ok|okay|allowed)")
_RETRACTS = re.compile(
    r"(?i)(?:actually|wait|no\b(?! \w)|scratch that|or rather|i mean|sorry|just kidding|jk)"
)
_NAMES_THE_TOPIC = re.compile(r"(?i)(?:about|regarding|re|for|in|on|as for)\b[^,]{3,40}$")
_REQUESTS = {"command", "request"}
_REASON = re.compile(r"(?i),? (?:because|since) ")
_WE = re.compile(r"(?i)we\b")
_POINTS_AWAY = re.compile(
    r"(?i)\b(?:this|these|those)\b"
    r"(?! (?:whole )?(?:repo\w*|project|codebase|team|app|package|service|machine|laptop|mac|days))"
    r"|\b(?:above|below|in other|the (?:same|other|first|second|last|latter|former)"
    r"|(?:option|point|issue|step|approach) (?:\d|[a-d]\b))"
    r"|\bthat(?:\W*$|'s\b| (?:again|way|one|in|to|for|with|from|too|on)\b)"
    r"|^(?:\S+ ){1,3}(?:use|do|touch|edit|change|call|run|in|from) that\b"
    r"|^[^,]*\b(?:there\W*$|to it\W*(?:,|$))"
    r"|^(?:\S+ ){0,3}(?:it|it's|its|they|they're|them|he|she|there)\b|^(?:that|then|like|or|not)\b"
)


def statements_in(sentence: str) -> list[str]:
    """The sentence without the requests and reports around its statements. A qualifier or reason stays."""
    spans = clause_spans(sentence)
    if len(spans) == 2 and closes_with_remember(sentence) and not bare(sentence[spans[1][0] :]):
        return [sentence] * is_asserted(sentence)
    runs: list[tuple[int, int]] = []
    is_open = False
    for start, end in spans if len(spans) <= MOST_CLAUSES else ():
        so_far = sentence[runs[-1][0] : start] if is_open else ""
        is_label = (
            len(sentence[start:end].split()) <= LONGEST_LABEL
            and sentence[end:].lstrip()[:1] in _AFTER_A_LABEL
        )
        clause = bare(sentence[start:end])
        # In "that failed because we use pnpm" only the reason lasts.
        is_news = not _REQUESTS.isdisjoint(cues(clause)) or (start == 0 and "pointing" in cues(clause))
        has_a_reason = bool(_REASON.match(sentence, end)) and not is_news
        if _is_beside_the_point(
            sentence[start:end], so_far, stays=len(spans) == 1 or is_label or has_a_reason
        ):
            is_open = False
        elif is_open:
            runs[-1] = runs[-1][0], end
        else:
            runs.append((start, end))
            is_open = True
    return [sentence[start:end] for start, end in runs]


def _is_beside_the_point(clause: str, so_far: str, stays: bool) -> bool:
    text = bare(clause)
    if not (is_polite_order(clause) or says_remember(clause)) and not is_asserted(
        text + "?" * ("?" in clause)
    ):
        return True
    if stays or not text or says_remember(clause) or _QUALIFIES.match(text) or profile_values(text):
        return False
    if judge(clause).lasting >= TASK_BELOW:
        return False
    is_request = not _REQUESTS.isdisjoint(cues(text))
    if not bare(so_far):
        return True
    # After "never do X" an order says what to do instead, and after "always do X" what to do next.
    return is_request and not ("forbidding" in cues(bare(so_far)) or text.lower().startswith("then "))


def goes_on_in(following: str) -> bool:
    """Whether the next sentence gives a statement's reason or exception."""
    is_plain = is_asserted(following) and _REQUESTS.isdisjoint(cues(bare(following)))
    explains = bool(
        _GOES_ON.match(following) or _GOES_ON.match(bare(following)) or _EXCEPTS.search(following)
    ) or (
        _WE.match(following)
        and judge(following).lasting > 0.4
        and not has_the_form_of_a_rule(following)
        and "usage" not in cues(following)
    )
    return bool(explains) and is_plain and len(following) <= LONGEST_REASON


def leans_on_its_neighbours(before: str, following: str) -> bool:
    """Whether the sentence before says what a statement is about, or the next one takes it back."""
    return bool(_NAMES_THE_TOPIC.match(before)) or retracts(following)


def retracts(following: str) -> bool:
    return bool(_RETRACTS.match(following))


def stands_alone(text: str) -> bool:
    """Whether a stranger could tell what it is about. Later clauses may lean on the first."""
    start, end = next(iter(clause_spans(text)), (0, 0))
    is_whole = (
        QUOTATION not in text and not text.endswith(":") and len(terms(text)) >= 2 and len(tokens(text)) >= 3
    )
    return is_whole and not _POINTS_AWAY.search(text[start:end])
