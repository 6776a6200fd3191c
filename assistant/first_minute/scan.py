"""Reads old conversations for statements and lessons, as `python -m assistant.first_minute.scan`.

Unless History is tiny, it runs apart from the daemon, so hooks do not wait for it. Each stage takes the
likeliest material first and has a share of processor time, so a million messages take no longer than a
few thousand.
"""

import os
import sys
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TypeVar

import msgspec

from agents.prompts import typed
from assistant.first_minute.points import Occasion, Point
from core.text.words import plain_words, word_set
from history.conversations import recent_conversations
from history.turns import Prompt, human_prompts, turns_of
from lessons.learning.mistakes import lessons_of
from memory.judgement.points import best_wording, matter_of
from memory.judgement.statements import Statement, heard_in

Item = TypeVar("Item")

READING_SECONDS = 0.3
JUDGING_SECONDS = 1.7
LESSON_SECONDS = 0.6
KEPT_PER_TIER = 5000
# Of a longer prompt, the start and the end say whether it is worth reading early.
SHORT_PROMPT = 600

_TELLING = ("always", "never", "remember", "prefer", "from now on", "my name")
# Words that mark a prompt as worth reading early: first the telling ones, then the merely hopeful.
_TIERS = (
    word_set("""
        always never remember prefer forward reference convention stop told name myself live based speak
        allergic hate siempre nunca toujours jamais immer nie sempre всегда никогда
    """),
    word_set("we our my i don not instead use keep avoid must only rule future"),
)


def scan(sessions: set[str]) -> list[Point]:
    return [*_statements(sessions), *_lessons(sessions)]


def _within(seconds: float, items: Iterable[Item]) -> Iterator[Item]:
    """The clock starts after the first item, which pays for loading."""
    end = None
    for item in items:
        yield item
        end = end or time.thread_time() + seconds
        if time.thread_time() > end:
            return


def _tier(text: str) -> int:
    edges = f"{text[:SHORT_PROMPT]} {text[SHORT_PROMPT:][-200:]}".lower()
    words = plain_words(edges.replace("from now on", "always"))
    return next((tier for tier, cues in enumerate(_TIERS) if not cues.isdisjoint(words)), len(_TIERS))


def _likeliest_prompts(sessions: set[str]) -> list[Prompt]:
    """SQLite finds the telling words in all of History. Of the rest, there is time for the newest."""
    tiers: dict[int, dict[str, Prompt]] = defaultdict(dict)
    for parts in (_TELLING, ("",)):
        for prompt in _within(READING_SECONDS, human_prompts(newest_first=True, containing=parts)):
            if prompt.session in sessions and not prompt.scripted:
                tier = tiers[_tier(prompt.text)]
                if len(tier) < KEPT_PER_TIER:
                    tier[prompt.id] = prompt
    return [prompt for tier in sorted(tiers) for prompt in tiers[tier].values()]


def _statements(sessions: set[str]) -> Iterator[Point]:
    """Nobody can be asked what they meant months ago, so a point has to be sure, or to come back."""
    alike: dict[str, list[Prompt]] = defaultdict(list)
    for prompt in _likeliest_prompts(sessions):
        alike[typed(prompt.text)].append(prompt)
    remarks: dict[frozenset[str], list[tuple[Statement, Occasion]]] = defaultdict(list)
    for text, prompts in _within(JUDGING_SECONDS, alike.items()):
        for found in heard_in(text):
            occasions = [Occasion(found.quote, p.agent, p.session, p.id, p.cwd, p.at) for p in prompts]
            if found.sure:
                yield Point(found.text, found.scope, True, occasions)
            elif not found.points:
                remarks[matter_of(found.text)] += [(found, occasion) for occasion in occasions]
    for tellings in remarks.values():
        occasions = [occasion for _, occasion in tellings]
        texts = list({each.text for each, _ in tellings})
        if wording := best_wording(texts, len({each.session for each in occasions})):
            yield Point(wording.text, tellings[0][0].scope, False, occasions)


def _lessons(sessions: set[str]) -> Iterator[Point]:
    conversations = (each for each in recent_conversations() if each.session in sessions)
    for conversation in _within(LESSON_SECONDS, conversations):
        for turn, found in lessons_of(turns_of(conversation.session)):
            if not turn.scripted:
                occasion = Occasion(found.quote, turn.agent, turn.session, turn.id, turn.cwd, turn.at)
                sure = found.certainty == "sure"
                yield Point(
                    found.text, found.origin, sure, [occasion], found.key, found.tool, found.everywhere
                )


if __name__ == "__main__":
    os.nice(5)
    sys.stdout.buffer.write(
        msgspec.json.encode(scan(msgspec.json.decode(sys.stdin.buffer.read(), type=set[str])))
    )
