from pathlib import Path

from agents.adapter import Agent
from agents.adapters.opencode.reader import OpenCodeReader
from agents.readers.base import Store


class OpenCode(Agent):
    name = "opencode"
    title = "OpenCode"
    variables = ("XDG_CONFIG_HOME", "XDG_DATA_HOME")

    shell_marks = ("OPENCODE",)
    resume = "opencode --session"

    @property
    def folder(self) -> Path:
        return self.moved_by("XDG_CONFIG_HOME", self.user / ".config") / "opencode"

    def transcripts(self) -> list[Store]:
        data = self.moved_by("XDG_DATA_HOME", self.user / ".local" / "share") / "opencode"
        return [Store(data, "opencode*.db", OpenCodeReader)]
