"""Naming the agent that held a conversation, and the command that takes it up again."""

import shlex

_TITLES = {"claude": "Claude Code", "naseem": "Chat"}
_RESUMING = {"claude": "claude --resume", "codex": "codex resume"}


def title_of(agent: str) -> str:
    return _TITLES.get(agent, agent.capitalize())


def resume_command(agent: str, session: str, cwd: str) -> str:
    """Empty for an agent without one. Claude Code finds a conversation only from its own folder."""
    if agent not in _RESUMING or session.startswith("-"):
        return ""
    return f"cd {shlex.quote(cwd)} && " * bool(cwd) + f"{_RESUMING[agent]} {shlex.quote(session)}"
