"""Reads old conversations for statements and lessons, as `python -m assistant.first_minute.scan`.

It runs apart from the daemon, so hooks do not wait for it. Each stage takes the likeliest material
first and has a share of processor time, so a million messages take no longer than a few thousand.
"""

import os
import re
import sys
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TypeVar

import msgspec

from assistant.first_minute.sightings import Occasion, Sighting
from core.text.prose import sentences
from core.text.words import terms, word_set
from history.conversations import recent_conversations
from history.turns import Prompt, human_prompts, turns_of
from lessons.mistakes import lessons_of
from memory.judgement.cues import cues
from memory.judgement.profile import profile_values
from memory.judgement.statements import Statement, lasting_statements

Item = TypeVar("Item")

READING_SECONDS = 0.3
SPLITTING_SECONDS = 0.5
JUDGING_SECONDS = 1.2
LESSON_SECONDS = 0.6
KEPT_PER_TIER = 5000
# A longer prompt is a task's specification, whose rules hold for that task.
SHORT_PROMPT = 600
# How much being said in several conversations multiplies the odds that a sentence is meant to last.
WEIGHT_OF_REPEATS = 4

_WORD = re.compile(r"[^\W\d_]+")
_TELLING = ("always", "never", "remember", "prefer", "from now on", "my name")
# Words that mark a prompt as worth reading early: first the telling ones, then the merely hopeful.
_TIERS = (
    word_set("""
        always never remember prefer forward reference convention stop told name myself live based speak
        allergic hate siempre nunca toujours jamais immer nie sempre всегда никогда
    """),
    word_set("we our my i don not instead use keep avoid must only rule future"),
)
# Nobody can be asked what they meant months ago, so a sentence has to show it: by one of these
# sets of cues, or by coming back in other conversations.
_MEANT_TO_LAST = (
    {"standing"},
    {"remember"},
    {"everywhere"},
    {"habit", "software"},
    {"team", "habit"},
    {"team", "decision"},
    {"self", "preference"},
    {"self", "machine"},
    {"self", "life"},
)
_RULE_LIKE = {"prohibition", "preference", "answer", "habit", "decision"}
_DENIALS = frozenset(terms("no not don't dont never stop"))
_FILLERS = frozenset(terms("always again remember ok btw told said"))
_LABELLED = re.compile(r"[a-z_]+:")


def scan(sessions: set[str]) -> list[Sighting]:
    return [*_statements(sessions), *_lessons(sessions)]


def _within(seconds: float, items: Iterable[Item]) -> Iterator[Item]:
    """The clock starts after the first item, which pays for loading."""
    end = None
    for item in items:
        yield item
        end = end or time.process_time() + seconds
        if time.process_time() > end:
            return


def _tier(text: str) -> int:
    edges = f"{text[:SHORT_PROMPT]} {text[SHORT_PROMPT:][-200:]}".lower()
    words = _WORD.findall(edges.replace("from now on", "always"))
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


def _gist(sentence: str) -> frozenset[str]:
    """The same for "No, don't add emojis" and "Stop adding emojis, please"."""
    return frozenset("not" if term in _DENIALS else term for term in terms(sentence) if term not in _FILLERS)


def _statements(sessions: set[str]) -> Iterator[Sighting]:
    said: dict[frozenset[str], list[tuple[Prompt, str, str]]] = defaultdict(list)
    for prompt in _within(SPLITTING_SECONDS, _likeliest_prompts(sessions)):
        own = sentences(prompt.text)
        for sentence in own:
            # The opening goes along, since it may say that all which follows is make-believe.
            context = prompt.text if len(prompt.text) <= SHORT_PROMPT else f"{own[0]}\n{sentence}"
            said[_gist(sentence)].append((prompt, sentence, context))

    def promise(times: list[tuple[Prompt, str, str]]) -> tuple[int, int, int]:
        conversations, tier = len({prompt.session for prompt, _, _ in times}), _tier(times[0][1])
        return tier - 2 * (conversations > 1), -conversations, len(times[0][2])

    judged: dict[tuple[str, float], list[Statement]] = {}
    for times in _within(JUDGING_SECONDS, sorted(said.values(), key=promise)):
        prompt, sentence, context = min(times, key=lambda each: len(each[0].text))
        is_short = len(prompt.text) <= SHORT_PROMPT
        conversations = len({each.session for each, _, _ in times})
        hints = set(cues(sentence))
        is_plain = any(signs <= hints for signs in _MEANT_TO_LAST) or bool(profile_values(sentence))
        is_rule = is_plain or (is_short and bool(hints & _RULE_LIKE))
        is_repeated = is_short and conversations >= (2 if is_rule else 3)
        if sentence.endswith(":") or not (is_rule or is_repeated):
            continue
        weight = WEIGHT_OF_REPEATS if is_repeated else 1
        if (context, weight) not in judged:
            judged[context, weight] = lasting_statements(context, weight=weight)
        occasions = [Occasion(quote, p.agent, p.session, p.id, p.cwd, p.at) for p, quote, _ in times]
        for found in (each for each in judged[context, weight] if each.quote == sentence):
            # "name: x" is a line of a pasted file, where "my name is x" is the person's.
            if found.scope == "user" and _LABELLED.match(sentence):
                continue
            stands = bool(hints & {"standing", "remember"})
            if is_short or (found.sure and (stands or found.scope == "user")):
                yield Sighting(found.text, found.scope, stands or (is_plain and found.sure), occasions)


def _lessons(sessions: set[str]) -> Iterator[Sighting]:
    conversations = (each for each in recent_conversations() if each.session in sessions)
    for conversation in _within(LESSON_SECONDS, conversations):
        for turn, found in lessons_of(turns_of(conversation.session)):
            if not turn.scripted:
                occasion = Occasion(found.quote, turn.agent, turn.session, turn.id, turn.cwd, turn.at)
                sure = found.certainty == "sure"
                yield Sighting(
                    found.text, found.origin, sure, [occasion], found.key, found.tool, found.everywhere
                )


if __name__ == "__main__":
    os.nice(5)
    sys.stdout.buffer.write(
        msgspec.json.encode(scan(msgspec.json.decode(sys.stdin.buffer.read(), type=set[str])))
    )
