from pathlib import Path

from agents.adapter import Agent, Allowance, Workplace
from agents.adapters.copilot.hooks import CopilotHooks
from agents.adapters.copilot.reader import CopilotReader
from agents.readers.base import Store
from agents.settings import OffSwitch, Setting


class CopilotCli(Agent):
    name = "copilot"
    title = "Copilot CLI"
    variables = ("COPILOT_HOME",)

    shell_marks = ("COPILOT_CLI",)
    session_variables = ("COPILOT_AGENT_SESSION_ID",)
    resume = "copilot --resume"

    dialect = CopilotHooks()
    next_step = "Restart Copilot CLI."

    @property
    def folder(self) -> Path:
        return self.moved_by("COPILOT_HOME", self.user / ".copilot")

    def transcripts(self) -> list[Store]:
        return [Store(self.folder / "session-state", "*/events.jsonl", CopilotReader)]

    def transcript_of(self, session: str) -> str:
        return str(self.folder / "session-state" / session / "events.jsonl")

    def instruction_files(self, workplace: Workplace) -> list[Path]:
        names = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md")
        nearby = [folder / name for folder in workplace.in_repository for name in names]
        return [self.folder / "copilot-instructions.md", *nearby]

    @property
    def servers_file(self) -> Path:
        return self.folder / "mcp-config.json"

    @property
    def hooks_file(self) -> Path:
        return self.folder / "hooks" / "naseem.json"

    @property
    def off_switch(self) -> OffSwitch:
        return OffSwitch(self.folder / "settings.json", ("disableAllHooks",), True)

    def settings(self, allow: Allowance) -> list[Setting]:
        """Only a hook could allow a tool in every folder, and its word would override `--deny-tool`."""
        return [self.hooks(), self.server(type="local", tools=["*"])]
