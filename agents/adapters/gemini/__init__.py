from pathlib import Path

from agents.adapter import Agent
from agents.adapters.gemini.reader import GeminiReader, OlderGeminiReader
from agents.readers.base import Store


class GeminiCli(Agent):
    name = "gemini"
    title = "Gemini CLI"
    aliases = ("gemini-cli",)
    variables = ("GEMINI_CLI_HOME",)

    shell_marks = ("GEMINI_CLI",)
    resume = "gemini --resume"

    reads_comments = True
    allow_settings = {"all": {"trust": True}}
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
