"""Which agents are connected, and since when. `assistant.connect` keeps the record."""

from pathlib import Path

import msgspec

from core.home import home


class Connection(msgspec.Struct):
    """What Naseem has set up for one agent, and what it needs to take that back exactly."""

    connected_at: float | None = None
    environment: dict[str, str] = {}  # the variables that said where its settings are
    skills_folder: str | None = None
    skill_hash: str = ""  # of the SKILL.md that Naseem wrote, to tell when the person has edited it
    file_hashes: dict[str, str] = {}  # likewise of other files that are wholly Naseem's, by path
    allowed_tools: bool = False  # the rule that pre-allows Naseem's tools is Naseem's, not the person's
    allowed_noting: list[str] = []  # likewise the rules for `note` and `context`
    declined_allowing: bool = False  # so that connecting again does not allow them after all
    created: list[str] = []  # files and folders that did not exist before
    found_empty: dict[str, dict[str, str]] = {}  # by file and key: lists and objects as they were written


def record_path() -> Path:
    return home() / "agents.json"


def connections() -> dict[str, Connection]:
    try:
        return msgspec.json.decode(record_path().read_bytes(), type=dict[str, Connection])
    except (FileNotFoundError, msgspec.DecodeError):
        return {}


def connected_at(agent: str) -> float | None:
    """None when it is not connected."""
    return connections().get(agent, Connection()).connected_at


def skills_folders() -> dict[str, Path]:
    """Where each connected agent looks for skills. The name `naseem` is taken in each."""
    return {
        agent: Path(connection.skills_folder)
        for agent, connection in connections().items()
        if connection.connected_at is not None and connection.skills_folder
    }
