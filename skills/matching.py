"""Which skill, if any, a prompt asks for. A wrong pointer costs more than a missed one."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import takewhile

from core.state import held
from core.text.excerpts import both_ends
from core.text.overlap import share_held
from core.text.words import STOP_WORDS, stem, tokens, word_set
from memory.models import Project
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

# In a trigger, it stands for any version number.
VERSION = "<version>"

_A_VERSION = re.compile(rf"{VERSION}|\b(?:version |v)?\d+(?:\.\d+)+\b|\bv\d+\b")
_CLAUSE_END = re.compile(r"[.!?;:,]\s|\n|\s(?:and|then|so|[—–-])\s", re.IGNORECASE)
# What may come before the word that says what is wanted: "could you please do a release".
_LEADS_IN = word_set("""
    please pls ok okay yes yeah great good alright right now next then and also just again hey hi so finally
    can could would will you we i i'd u let let's lets us s d go ahead time it's its it to want need like
    should ready help me do make run cut start prepare kick off trigger perform get a an the another new this
    that our my quick
""")
_STATES = word_set("""
    is are was were has had have isn't aren't wasn't doesn't didn't won't can't looks seems failed fails broke
    breaks needs need should must keeps says takes took went got
""")
# After one of these, a verb belongs to another clause: "ship what is ready".
_SUBORDINATES = word_set(
    "if when once after before unless what whatever that which because since as i we you it"
)
# What a verb may be followed by, where a noun is followed by the rest of its name: "release notes".
_AFTER_A_VERB = _LEADS_IN | STOP_WORDS | word_set("versionnumber today tonight everything asap quickly")
_ABOUT_A_PROCEDURE = word_set("""
    notes script scripts docs doc config workflow process pipeline checklist log logs date page plan guide job
