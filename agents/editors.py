"""Where VS Code and the editors made from it keep their data, and that of their extensions."""

import sys
from collections.abc import Mapping
from pathlib import Path

from agents.adapter import Agent

VS_CODE = ("Code", "Code - Insiders", "VSCodium")
_HOSTS = (*VS_CODE, "Cursor", "Windsurf")


def editor_folder(environment: Mapping[str, str], editor: str) -> Path:
    """An agent that asks must list XDG_CONFIG_HOME among its variables."""
    user = Path(environment.get("HOME") or Path.home())
    if sys.platform == "darwin":
        return user / "Library" / "Application Support" / editor / "User"
    return user / (environment.get("XDG_CONFIG_HOME") or ".config") / editor / "User"


def extension_folders(agent: Agent, extension: str) -> list[Path]:
    """In each editor that may host it, and on a machine that is reached over SSH."""
    users = [editor_folder(agent.environment, editor) for editor in _HOSTS]
    users.append(agent.user / ".vscode-server/data/User")
    return [user / "globalStorage" / extension for user in users]
