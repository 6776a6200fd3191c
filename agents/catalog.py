"""Finds the adapters. None is listed anywhere: a module or package in `agents/adapters/` is an agent."""

import importlib
import pkgutil
from collections.abc import Mapping
from functools import cache

from agents import adapters
from agents.adapter import Agent
from agents.connections import connections
from core.errors import NaseemError


@cache
def kinds() -> dict[str, type[Agent]]:
    """By name, in alphabetical order."""
    found = pkgutil.iter_modules(adapters.__path__, f"{adapters.__name__}.")
    modules = [importlib.import_module(each.name) for each in found]
    defined = [
        kind
        for module in modules
        for kind in vars(module).values()
        if isinstance(kind, type) and issubclass(kind, Agent) and kind.__module__ == module.__name__
    ]
    return {kind.name: kind for kind in sorted(defined, key=lambda kind: kind.name)}


def known_agents(env: Mapping[str, str]) -> list[Agent]:
    return [kind(env) for kind in kinds().values()]


def connectable_agents(env: Mapping[str, str]) -> list[Agent]:
    return [agent for agent in known_agents(env) if agent.servers_file]


def shell_keeps_folder(agent: str) -> bool:
    return agent in kinds() and kinds()[agent].shell_keeps_folder


def as_connected(agent: Agent) -> Agent:
    """The agent where it was connected, which may have been from a shell with other variables."""
    connection = connections().get(agent.name)
    return type(agent)(connection.environment) if connection and connection.environment else agent


def agent_named(name: str, env: Mapping[str, str]) -> Agent:
    for kind in kinds().values():
        if name.lower() in (kind.name, *kind.aliases):
            return kind(env)
    raise NaseemError(f"There is no agent named {name!r}. Choose from {', '.join(kinds())}.")
