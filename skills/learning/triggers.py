"""Triggers for a draft, tried against what the person has asked for before."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from core.text.plurals import counted
from history.scope import project_of
from history.turns import Prompt, human_prompts
from memory.models import Project
from skills.learning.steps import Step, is_everyday
from skills.learning.wording import phrases_from, plain_terms, shared_stems
from skills.matching import VERSION, Request
from skills.models import Trail

PROMPTS_TRIED = 2000
# A request may be followed by a question and a "go ahead" before its work is done.
TURNS_OF_A_REQUEST = 3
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
            f" “{phrase}” is left out, as it fits {counted(count, 'other conversation')}."
            for phrase, count in self.dropped.items()
        )
        return f"Its triggers were tried on {self.prompts} earlier prompts.{left_out}"


def candidates(requests: Sequence[str], steps: Sequence[Step]) -> list[str]:
    """From what was asked, then the ways to ask for a version by its number."""
    shared, asking = shared_stems(requests), [Request(each) for each in requests]
    named = plain_terms(" ".join(step.signature for step in steps if not step.is_edit))
    phrases = [
        phrase
        for phrase in phrases_from(requests)
        # Words that are neither shared by the requests nor found in the steps only came before the work.
        if plain_terms(phrase) & {*shared, *(named if " " in phrase else ())}
        and any(each.asks_for(phrase) for each in asking)
    ]
    return [*phrases, *by_number(" ".join([*phrases, *(step.text for step in steps)]))]


def by_number(about: str) -> list[str]:
    is_a_release = re.search(rf"(?i)\b(?:{'|'.join(_RELEASING)}|git tag)\b", about)
    return [f"{verb} {VERSION}" for verb in _RELEASING] if is_a_release and "version" in about.lower() else []


def tried(
    phrases: Sequence[str], steps: str, projects: Collection[Project], asked: Collection[str] = ()
) -> Trial:
    """A trigger stays if it mostly fires on prompts that led to these steps, or on those in `asked`."""
    prompts = (each for each in human_prompts(newest_first=True) if not each.scripted)
    here = list(
        islice((each for each in prompts if not projects or project_of(each.cwd) in projects), PROMPTS_TRIED)
    )
    led_to_it = {*asked, *_leading_to(steps, here)}
    requests = [(each, Request(each.text)) for each in here]
    kept, dropped = [], {}
    for phrase in dict.fromkeys(phrases):
        fired = [prompt for prompt, request in requests if request.asks_for(phrase)]
        right = {each.session for each in fired if each.id in led_to_it}
        wrong = {each.session for each in fired if each.id not in led_to_it}
        # Once may be the very request, made before the work was done this way.
        if len(wrong) > max(1, len(right) / 2):
            dropped[phrase] = len(wrong)
        else:
            kept.append(phrase)
    return Trial(kept, dropped, len(here))


def _leading_to(steps: str, newest_first: Sequence[Prompt]) -> Iterator[str]:
    """The prompts in whose turn, or shortly after, one of the telling steps was run."""
    done = {
        session: {at for at, signature in trail if not is_everyday(signature) and signature in steps}
        for session, trail in Trail.objects.values_list("session", "steps")
    }
    turns_left: Counter[str] = Counter()
    for prompt in newest_first:
        if prompt.position in done.get(prompt.session, ()):
            turns_left[prompt.session] = TURNS_OF_A_REQUEST
        if turns_left[prompt.session]:
            turns_left[prompt.session] -= 1
            yield prompt.id
