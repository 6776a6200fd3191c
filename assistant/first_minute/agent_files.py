"""Finds and reads the agents' own instruction and memory files. They are only ever read."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from agents.adapter import OwnMemory, Workplace
from agents.catalog import known_agents
from assistant.first_minute.candidates import Home
from history.conversations import find_conversation, folders
from memory.models import Project


@dataclass(frozen=True)
class AgentFile:
    path: Path
    home: Home
    # A project's instruction file came with the project, and has no say in the profiles.
    is_personal: bool


def agent_files(environment: Mapping[str, str]) -> list[AgentFile]:
    found: dict[str, AgentFile] = {}
    for each in _all_files(environment):
        found.setdefault(os.path.realpath(each.path), each)
    return [each for each in found.values() if os.path.isfile(each.path)]


def _all_files(environment: Mapping[str, str]) -> Iterator[AgentFile]:
    agents = known_agents(environment)
    for agent in agents:
        yield from (AgentFile(path, Home(), True) for path in agent.instruction_files(Workplace.at("")))
    for memory in (memory for agent in agents for memory in agent.own_memories()):
        home = _home_of(memory)
        if home and (home.project is None or home.project.keep_history):
            yield from (AgentFile(path, home, True) for path in memory.files)
    for project in Project.objects.filter(keep_history=True):
        root = Workplace([project.folder], [project.folder])
        for path in dict.fromkeys(path for agent in agents for path in agent.instruction_files(root)):
            if path.resolve().is_relative_to(project.folder):
                yield AgentFile(path, Home(project), False)


def _home_of(memory: OwnMemory) -> Home | None:
    cwds = {each.cwd for each in map(find_conversation, memory.sessions) if each}
    cwds = cwds or set(filter(memory.is_for, (*folders(), *Project.objects.values_list("path", flat=True))))
    homes = set(map(Home.of, cwds))
    return homes.pop() if len(homes) == 1 else None
