from pathlib import Path

from agents.adapter import Agent, Allowance, Workplace, first_of
from agents.adapters.opencode.reader import OpenCodeReader
from agents.hooks import Dialect
from agents.plugins import plugin_text
from agents.readers.base import Store
from agents.settings import OwnFile, Setting


class OpenCodeHooks(Dialect):
    """The plugin speaks the common dialect."""

    shell_tools, editing_tools = OpenCodeReader.shell_tools, OpenCodeReader.editing_tools


class OpenCode(Agent):
    name = "opencode"
    title = "OpenCode"
    variables = ("XDG_CONFIG_HOME", "XDG_DATA_HOME")

    shell_marks = ("OPENCODE",)
    # Naseem's plugin sets it.
    session_variables = ("OPENCODE_SESSION_ID",)
    resume = "opencode --session"

    dialect = OpenCodeHooks()
    next_step = "Restart OpenCode."

    @property
    def folder(self) -> Path:
        return self.moved_by("XDG_CONFIG_HOME", self.user / ".config") / "opencode"

    def transcripts(self) -> list[Store]:
        data = self.moved_by("XDG_DATA_HOME", self.user / ".local" / "share") / "opencode"
        return [Store(data, "opencode*.db", OpenCodeReader)]

    def transcript_of(self, session: str) -> str:
        return str(self.transcripts()[0].folder / "opencode.db")

    def instruction_files(self, workplace: Workplace) -> list[Path]:
        personal = first_of([self.folder / "AGENTS.md", self.user / ".claude" / "CLAUDE.md"])
        own, other = (
            [folder / name for folder in workplace.in_repository] for name in ("AGENTS.md", "CLAUDE.md")
        )
        return [*personal, *(own if first_of(own) else other)]

    @property
    def servers_file(self) -> Path:
        """The plugin adds the server too, so none of the person's files is edited."""
        return self.folder / "plugins" / "naseem.js"

    def settings(self, allow: Allowance) -> list[Setting]:
        entry = self.server().entry
        server = {"type": "local", "command": [entry["command"], *entry["args"]], "environment": entry["env"]}
        text = plugin_text(Path(__file__).with_name("plugin.js"), HOOK=self.hook_arguments, SERVER=server)
        return [OwnFile(self.servers_file, "plugin", text)]
