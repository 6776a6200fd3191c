"""Where VS Code and the editors made from it keep their data, and that of their extensions."""

import sys
from pathlib import Path

from agents.adapter import Agent

VS_CODE = ("Code", "Code - Insiders", "VSCodium")
_HOSTS = (*VS_CODE, "Cursor", "Windsurf")


def editor_folder(agent: Agent, editor: str) -> Path:
    """The agent must list XDG_CONFIG_HOME among its variables."""
    if sys.platform == "darwin":
        return agent.user / "Library" / "Application Support" / editor / "User"
    return agent.moved_by("XDG_CONFIG_HOME", agent.user / ".config") / editor / "User"


def extension_folders(agent: Agent, extension: str) -> list[Path]:
    """In each editor that may host it, and on a machine that is reached over SSH."""
    users = [*(editor_folder(agent, editor) for editor in _HOSTS), agent.user / ".vscode-server/data/User"]
    return [user / "globalStorage" / extension for user in users]
