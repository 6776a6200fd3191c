"""Entries in the wrong file."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from core.text.words import fold, phrases, terms, word_set
from memory.facts import moving
from memory.filing.merging import merge
from memory.judgement.cues import cues
from memory.judgement.profile import assistant_values, profile_values
from memory.models import Project, Scope
from memory.profiles import PRINCIPLES, PROFILES
from memory.store import places
from memory.store.entries import Entry
from memory.store.operations import Add, Operation, removing
from memory.tidy.named_files import named_files
from memory.tidy.signs import LONGEST, reads_as

# How many words a sentence may hold beside the values that a profile takes from it.
FRAME_WORDS = 3

_WHO = r"(?:i|i'm|i am|user|user is|she|he|they|she is|he is)"
_PERSON = phrases(rf"""
    (?:^|my |user's |her |his |their )(?:\w+ )?name(?: is|:), call me, goes by, (?:^|{_WHO} )(?:is )?called,
    (?:^|{_WHO} )(?:\w+ )?(?:lives? in|based in|speaks?|works? (?:as|at|for)), (?:i'm|i am|user is) an?,
    ^(?:work|job|location|languages?):, (?:my|user's) time ?zone
""")
_ANSWERS = phrases(r"""
    ^(?:answer|reply|respond), (?:your|keep|short|brief|long|in) (?:answers?|repl(?:y|ies)),
    (?:short|brief|long|your|keep) responses, explanations?, emojis?, tone, concise, terse, apologi[sz]\w+,
    preamble, jargon, flatter\w*, bullet points, plain (?:english|language),
    (?:ask|tell|show|give|warn) (?:me|the user), ask (?:before|first), be (?:told|asked|brief|more \w+),
    call yourself, your name
""")
_OWN_THINGS = phrases(r"""
    (?:my|user's) (?:\w+ )?(?:laptop|macbook|mac|machine|computer|desktop|editor|shell|terminal|dotfiles),
    (?:my|user's) (?:wife|husband|partner|daughter|son|dog|cat),
    (?:i'm|i am|user is) (?:allergic|colou?r.?blind),
    (?:all|every|any)(?: of)?(?: my| their| the user's)? (?:projects?|repos?), (?:i|user) uses? \S+ as
""")
_A_PROJECT = r"(?:project|repo|repository|codebase)"
_THIS_PROJECT = re.compile(rf"\bthis {_A_PROJECT}\b")
# A folder with such a name is not meant by every sentence that uses the word.
_PLAIN_NAMES = word_set("""
    app api web site website docs server client backend frontend code src test tests work notes project main
    tools scripts config data blog demo home dotfiles infra core cli lib service
""")


@dataclass(frozen=True)
class Move:
    key: str
    operations: list[Operation]
    reason: str
    # The lines of a profile that it sets, and those of them that it writes over.
    lines: frozenset[tuple[str, str]] = frozenset()
    replaced: Sequence[Entry] = ()


class Mover:
    def __init__(self, projects: Sequence[Project], here: Project | None, thorough: bool) -> None:
        self._thorough = thorough
        self._projects = [project for project in projects if project.available]
        self._here = here or (self._projects[0] if len(projects) == len(self._projects) == 1 else None)
        counts = Counter(fold(project.name) for project in projects)
        self._named = {fold(each.name): each for each in self._projects if counts[fold(each.name)] == 1}
        names = "|".join(map(re.escape, sorted(self._named, key=len, reverse=True))) or "(?!)"
        self._mention = re.compile(rf"(?<![\w./-])({names})(?![\w/-]|\.\w)")

    def move(self, entry: Entry) -> Move | None:
        if len(entry.text) > LONGEST or (entry.key in PROFILES and _is_profile_line(entry)):
            return None
        folded = fold(entry.text)
        in_project = entry.key.startswith("@") or bool(entry.owner)

        def belongs(scope: str, signs: re.Pattern[str]) -> bool:
            return reads_as(entry.text, scope, sign=signs.search(folded), thorough=self._thorough)

        if places.file_name(entry.key) != places.LESSONS:
            if entry.key != places.USER and belongs(Scope.USER, _PERSON):
                return _to_profile(entry, Scope.USER, profile_values(entry.text))
            if entry.key != places.AGENT and belongs(Scope.PRINCIPLE, _ANSWERS):
                return None if _THIS_PROJECT.search(folded) else _to_principles(entry)
            if in_project and belongs(Scope.GENERAL, _OWN_THINGS):
                return _to_file(entry, None, "It is about you, and holds in every project.")
        return None if in_project else self._to_project(entry, folded)

    def _to_project(self, entry: Entry, folded: str) -> Move | None:
        names = set(self._mention.findall(folded))
        if len(names) > 1:
            return None
        name = next(iter(names), "")
        word = f"`?{re.escape(name)}`?"
        outright = rf"{word} {_A_PROJECT}\b|\b{_A_PROJECT} {word}|^(?:in|for) {word}[,:]"
        if name and re.search(outright, folded) and not _OWN_THINGS.search(folded):
            return _to_file(entry, self._named[name], f"It is about {self._named[name].name} alone.")
        if self._here and _THIS_PROJECT.search(folded):
            return _to_file(entry, self._here, "It speaks of “this project”, but every project is told it.")
        if entry.key == places.AGENT:
            return None
        project = self._named[name] if name and name not in _PLAIN_NAMES else self._holder_of(entry.text)
        if project and reads_as(entry.text, Scope.PROJECT, sign=True):
            return _to_file(entry, project, f"It is about {project.name} alone.")
        if entry.key == places.USER and reads_as(
            entry.text, Scope.PROJECT, sign="software" in cues(folded), thorough=True
        ):
            return _to_file(entry, self._here, "USER.md is about you only.")
        return None

    def _holder_of(self, text: str) -> Project | None:
        paths = [path for path in named_files(text) if "/" in path and not path.startswith(("/", "."))]
        holders = [p for p in self._projects if paths and all(os.path.exists(p.folder / f) for f in paths)]
        return holders[0] if len(holders) == 1 else None


def _is_profile_line(entry: Entry) -> bool:
    return entry.labelled is not None and len(entry.labelled[0].split()) == 1


def _to_file(entry: Entry, project: Project | None, reason: str) -> Move:
    if entry.key in PROFILES:
        key = places.key_in(project, places.MEMORY)
        return Move(key, [removing(entry), Add(key, entry.text)], reason)
    return Move(places.key_in(project, places.file_name(entry.key)), moving(entry, project), reason)


def _to_principles(entry: Entry) -> Move | None:
    if values := assistant_values(entry.text):
        return _to_profile(entry, Scope.PRINCIPLE, values)
    operations: list[Operation] = [removing(entry), Add(places.AGENT, entry.text, PRINCIPLES)]
    return Move(places.AGENT, operations, "It says how you want to be helped, which is a principle.")


def _to_profile(entry: Entry, scope: str, values: dict[str, str]) -> Move | None:
    """None when the sentence says more than the profile's lines would keep."""
    beside = set(terms(entry.text)) - set(
        terms(" ".join([*values, *values.values(), "user live work speak"]))
    )
    if not values or len(beside) >= FRAME_WORDS:
        return None
    key = places.USER if scope == Scope.USER else places.AGENT
    plan = merge(entry.text, scope, None)
    reason = "It is about you." if scope == Scope.USER else "It is about the assistant."
    lines = frozenset((key, label) for label in values)
    return Move(key, [removing(entry), *plan.operations], reason, lines, plan.replaced)
