"""Naseem's hooks, server and permission in an agent's JSON settings."""

import os
import re
import shlex
from collections.abc import Mapping
from typing import Any

from agents.settings import Hooks
from assistant.connect.json_text import JsonText, Keys

SERVER: Keys = ("mcpServers", "naseem")
ALLOWED: Keys = ("permissions", "allow")


def add_hooks(settings: JsonText, hooks: Hooks) -> None:
    """An existing hook is updated where it stands, since an agent may tie its trust to the position."""
    if settings.was_blank:
        add_keys(settings, hooks.skeleton, ())
    for event, entry in hooks.entries.items():
        if places := _own_hooks(settings, event):
            settings.put((*places[0], "command"), hooks.command)
        else:
            settings.append(("hooks", event), entry)


def remove_hooks(settings: JsonText) -> None:
    for event in _events(settings):
        for place in reversed(_own_hooks(settings, event)):
            is_alone_in_a_group = len(place) > 3 and len(settings.items(*place[:-1])) == 1
            settings.remove(*(place[:-2] if is_alone_in_a_group else place))


def add_keys(settings: JsonText, wanted: Mapping[str, Any], keys: Keys) -> None:
    """Writes `wanted` under `keys`. Other keys that the person added there stay."""
    for key, value in wanted.items():
        if isinstance(value, dict):
            add_keys(settings, value, (*keys, key))
        else:
            settings.put((*keys, key), value)


def empty_containers(settings: JsonText) -> dict[str, str]:
    """The empty lists and objects that Naseem may fill, as the person wrote them."""
    found = {}
    for keys in _containers(settings):
        parent = settings.get(*keys[:-1])
        if (not keys or (isinstance(parent, dict) and keys[-1] in parent)) and not settings.get(*keys):
            found[_label(keys)] = settings.source(*keys)
    return found


def restore_containers(settings: JsonText, before: JsonText, found_empty: dict[str, str]) -> None:
    """Of the containers just emptied, put back those that the person had and remove the rest."""
    for keys in _containers(before):
        if settings.get(*keys) or not before.get(*keys):
            continue
        if re.sub(r"\s", "", settings.source(*keys)) not in ("{}", "[]"):
            continue  # It holds a comment.
        if _label(keys) in found_empty or not keys:
            settings.set_source(keys, found_empty.get(_label(keys), "{}"))
        else:
            settings.remove(*keys)


def _containers(settings: JsonText) -> list[Keys]:
    """The lists and objects that may hold Naseem's settings, innermost first, as they empty."""
    lists = [("hooks", event) for event in _events(settings)]
    return [*lists, ("hooks",), ALLOWED, ("permissions",), ("mcpServers",), ()]


def _events(settings: JsonText) -> list[str]:
    hooks = settings.get("hooks")
    return [name for name in hooks if isinstance(hooks[name], list)] if isinstance(hooks, dict) else []


def _label(keys: Keys) -> str:
    return ".".join(map(str, keys))


def _own_hooks(settings: JsonText, event: str) -> list[Keys]:
    """Where Naseem's hooks stand in an event's list, each item of which is a hook or a group of hooks."""
    places: list[Keys] = []
    for number, item in enumerate(settings.items("hooks", event)):
        if isinstance(item, dict):
            place = ("hooks", event, number)
            places += [place, *((*place, "hooks", n) for n in range(len(settings.items(*place, "hooks"))))]
    return [place for place in places if _is_own(settings.get(*place, "command"))]


def _is_own(command: object) -> bool:
    """Whether it is Naseem's hook, from whichever installation."""
    try:
        program, subcommand, *_ = shlex.split(str(command))
    except ValueError:
        return False
    return (os.path.basename(program), subcommand) == ("naseem", "hook")
