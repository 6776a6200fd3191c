"""What the person had one agent write into its own instructions or memory. The others need it too."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

import msgspec

from agents.adapter import Workplace
from agents.catalog import as_connected, known_agents
from agents.edits import added_text
from agents.turn import Turn
from core.text.prose import sentences
from core.text.words import phrases
from memory.filing.rule_files import LONGEST_RULE, Rule, rules_of
from memory.filing.trust import repeats_an_instruction
from memory.judgement.cues import has_cue
from memory.judgement.inviting import invitations
from memory.judgement.points import matter_of
from memory.judgement.remembering import asks_to_write_down

MOST_RULES = 5
# A rule and its reason. What follows is kept only when it takes up more of the person's words.
LONG_ENOUGH = 150

_DIRECTS = phrases("always, never, must, should, do not, don't, only, avoid, prefer, instead of, ^no")
_TASK_STATE = phrases("to.?dos?, where we (?:are|left|got), progress, status, temporar\\w+, next steps?")
_ONLY_BULLETS = re.compile(r"(?:[-*] .*\n(?:\s.*\n)*)+")


@dataclass(frozen=True)
class WrittenDown:
    texts: list[str]
    # The person's sentence that led to it.
    quote: str
    # It went into the person's own file, which holds in every project.
    is_personal: bool
    # It repeats an instruction that a tool had printed.
    is_suspect: bool


def written_down(turn: Turn) -> WrittenDown | None:
    """An agent often writes one point into two files, so a turn has one at most."""
    found = []
    for at, path, is_personal in _edits_of_notebooks(turn):
        texts = _entries_in(added_text(turn.calls[at], path), turn.human)
        if texts and (quote := _what_led_to(" ".join(texts), turn.human)):
            earlier = [each for each in turn.calls[:at] if path not in each.input]
            is_suspect = repeats_an_instruction(
                " ".join(texts), [msgspec.structs.replace(turn, calls=earlier)]
            )
            found.append(WrittenDown(texts, quote, is_personal, is_suspect))
    return max(found, key=lambda each: bool(_DIRECTS.search(each.texts[0])), default=None)


def _edits_of_notebooks(turn: Turn) -> Iterator[tuple[int, str, bool]]:
    """(the call's place in the turn, the file, whether it is the person's own)."""
    edits = [
        (at, path)
        for at, call in enumerate(turn.calls)
        for path in call.edited
        if call.outcome == "ok" and path.endswith((".md", ".mdc", "rules", "hints"))
    ]
    if not edits:
        return
    agents, here = [as_connected(each) for each in known_agents({})], Workplace.at(turn.cwd)
    personal = {path for agent in agents for path in agent.instruction_files(Workplace.at(""))}
    loaded = {path for agent in agents for path in agent.instruction_files(here)}
    for at, named in edits:
        path = Path(turn.cwd, named)
        is_own_memory = path.parent.name == "memory" and not any(map(path.is_relative_to, here.in_repository))
        if path in loaded or is_own_memory:
            yield at, named, path in personal


def _what_led_to(text: str, prompt: str) -> str:
    """Agents also keep these files up to date by themselves, with what is no rule and soon stale."""
    said = sentences(prompt)
    if asked := next(filter(asks_to_write_down, said), ""):
        return "" if _TASK_STATE.search(asked) or has_cue(text, "once") else asked
    if not _DIRECTS.search(text):
        return ""
    remarks = (each for each in said if has_cue(each, "notebook") or each in invitations(prompt))
    return next((each for each in remarks if takes_up(text, each)), "")


def takes_up(text: str, said: str) -> bool:
    """Whether the agent's wording has a good part of what the person's sentence is about."""
    matter = matter_of(said)
    return len(matter & matter_of(text)) >= max(2, len(matter) / 3)


def _entries_in(addition: str, prompt: str) -> list[str]:
    """Loose bullets are a rule each. A section is one, and is kept as far as it fits in whole parts."""
    # A title opens a whole new file, which describes the project.
    if addition.startswith("# "):
        return []
    rules = [replace(rule, words=_prose_of(rule.words)) for rule in rules_of(addition)]
    if _ONLY_BULLETS.fullmatch(f"{addition}\n"):
        return [rule.words for rule in rules] if len(rules) <= MOST_RULES else []
    text = ""
    for part in _parts([rule for rule in rules if rule.words]):
        brings_more = len((matter_of(part) - matter_of(text)) & matter_of(prompt)) > 1
        if len(text + part) >= LONGEST_RULE or (len(text) > LONG_ENOUGH and not brings_more):
            break
        text = f"{text} {part}".strip()
    return [text] if text else []


def _parts(rules: list[Rule]) -> Iterator[str]:
    """Each paragraph, and each list with what leads into it. A heading is given once."""
    given: tuple[str, ...] = ()
    for qualifiers, group in groupby(rules, key=lambda rule: rule.qualifiers):
        first, *rest = (rule.words for rule in group)
        opening = ": ".join([*(each for each in qualifiers if each not in given), first])
        is_a_list = len(qualifiers) > 1
        yield from [" ".join([opening, *rest])] if is_a_list else [opening, *rest]
        given += qualifiers


def _prose_of(words: str) -> str:
    prose = " ".join(words.partition("```")[0].replace("**", "").split())
    return prose if prose.endswith((".", "!", '."')) or not prose else f"{prose}."
