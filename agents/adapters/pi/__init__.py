from pathlib import Path

from agents.adapter import Agent


class Pi(Agent):
    name = "pi"
    title = "Pi"
    variables = ("PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR")

    shell_marks = ("PI_CODING_AGENT", "PI_SESSION_ID")
    resume = "pi --session"

    @property
    def folder(self) -> Path:
        return self.moved_by("PI_CODING_AGENT_DIR", self.user / ".pi" / "agent")
