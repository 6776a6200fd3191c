"""What an agent's own instruction files already say, which a briefing need not repeat."""

import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from agents.adapter import Workplace
from agents.catalog import known_agents
from assistant.briefing.sections import Audience
from core.errors import Unavailable
from memory.filing.rule_files import Rule, rules_in
from memory.judgement.facts import read_fact


def already_said(audience: Audience) -> set[str]:
    """Test an entry with `wording(entry.text) in already_said(...)`."""
    said: set[str] = set()
    for path in _instruction_files(audience):
        with suppress(Unavailable):
            said |= _statements(rules_in(path))
    return said


@lru_cache(maxsize=65536)
def wording(text: str) -> str:
    return " ".join(re.findall(r"\w[\w+#]*", text.casefold()))


@lru_cache(maxsize=32)
def _statements(rules: tuple[Rule, ...]) -> frozenset[str]:
    """Whole rules and sentences only: "use npm" is not said by "never use npm", or under "Never:"."""
    said = [rule.text for rule in rules]
    for rule in rules:
        if not read_fact(" ".join(rule.qualifiers)).denied:
            said += [rule.words, *rule.words.splitlines(), *re.split(r"(?<=[.!?])\s", rule.words)]
        # Imports of 0.1.0 have the nearest heading alone.
        said += [f"{heading}: {rule.words}" for heading in rule.qualifiers]
    return frozenset(map(wording, said)) - {""}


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
