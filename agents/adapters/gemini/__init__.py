import json
from pathlib import Path

from agents.adapter import NOTING_TOOLS, Agent, Allowance, Workplace
from agents.adapters.gemini.hooks import GeminiHooks
from agents.adapters.gemini.reader import GeminiReader, OlderGeminiReader
from agents.readers.base import Store
from agents.settings import OffSwitch, OwnFile, Setting

# At the lowest priority, so that any rule of the person's own wins.
_POLICY = f"""\
[[rule]]
mcpName = "naseem"
toolName = {json.dumps(NOTING_TOOLS)}
decision = "allow"
priority = 0
"""


class GeminiCli(Agent):
    name = "gemini"
    title = "Gemini CLI"
    aliases = ("gemini-cli",)
    variables = ("GEMINI_CLI_HOME",)

    shell_marks = ("GEMINI_CLI",)
    resume = "gemini --resume"

    dialect = GeminiHooks()
    reads_comments = True
    next_step = "Restart Gemini CLI."

    @property
    def folder(self) -> Path:
        return self.moved_by("GEMINI_CLI_HOME", self.user) / ".gemini"

    @property
    def servers_file(self) -> Path:
        return self.folder / "settings.json"

    def transcripts(self) -> list[Store]:
        return [
            Store(self.folder / "tmp", "*/chats/*.jsonl", GeminiReader),
            Store(self.folder / "tmp", "*/chats/*/*.jsonl", GeminiReader),
            Store(self.folder / "tmp", "*/chats/session-*.json", OlderGeminiReader),
        ]

    @property
    def hooks_file(self) -> Path:
        return self.servers_file

    @property
    def off_switch(self) -> OffSwitch:
        return OffSwitch(self.hooks_file, ("hooksConfig", "enabled"), False)

    def instruction_files(self, workplace: Workplace) -> list[Path]:
        return [folder / "GEMINI.md" for folder in (self.folder, *workplace.in_repository)]

    def settings(self, allow: Allowance) -> list[Setting]:
        policy = [OwnFile(self.folder / "policies" / "naseem.toml", "policy", _POLICY)] * (allow == "noting")
        return [self.hooks(), self.server(trust=True) if allow == "all" else self.server(), *policy]
