from pathlib import Path

from agents.adapter import Agent
from agents.adapters.copilot.reader import CopilotReader
from agents.readers.base import Store


class CopilotCli(Agent):
    name = "copilot"
    title = "Copilot CLI"
    variables = ("COPILOT_HOME",)

    shell_marks = ("COPILOT_CLI",)
    resume = "copilot --resume"

    @property
    def folder(self) -> Path:
        return self.moved_by("COPILOT_HOME", self.user / ".copilot")

    def transcripts(self) -> list[Store]:
        return [Store(self.folder / "session-state", "*/events.jsonl", CopilotReader)]
