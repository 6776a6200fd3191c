from pathlib import Path

from agents.adapter import Agent
from agents.adapters.qwen.reader import QwenReader
from agents.readers.base import Store


class QwenCode(Agent):
    name = "qwen"
    title = "Qwen Code"
    variables = ("QWEN_HOME", "QWEN_RUNTIME_DIR")

    shell_marks = ("QWEN_CODE",)
    resume = "qwen --resume"

    @property
    def folder(self) -> Path:
        return self.moved_by("QWEN_HOME", self.user / ".qwen")

    def transcripts(self) -> list[Store]:
        projects = self.moved_by("QWEN_RUNTIME_DIR", self.folder) / "projects"
        return [Store(projects, files, QwenReader) for files in ("*/chats/*.jsonl", "*/subagents/*/*.jsonl")]
