"""Which skill, if any, a prompt asks for. A wrong pointer costs more than a missed one."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache

from core.text.words import STOP_WORDS, stem, tokens
from memory.store import reading
from skills import library
from skills.library import Skill

# A request stands at the start or the end of a prompt; the middle of a long one is pasted material.
CHARACTERS_AT_EACH_END = 400
# Up to this many skills, each prompt checks their files. With more, it relies on `library_changed`.
CHECKED_ON_EVERY_PROMPT = 25
# How many other words may stand among those of a trigger.
SLACK_WHEN_DECLARED = 4
SLACK_WHEN_DERIVED = 1

_PASTED = re.compile(r"```.*?(?:```|\Z)|https?://\S+", re.DOTALL)
_SENTENCE_END = re.compile(r"[.!?;]\s|\n")
_QUOTED = re.compile(r"[\"“]([^\"“”]{5,50})[\"”]")
_REFUSING = frozenset({"don't", "dont", "never", "without", "not", "skip"})


@dataclass(frozen=True)
class _Trigger:
    skill: Skill
    words: tuple[str, ...]
    # None asks for exactly these words in a row, small ones included.
    slack: int | None
    declared: bool


class _Sentence:
    def __init__(self, text: str) -> None:
        self.tokens = tokens(text)
        self.roots = [_root(token) for token in self.tokens]
        self.content = [at for at, token in enumerate(self.tokens) if token not in STOP_WORDS]

    def has(self, trigger: _Trigger) -> bool:
        size, wanted = len(trigger.words), set(trigger.words)
        if trigger.slack is None:
            starts = [
                at for at in range(len(self.roots)) if tuple(self.roots[at : at + size]) == trigger.words
            ]
        else:
            starts = [
                at
                for place, at in enumerate(self.content)
                if self.roots[at] in wanted
                and wanted
                <= {self.roots[near] for near in self.content[place : place + size + trigger.slack]}
            ]
        return any(_REFUSING.isdisjoint(self.tokens[max(at - 2, 0) : at]) for at in starts)


class _Index:
    def __init__(self, skills: list[Skill], switches: bytes | None) -> None:
        self.skills, self.switches = skills, switches
        self.by_word: dict[str, list[_Trigger]] = defaultdict(list)
        for skill in skills:
            for phrase in triggers_of(skill):
                if trigger := _trigger(skill, phrase):
                    self.by_word[max(trigger.words, key=len)].append(trigger)


_index = _Index([], None)
_outdated = True


def match(prompt: str) -> Skill | None:
    """The skill, of those that are on, whose most specific trigger the prompt has."""
    index = current_index()
    if not index.skills:
        return None
    if len(text := _PASTED.sub("\n", prompt)) > 2 * CHARACTERS_AT_EACH_END:
        text = f"{text[:CHARACTERS_AT_EACH_END]}\n{text[-CHARACTERS_AT_EACH_END:]}"
    sentences = [_Sentence(sentence) for sentence in _SENTENCE_END.split(text)]
    found = []
    for sentence in sentences:
        roots = set(sentence.roots)
        candidates = (trigger for root in roots for trigger in index.by_word.get(root, ()))
        found += [each for each in candidates if roots.issuperset(each.words) and sentence.has(each)]
    said = {root for sentence in sentences for root in sentence.roots}
    found.sort(key=lambda each: (not each.declared, -len(each.words), each.skill.name))
    return next((each.skill for each in found if not _is_excluded(each, said)), None)


def triggers_of(skill: Skill) -> list[str]:
    """Its own or, when it declares none, its name and the phrases that its description quotes."""
    name = skill.name.replace("-", " ").replace("_", " ")
    if skill.triggers:
        return skill.triggers
    # One word, such as "linear", says too little unless the skill is asked for.
    quoted = [phrase for phrase in _QUOTED.findall(skill.description) if len(_content(phrase)) > 1]
    return [name if len(tokens(name)) > 1 else f"{name} skill", *quoted]


def library_changed(_topic: str = "") -> None:
    global _outdated
    _outdated = True


def current_index() -> _Index:
    global _index, _outdated
    switches = reading.read(library.SWITCHES)
    if _outdated or switches.content != _index.switches or len(switches.entries) <= CHECKED_ON_EVERY_PROMPT:
        _outdated = False
        skills = library.offered_skills()
        if switches.content != _index.switches or list(map(id, skills)) != list(map(id, _index.skills)):
            _index = _Index(skills, switches.content)
    return _index


def _trigger(skill: Skill, phrase: str) -> _Trigger | None:
    every, content, declared = tuple(map(_root, tokens(phrase))), _content(phrase), bool(skill.triggers)
    if len(content) > 1:
        return _Trigger(skill, content, SLACK_WHEN_DECLARED if declared else SLACK_WHEN_DERIVED, declared)
    return _Trigger(skill, every, None, declared) if every else None


def _is_excluded(trigger: _Trigger, said: set[str]) -> bool:
    """An exclusion may be a sentence, so most of what sets it apart from the trigger is enough."""
    for phrase in trigger.skill.not_for:
        for alternative in re.split(r"\bor\b", re.sub(r"(?i)^not for\b", "", phrase)):
            apart = set(_content(alternative)) - set(trigger.words)
            if apart and len(apart & said) >= math.ceil(0.6 * len(apart)):
                return True
    return False


def _content(phrase: str) -> tuple[str, ...]:
    return tuple(_root(token) for token in tokens(phrase) if token not in STOP_WORDS)


@lru_cache(maxsize=8192)
def _root(token: str) -> str:
    """The stemmer alone leaves "deployment" apart from "deploy", and "planning" from "plan"."""
    return re.sub(r"([b-df-hj-np-tv-z])\1$", r"\1", stem(re.sub(r"(?<=\w{5})ments?$", "", token)))
