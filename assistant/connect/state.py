"""How each agent stands, read from its own files, for `doctor` and the dashboard."""

import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from agents.adapter import Agent, executable
from agents.catalog import as_connected, connectable_agents
from agents.connections import Connection, connections
from assistant.connect import toml_settings
from assistant.connect.plans import Edit, plan_connect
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
            parts = "hooks and MCP server are" if agent.hooks_file else "MCP server is"
            yield Finding(agent.title, True, f"Its {parts} in place.")
    if not states:
        yield Finding(
            "agents", True, "None was found on this machine.", "Install one, then run `naseem init`."
        )


def _switched_off(agent: Agent) -> list[str]:
    """Settings of the person's own that silence hooks which are in place."""
    if agent.name == "claude" and agent.hooks_file:
        if json.loads(agent.hooks_file.read_bytes()).get("disableAllHooks"):
            return [f"Hooks are off. Remove disableAllHooks from {agent.hooks_file}."]
    elif agent.name == "codex" and agent.servers_file:
        features = toml_settings.parse(agent.servers_file.read_text(encoding="utf-8")).get("features")
        if isinstance(features, dict) and features.get("hooks") is False:
            return [f"Hooks are off. Remove `hooks = false` from [features] in {agent.servers_file}."]
    return []
