"""The last word on order, once the best candidates' texts are at hand."""

import re
import string
from collections import Counter

import msgspec

from agents.messages import Message
from history.search.query import Query, words_of
from history.search.snippets import flatten

_SEPARATORS = f"{string.punctuation}{string.whitespace}\0".encode()
VERBATIM = 0.5
# Each further hit from one conversation counts this much less, down to a floor.
CROWDING, CROWDING_FLOOR = 0.95, 0.5
# How well a later message must match, beside an earlier one, to count as being about the same thing.
SAME_SUBJECT = 0.6
AMENDS = re.compile(
    r"\b(?:no longer|any ?more|instead of|from now on|change of plan|changed? (?:my|our) mind|scratch that"
    r"|on second thought|supersed\w+|amend\w*|revis(?:ed|ing)|revert(?:ed|ing)|revers(?:ed|ing)|rolled back"
    r"|(?:switch|mov|migrat|chang|rais|lower|bump|reduc|increas)(?:ed|ing) [^.\n]{0,60}?\b(?:to|from)"
    r"|replac(?:ed|ing)|dropp(?:ed|ing) (?:the|our)|(?:is|are|we) now|now uses?|after all)\b"
    r"|\b(?:update|correction|actually)[:,]"
)
_ASKS_FOR_THE_PAST = re.compile(
    r"\b(?:original\w*|initial\w*|first|before|previous\w*|used to|when did)\b", re.I
)


class Candidate(msgspec.Struct):
    message: Message
    session: str
    agent: str
    cwd: str
    title: str
    score: float


def order(query: Query, candidates: list[Candidate]) -> list[Candidate]:
    texts = {candidate.message.number: flatten(candidate.message.text[:20_000]) for candidate in candidates}
    phrase = _bare(flatten(query.text))
    for candidate in candidates if len(words_of(query.text)) > 1 else ():
        if phrase in _bare(texts[candidate.message.number]):
            candidate.score *= 1 + VERBATIM
    _sort(candidates)
    if not query.period and not _ASKS_FOR_THE_PAST.search(query.text):
        _lift_amendments(candidates, texts)
    candidates = _without_copies(candidates)
    taken: Counter[str] = Counter()
    for candidate in candidates:
        candidate.score *= max(CROWDING ** taken[candidate.session], CROWDING_FLOOR)
        taken[candidate.session] += 1
    _sort(candidates)
    return candidates


def _bare(text: str) -> bytes:
    """Without spaces and punctuation, which change when an error is copied."""
    return text.encode().translate(None, _SEPARATORS)


def _sort(candidates: list[Candidate]) -> None:
    candidates.sort(key=lambda c: (round(c.score, 4), c.message.at, c.message.number), reverse=True)


def _lift_amendments(candidates: list[Candidate], texts: dict[int, str]) -> None:
    """A later message that changes what the best hit settled goes above it."""
    if not candidates:
        return
    best = candidates[0]
    floor = best.score * SAME_SUBJECT
    for later in sorted(candidates[1:8], key=lambda candidate: candidate.message.at):
        if (
            later.message.at > best.message.at
            and later.score >= floor
            and AMENDS.search(texts[later.message.number])
        ):
            later.score, best = best.score * 1.02, later
    _sort(candidates)


def _without_copies(candidates: list[Candidate]) -> list[Candidate]:
    """A commit is one hit at most, and none for text that its conversation gives as well."""
    originals = {candidate.message.text for candidate in candidates if candidate.agent != "commit"}
    kept, commits = [], set()
    for candidate in candidates:
        if candidate.agent == "commit":
            copied = candidate.message.kind != "commit" and candidate.message.text in originals
            if copied or candidate.session in commits:
                continue
            commits.add(candidate.session)
        kept.append(candidate)
    return kept
