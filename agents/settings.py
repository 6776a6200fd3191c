"""What connecting puts into an agent's files. `assistant.connect` makes the edits and takes them back."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple


class Hooks(NamedTuple):
    """An item in each of some lists under `hooks`, in a JSON file."""

    path: Path
    command: str
    entries: Mapping[str, Mapping[str, Any]]
    # What a file must hold besides, when Naseem is the one to make it.
    skeleton: Mapping[str, Any] = {}


class Server(NamedTuple):
    """The entry `naseem` under `mcpServers` in a JSON file, or under `mcp_servers` in a TOML file."""

    path: Path
    entry: dict[str, Any]


class AllowRules(NamedTuple):
    """Items of `permissions.allow`, in a JSON file."""

    path: Path
    rules: tuple[str, ...]


class OwnFile(NamedTuple):
    """A file that holds nothing but Naseem's."""

    path: Path
    # What it is to the person: "plugin", "extension".
    part: str
    text: str


Setting = Hooks | Server | AllowRules | OwnFile


class OffSwitch(NamedTuple):
    """A setting of the person's own that silences hooks which are in place."""

    path: Path
    keys: tuple[str, ...]
    off: bool