""")
_PASTED = re.compile(r"```.*?(?:```|\Z)|https?://\S+", re.DOTALL)
_SENTENCE_END = re.compile(r"[.!?;]\s|\n")
_QUOTED = re.compile(r"[\"“]([^\"“”]{5,50})[\"”]")
_REFUSING = frozenset({"don't", "dont", "never", "without", "not", "skip"})


@dataclass(frozen=True)
class _Trigger:
    words: tuple[str, ...]
    # None asks for exactly these words in a row, small ones included.
    slack: int | None
    declared: bool
    # It must be what a clause asks for, as in "ship it" and unlike "add a ship date".
    leads: bool = False


class _Sentence:
    def __init__(self, text: str) -> None:
        self.tokens = _tokens(text)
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

    def asks_for(self, trigger: _Trigger) -> bool:
        wanted = set(trigger.words)
        roots = zip(self.tokens, self.roots, strict=True)
        at = next(
            (at for at, (token, root) in enumerate(roots) if root in wanted or token not in _LEADS_IN), 0
        )
        if not (self.has(trigger) and self.roots[at] in wanted):
            return False
        end = next(end for end in range(at, len(self.roots) + 1) if wanted <= {*self.roots[:end]})
        following = "".join(self.tokens[end : end + 1])
        # "The release notes" are another thing, and "the release is broken" says something of it.
        is_part_of_a_name = following in _ABOUT_A_PROCEDURE or (
            len(wanted) == 1 and following and following not in _AFTER_A_VERB
        )
        clause = takewhile(lambda token: token not in _SUBORDINATES, self.tokens[at : end + 4])
        return not is_part_of_a_name and _STATES.isdisjoint(clause)


class Request:
    """A prompt, as far as it can ask for a skill."""

    def __init__(self, prompt: str) -> None:
        self._text = text = both_ends(_PASTED.sub("\n", prompt), CHARACTERS_AT_EACH_END)
        self._sentences = [_Sentence(sentence) for sentence in _SENTENCE_END.split(text)]
        self.roots = {root for sentence in self._sentences for root in sentence.roots}

    def has(self, trigger: _Trigger) -> bool:
        if not self.roots.issuperset(trigger.words):
            return False
        if trigger.leads:
            return any(_Sentence(clause).asks_for(trigger) for clause in _CLAUSE_END.split(self._text))
        return any(sentence.has(trigger) for sentence in self._sentences)

    def asks_for(self, phrase: str) -> bool:
        """Whether it would set off this trigger of a learned skill."""
        trigger = _trigger(phrase, declared=True, leads=True)
        return trigger is not None and self.has(trigger)


class _Index:
    def __init__(self, skills: list[Skill], switches: bytes | None) -> None:
        self.skills, self.switches = skills, switches
        self.by_word: dict[str, list[tuple[Skill, _Trigger]]] = defaultdict(list)
        for skill in skills:
            for phrase in triggers_of(skill):
                if trigger := _trigger(phrase, bool(skill.triggers), skill.is_learned):
                    self.by_word[max(trigger.words, key=len)].append((skill, trigger))


@dataclass
class _Latest:
    index: _Index = field(default_factory=lambda: _Index([], None))
    outdated: bool = True


_latest = held(_Latest())


def match(prompt: str, project: Project | None) -> Skill | None:
    """The skill, of those that are on here, whose most specific trigger the prompt has."""
    index = current_index()
    if not index.skills:
        return None
    request = Request(prompt)
    candidates = (each for root in request.roots for each in index.by_word.get(root, ()))
    found = [
        (skill, trigger) for skill, trigger in candidates if request.has(trigger) and skill.serves(project)
    ]
    found.sort(
        key=lambda each: (not each[1].declared, -len(each[1].words), not each[0].projects, each[0].name)
    )
    return next((skill for skill, trigger in found if not _is_excluded(skill, trigger, request.roots)), None)


def triggers_of(skill: Skill) -> list[str]:
    """Its own or, when it declares none, its name and the phrases that its description quotes."""
    name = skill.name.replace("-", " ").replace("_", " ")
    if skill.triggers:
        return skill.triggers
    # One word, such as "linear", says too little unless the skill is asked for.
    quoted = [phrase for phrase in _QUOTED.findall(skill.description) if len(_content(phrase)) > 1]
    return [name if len(tokens(name)) > 1 else f"{name} skill", *quoted]


def library_changed(_topic: str = "") -> None:
    _latest.outdated = True


def current_index() -> _Index:
    switches = reading.read(library.SWITCHES)
    if (
        _latest.outdated
        or switches.content != _latest.index.switches
        or len(switches.entries) <= CHECKED_ON_EVERY_PROMPT
    ):
        _latest.outdated = False
        skills = library.offered_skills()
        if switches.content != _latest.index.switches or list(map(id, skills)) != list(
            map(id, _latest.index.skills)
        ):
            _latest.index = _Index(skills, switches.content)
    return _latest.index


@lru_cache(maxsize=256)
def _trigger(phrase: str, declared: bool, leads: bool) -> _Trigger | None:
    every, content = tuple(map(_root, _tokens(phrase))), _content(phrase)
    if VERSION in phrase:
        # The number is what is released, as it is not in "release notes for 1.6.0".
        return _Trigger(content, 0, declared, leads)
    if len(content) > 1:
        return _Trigger(content, SLACK_WHEN_DECLARED if declared else SLACK_WHEN_DERIVED, declared, leads)
    return _Trigger(every, None, declared, leads) if every else None


def _tokens(text: str) -> list[str]:
    return tokens(_A_VERSION.sub(" versionnumber ", text))


def _is_excluded(skill: Skill, trigger: _Trigger, said: set[str]) -> bool:
    """An exclusion may be a sentence, so most of what sets it apart from the trigger is enough."""
    for phrase in skill.not_for:
        for alternative in re.split(r"\bor\b", re.sub(r"(?i)^not for\b", "", phrase)):
            apart = set(_content(alternative)) - set(trigger.words)
            if share_held(apart, said) >= 0.6:
                return True
    return False


def _content(phrase: str) -> tuple[str, ...]:
    return tuple(_root(token) for token in _tokens(phrase) if token not in STOP_WORDS)


@lru_cache(maxsize=8192)
def _root(token: str) -> str:
    """The stemmer alone leaves "deployment" apart from "deploy", and "planning" from "plan"."""
    return re.sub(r"([b-df-hj-np-tv-z])\1$", r"\1", stem(re.sub(r"(?<=\w{5})ments?$", "", token)))
