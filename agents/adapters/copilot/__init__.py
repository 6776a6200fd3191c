from pathlib import Path

from agents.adapter import Agent


class CopilotCli(Agent):
    name = "copilot"
    title = "Copilot CLI"
    variables = ("COPILOT_HOME",)

    shell_marks = ("COPILOT_CLI",)
    resume = "copilot --resume"

    @property
    def folder(self) -> Path:
        return self.moved_by("COPILOT_HOME", self.user / ".copilot")
