from pathlib import Path

from agents.adapter import Agent
from agents.adapters.pi.reader import PiReader
from agents.readers.base import Store


class Pi(Agent):
    name = "pi"
    title = "Pi"
    variables = ("PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR")

    shell_marks = ("PI_CODING_AGENT", "PI_SESSION_ID")
    resume = "pi --session"

    @property
    def folder(self) -> Path:
        return self.moved_by("PI_CODING_AGENT_DIR", self.user / ".pi" / "agent")

    def transcripts(self) -> list[Store]:
        sessions = self.moved_by("PI_CODING_AGENT_SESSION_DIR", self.folder / "sessions")
        return [Store(sessions, "**/*.jsonl", PiReader)]
