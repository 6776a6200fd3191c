"""Triggers for a draft, tried against what the person has asked for before."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import islice

from history.scope import project_of
from history.turns import human_prompts
from memory.models import Project
from skills.learning.steps import is_everyday
from skills.learning.wording import phrases_from
from skills.matching import VERSION, Request
from skills.models import Trail

PROMPTS_TRIED = 2000
# People ask for a new version in any of these words, whichever they used before.
_RELEASING = ("release", "ship", "publish")


@dataclass(frozen=True)
class Trial:
    kept: list[str]
    # Each with the number of conversations about something else in which it would have fired.
    dropped: dict[str, int]
    prompts: int

    def __str__(self) -> str:
        left_out = "".join(
            f" “{phrase}” is left out, as it fits {count} other conversation{'s' * (count > 1)}."
            for phrase, count in self.dropped.items()
        )
        return f"Its triggers were tried on {self.prompts} earlier prompts.{left_out}"


def candidates(requests: Sequence[str], steps: str) -> list[str]:
    """From what was asked, then the ways to ask for a version by its number."""
    phrases = phrases_from(requests)
    return [*phrases, *by_number(" ".join([*phrases, steps]))]


def by_number(about: str) -> list[str]:
    is_a_release = re.search(rf"(?i)\b(?:{'|'.join(_RELEASING)}|git tag)\b", about)
    return [f"{verb} {VERSION}" for verb in _RELEASING] if is_a_release and "version" in about.lower() else []


def tried(
    phrases: Sequence[str], steps: str, projects: Collection[Project], sessions: Collection[str]
) -> Trial:
    """A trigger stays if it fires mostly where the work was done: in `sessions`, or by its steps."""
    did_it = {*sessions}
    for session, trail in Trail.objects.values_list("session", "steps"):
        if any(not is_everyday(signature) and signature in steps for _, signature in trail):
            did_it.add(session)
    prompts = (each for each in human_prompts(newest_first=True) if not each.scripted)
    here = (each for each in prompts if not projects or project_of(each.cwd) in projects)
    requests = [(each.session, Request(each.text)) for each in islice(here, PROMPTS_TRIED)]
    kept, dropped = [], {}
    for phrase in dict.fromkeys(phrases):
        fired = {session for session, request in requests if request.asks_for(phrase)}
        if 2 * len(wrong := fired - did_it) > len(fired & did_it):
            dropped[phrase] = len(wrong)
        else:
            kept.append(phrase)
    return Trial(kept, dropped, len(requests))
