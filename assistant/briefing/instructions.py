"""What an agent's own instruction files already say, which a briefing need not repeat."""

import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from agents.adapter import Workplace
from agents.catalog import known_agents
from assistant.briefing.sections import Audience
from core.errors import Unavailable
from core.text.prose import SENTENCE_END
from memory.filing.rule_files import Rule, rules_in
from memory.judgement.facts import read_fact


def already_said(audience: Audience) -> set[str]:
    """For `is_among`."""
    said: set[str] = set()
    for path in _instruction_files(audience):
        with suppress(Unavailable):
            said |= _statements(rules_in(path))
    return said


def is_among(text: str, said: set[str]) -> bool:
    """An entry may be one rule of the file, or several of its sentences."""
    return _wording(text) in said or _sentences(text) <= said


@lru_cache(maxsize=65536)
def _sentences(text: str) -> frozenset[str]:
    return frozenset(map(_wording, SENTENCE_END.split(text)))


@lru_cache(maxsize=65536)
def _wording(text: str) -> str:
    return " ".join(re.findall(r"\w[\w+#]*", text.casefold()))


@lru_cache(maxsize=32)
def _statements(rules: tuple[Rule, ...]) -> frozenset[str]:
    """Whole rules and sentences only: "use npm" is not said by "never use npm", or under "Never:"."""
    said = [rule.text for rule in rules]
    for rule in rules:
        sentences = SENTENCE_END.split(rule.words.replace("**", ""))
        if not read_fact(" ".join(rule.qualifiers)).denied:
            said += [rule.words, *rule.words.splitlines(), *sentences]
        # An entry may have only the nearest of its headings.
        nearest = (*rule.qualifiers, ": ".join(rule.qualifiers[-2:]))
        said += [f"{heading}: {words}" for heading in nearest for words in (rule.words, sentences[0])]
    return frozenset(map(_wording, said)) - {""}


def _instruction_files(audience: Audience) -> list[Path]:
    """Only those that this agent loads. With no agent named, the project's files that any of them does."""
    workplace = Workplace.at(audience.cwd or (audience.project.path if audience.project else ""))
    agents = known_agents(audience.environment)
    if audience.agent:
        return [
            path
            for each in agents
            if each.name == audience.agent
            for path in each.instruction_files(workplace)
        ]
    personal = {path for agent in agents for path in agent.instruction_files(Workplace.at(""))}
    return list({path for agent in agents for path in agent.instruction_files(workplace)} - personal)
