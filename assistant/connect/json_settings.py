"""Naseem's hooks, server and permission in an agent's JSON settings."""

import os
import re
import shlex
from typing import Any

from agents.failures import FAILURE_EVENTS
from assistant.connect.json_text import JsonText, Keys

# Seconds. The hook keeps far shorter limits itself; Codex allows SessionEnd no more than 3.
HOOK_TIMEOUTS = {
    "SessionStart": 10,
    "UserPromptSubmit": 5,
    "PreToolUse": 5,
    **dict.fromkeys(FAILURE_EVENTS.values(), 5),
    "Stop": 5,
    "SubagentStart": 5,
    "SessionEnd": 3,
}
SERVER: Keys = ("mcpServers", "naseem")
ALLOWED: Keys = ("permissions", "allow")

# Innermost first, the order in which they empty.
_CONTAINERS: list[Keys] = [
    *(("hooks", event) for event in HOOK_TIMEOUTS),
    ("hooks",),
    ALLOWED,
    ("permissions",),
    ("mcpServers",),
]


def add_hooks(settings: JsonText, agent: str, command: str) -> None:
    """An existing hook is updated where it stands, since Codex ties its trust to the position."""
    for event, timeout in HOOK_TIMEOUTS.items():
        after_a_command = event in FAILURE_EVENTS.values()
        if after_a_command and event != FAILURE_EVENTS[agent]:
            continue
        if places := _own_hooks(settings, event):
            settings.put((*places[0], "command"), command)
        else:
            handler = {"type": "command", "command": command, "timeout": timeout}
            matcher = {"matcher": "Bash"} if after_a_command else {}
            settings.append(("hooks", event), {**matcher, "hooks": [handler]})


def remove_hooks(settings: JsonText) -> None:
    for event in HOOK_TIMEOUTS:
        for place in reversed(_own_hooks(settings, event)):
            shares_group = len(settings.items(*place[:-1])) > 1
            settings.remove(*(place if shares_group else place[:-2]))


def add_server(settings: JsonText, server: dict[str, Any], keys: Keys = SERVER) -> None:
    """Keys that the person added to the entry stay."""
    for key, value in server.items():
        if isinstance(value, dict):
            add_server(settings, value, (*keys, key))
        else:
            settings.put((*keys, key), value)


def empty_containers(settings: JsonText) -> dict[str, str]:
    """The empty lists and objects that Naseem may fill, as the person wrote them."""
    found = {}
    for keys in [*_CONTAINERS, ()]:
        parent = settings.get(*keys[:-1])
        if (not keys or (isinstance(parent, dict) and keys[-1] in parent)) and not settings.get(*keys):
            found[_label(keys)] = settings.source(*keys)
    return found


def restore_containers(settings: JsonText, before: JsonText, found_empty: dict[str, str]) -> None:
    """Of the containers just emptied, put back those that the person had and remove the rest."""
    for keys in [*_CONTAINERS, ()]:
        if settings.get(*keys) or not before.get(*keys):
            continue
        if re.sub(r"\s", "", settings.source(*keys)) not in ("{}", "[]"):
            continue  # It holds a comment.
        if _label(keys) in found_empty or not keys:
            settings.set_source(keys, found_empty.get(_label(keys), "{}"))
        else:
            settings.remove(*keys)


def _label(keys: Keys) -> str:
    return ".".join(map(str, keys))


def _own_hooks(settings: JsonText, event: str) -> list[Keys]:
    return [
        ("hooks", event, group, "hooks", index)
        for group in range(len(settings.items("hooks", event)))
        for index in range(len(settings.items("hooks", event, group, "hooks")))
        if _is_own(settings.get("hooks", event, group, "hooks", index, "command"))
    ]


def _is_own(command: object) -> bool:
    """Whether it is Naseem's hook, from whichever installation."""
    try:
        program, subcommand, *_ = shlex.split(str(command))
    except ValueError:
        return False
    return (os.path.basename(program), subcommand) == ("naseem", "hook")
