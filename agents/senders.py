"""Which agent a hook event, a command or a tool call comes from."""

import re
from collections.abc import Mapping
from functools import lru_cache

import msgspec

from agents.adapter import Agent
from agents.catalog import kinds
from agents.connections import connections
from agents.hooks import Event
from core.state import held

# Naseem's own chat sets the first for its commands. Several agents have taken up the second.
_COMMON_MARKS = ("NASEEM_CHAT", "AI_AGENT")


def read_event(route: str, payload: bytes) -> tuple[type[Agent], Event] | None:
    """The event, and the agent that sent it.

    `route` is the agent that the hook was installed for, which need not be the one that ran it.
    """
    try:
        sent = msgspec.json.decode(payload, type=dict)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return None
    borrowers = (each for each in kinds().values() if each.dialect and route in each.dialect.borrows)
    kind = next((each for each in borrowers if each.dialect and each.dialect.is_sender(sent)), None)
    kind = kind or kinds().get(route)
    if not (kind and kind.dialect and (event := kind.dialect.read(sent))):
        return None
    if kind.dialect.borrows:
        # It may send each event once for every agent whose hooks it runs. Only the first route is heard.
        routes = _routes(event.session, tuple(connections()))
        if routes.setdefault(event.name, route) != route:
            return None
    return kind, event


@held
@lru_cache(maxsize=256)
def _routes(session: str, connected: tuple[str, ...]) -> dict[str, str]:
    return {}


def marks() -> list[str]:
    """Every variable that says that a process runs under an agent, or in which conversation."""
    own = ((*kind.shell_marks, *kind.weak_marks, *kind.session_variables) for kind in kinds().values())
    return [*_COMMON_MARKS, *(name for names in own for name in names)]


def in_agent_shell(environment: Mapping[str, str]) -> bool:
    return any(map(environment.get, _COMMON_MARKS)) or agent_behind(environment) is not None


def agent_behind(environment: Mapping[str, str]) -> type[Agent] | None:
    """The MCP client that named itself, or else the agent whose shell this is."""
    if named := kinds().get(environment.get("NASEEM_AGENT", "")):
        return named
    # One agent may start another, and both leave their marks. Claude Code is the one that mostly does.
    for kind in reversed(kinds().values()):
        weak = () if environment.get("NASEEM_IN_TERMINAL") else kind.weak_marks
        if any(map(environment.get, (*kind.shell_marks, *weak))):
            return kind
    return None


def agent_of_client(client: str) -> type[Agent] | None:
    """By the name that an MCP client gives itself, such as `gemini-cli-mcp-client`."""
    return kinds().get(re.split(r"[ _-]", client.lower())[0])
