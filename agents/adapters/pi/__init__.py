from pathlib import Path

from agents.adapter import Agent, Allowance, Workplace, first_of
from agents.adapters.pi.reader import PiReader
from agents.hooks import Dialect
from agents.plugins import plugin_text
from agents.readers.base import Store
from agents.settings import OwnFile, Setting


class PiHooks(Dialect):
    """The extension speaks the common dialect."""

    shell_tools, editing_tools = PiReader.shell_tools, PiReader.editing_tools


class Pi(Agent):
    name = "pi"
    title = "Pi"
    variables = ("PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR")

    shell_marks = ("PI_CODING_AGENT", "PI_SESSION_ID")
    session_variables = ("PI_SESSION_ID",)
    resume = "pi --session"

    dialect = PiHooks()
    next_step = "In Pi, run /reload."

    @property
    def folder(self) -> Path:
        return self.moved_by("PI_CODING_AGENT_DIR", self.user / ".pi" / "agent")

    def transcripts(self) -> list[Store]:
        sessions = self.moved_by("PI_CODING_AGENT_SESSION_DIR", self.folder / "sessions")
        return [Store(sessions, "**/*.jsonl", PiReader)]

    def instruction_files(self, workplace: Workplace) -> list[Path]:
        names = ("AGENTS.override.md", "AGENTS.md", "CLAUDE.md")
        folders = (self.folder, *workplace.above)
        return [path for folder in folders for path in first_of([folder / name for name in names])]

    @property
    def servers_file(self) -> Path:
        return self.folder / "mcp.json"

    def settings(self, allow: Allowance) -> list[Setting]:
        text = plugin_text(Path(__file__).with_name("extension.js"), HOOK=self.hook_arguments)
        # Otherwise the model reaches the tools only by writing a script.
        return [
            OwnFile(self.folder / "extensions" / "naseem.js", "extension", text),
            self.server(exposure="direct"),
        ]
