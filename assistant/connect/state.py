"""How each agent stands, read from its own files, for `doctor` and the dashboard."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from operator import getitem
from typing import Any

from agents.adapter import Agent, executable
from agents.catalog import as_connected, connectable_agents
from agents.connections import Connection, connections
from assistant.connect import toml_settings
from assistant.connect.json_text import JsonText
from assistant.connect.plans import Edit, plan_connect
from core import files
from core.errors import NaseemError
from core.health import Finding


@dataclass(frozen=True)
class AgentState:
    agent: Agent
    connected: bool
    pending: list[Edit]  # what connecting would change
    problems: list[str]  # each says how to fix it


def agent_states(env: Mapping[str, str]) -> list[AgentState]:
    return [agent_state(as_connected(agent)) for agent in connectable_agents(env)]


def agent_state(agent: Agent) -> AgentState:
    connection = connections().get(agent.name, Connection())
    connected = connection.connected_at is not None
    plan = plan_connect(agent, skill=not connected or bool(connection.skill_hash))
    problems = list(plan.problems)
    if connected:
        if parts := " and ".join(edit.part for edit in plan.edits):
            problems.append(f"Missing or out of date: {parts}. Run `naseem connect {agent.name}`.")
        if not os.access(executable(), os.X_OK):
            problems.append(f"{executable()} is missing. Install Naseem again, then run `naseem init`.")
        if not problems:
            problems += _switched_off(agent)
    return AgentState(agent, connected, plan.edits, problems)


def check_agents(env: Mapping[str, str]) -> Iterator[Finding]:
    states = [state for state in agent_states(env) if state.connected or state.agent.found]
    for state in states:
        agent = state.agent
        if not state.connected:
            yield Finding(agent.title, True, "Not connected.", f"`naseem connect {agent.name}` connects it.")
        elif state.problems:
            yield from (Finding(agent.title, False, problem) for problem in state.problems)
        else:
            yield Finding(agent.title, True, "Its hooks and MCP server are in place.")
    if not states:
        yield Finding(
            "agents", True, "None was found on this machine.", "Install one, then run `naseem init`."
        )


def _switched_off(agent: Agent) -> list[str]:
    if not agent.off_switch:
        return []
    path, keys, off = agent.off_switch
    with suppress(NaseemError, ValueError, KeyError, TypeError):
        text = (files.read_bytes(path) or b"").decode()
        data: Any = (
            toml_settings.parse(text) if path.suffix == ".toml" else JsonText(text, comments=True).get()
        )
        if reduce(getitem, keys, data) is off:
            return [f"Hooks are off. Remove {'.'.join(keys)} from {path}."]
    return []
