from pathlib import Path

from agents.adapter import Agent


class OpenCode(Agent):
    name = "opencode"
    title = "OpenCode"
    variables = ("XDG_CONFIG_HOME", "XDG_DATA_HOME")

    shell_marks = ("OPENCODE",)
    resume = "opencode --session"

    @property
    def folder(self) -> Path:
        return self.moved_by("XDG_CONFIG_HOME", self.user / ".config") / "opencode"
