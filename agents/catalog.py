"""The agents that Naseem can connect, and where each keeps its settings."""

import shlex
import shutil
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from agents.connections import connections
from core.errors import NaseemError
from core.home import home

NAMES = ("claude", "codex", "cursor", "gemini")
# Which of Naseem's tools run without the agent asking. Noting must, or each invitation would be a dialog.
Allowance = Literal["none", "noting", "all"]
NOTING_TOOLS = ("note", "context")
_ALIASES = {"claude-code": "claude", "gemini-cli": "gemini"}


@dataclass(frozen=True)
class Agent:
    name: str
    title: str
    found: bool
    environment: dict[str, str]
    servers_file: Path
    hooks_file: Path | None = None
    skills_folder: Path | None = None
    reads_comments: bool = False  # in its JSON
    # By allowance, what lets tools run unasked: rules in the hooks file, or settings in the server's entry.
    allow_rules: Mapping[Allowance, tuple[str, ...]] = field(default_factory=dict)
    allow_settings: Mapping[Allowance, dict[str, Any]] = field(default_factory=dict)
    next_step: str = ""

    @property
    def hook_command(self) -> str:
        return shlex.join([str(executable()), "hook", "--agent", self.name, "--home", str(home())])


def executable() -> Path:
    return Path(sys.executable).with_name("naseem")


def known_agents(env: Mapping[str, str]) -> list[Agent]:
    """Every agent, placed by the caller's environment: the daemon's own may be another shell's."""
    user = Path(env.get("HOME") or Path.home())

    def folder(variable: str, default: Path) -> Path:
        chosen = env.get(variable)
        return user / chosen.removeprefix("~/") if chosen else default

    def is_present(settings: Path, program: str) -> bool:
        return settings.is_dir() or shutil.which(program, path=env.get("PATH")) is not None

    placed_by = {name: env[name] for name in ("HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME") if env.get(name)}
    claude = folder("CLAUDE_CONFIG_DIR", user / ".claude")
    codex = folder("CODEX_HOME", user / ".codex")
    return [
        Agent(
            "claude",
            "Claude Code",
            is_present(claude, "claude"),
            placed_by,
            servers_file=folder("CLAUDE_CONFIG_DIR", user) / ".claude.json",
            hooks_file=claude / "settings.json",
            skills_folder=claude / "skills",
            allow_rules={
                "noting": tuple(f"mcp__naseem__{tool}" for tool in NOTING_TOOLS),
                "all": ("mcp__naseem",),
            },
            next_step="Start a new Claude Code conversation.",
        ),
        Agent(
            "codex",
            "Codex",
            is_present(codex, "codex"),
            placed_by,
            servers_file=codex / "config.toml",
            hooks_file=codex / "hooks.json",
            skills_folder=user / ".agents" / "skills",
            allow_settings={
                "noting": {"tools": {tool: {"approval_mode": "approve"} for tool in NOTING_TOOLS}},
                "all": {"default_tools_approval_mode": "approve"},
            },
            next_step="In Codex, open /hooks and trust Naseem's hooks. Codex skips them until you do.",
        ),
        Agent(
            "cursor",
            "Cursor",
            is_present(user / ".cursor", "cursor"),
            placed_by,
            servers_file=user / ".cursor" / "mcp.json",
            reads_comments=True,
            next_step="Restart Cursor.",
        ),
        Agent(
            "gemini",
            "Gemini CLI",
            is_present(user / ".gemini", "gemini"),
            placed_by,
            servers_file=user / ".gemini" / "settings.json",
            reads_comments=True,
            allow_settings={"all": {"trust": True}},
            next_step="Restart Gemini CLI.",
        ),
    ]


def as_connected(agent: Agent) -> Agent:
    """The agent where it was connected, which may have been from a shell with other variables."""
    connection = connections().get(agent.name)
    return agent_named(agent.name, connection.environment) if connection and connection.environment else agent


def agent_named(name: str, env: Mapping[str, str]) -> Agent:
    wanted = _ALIASES.get(name.lower(), name.lower())
    for agent in known_agents(env):
        if agent.name == wanted:
            return agent
    raise NaseemError(f"There is no agent named {name!r}. Choose from {', '.join(NAMES)}.")
