"""Naming the agent that held a conversation, and the command that takes it up again."""

import shlex

from agents.catalog import kinds


def title_of(agent: str) -> str:
    if agent in kinds():
        return kinds()[agent].title
    return "Chat" if agent == "naseem" else agent.capitalize()


def resume_command(agent: str, session: str, cwd: str) -> str:
    """Empty for an agent without one. Most find a conversation only from its own folder."""
    resume = kinds()[agent].resume if agent in kinds() else ""
    if not resume or session.startswith("-"):
        return ""
    return f"cd {shlex.quote(cwd)} && " * bool(cwd) + f"{resume} {shlex.quote(session)}"
