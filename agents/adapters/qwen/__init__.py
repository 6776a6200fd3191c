from pathlib import Path

from agents.adapter import Agent


class QwenCode(Agent):
    name = "qwen"
    title = "Qwen Code"
    variables = ("QWEN_HOME", "QWEN_RUNTIME_DIR")

    shell_marks = ("QWEN_CODE",)
    resume = "qwen --resume"

    @property
    def folder(self) -> Path:
        return self.moved_by("QWEN_HOME", self.user / ".qwen")
