from pathlib import Path

from agents.adapter import Agent, Allowance, Workplace, allow_rules
from agents.adapters.qwen.hooks import QwenHooks
from agents.adapters.qwen.reader import QwenReader
from agents.readers.base import Store
from agents.settings import AllowRules, OffSwitch, Setting


class QwenCode(Agent):
    name = "qwen"
    title = "Qwen Code"
    aliases = ("qwen-code",)
    variables = ("QWEN_HOME", "QWEN_RUNTIME_DIR")

    shell_marks = ("QWEN_CODE", "QWEN_CODE_SESSION_ID")
    session_variables = ("QWEN_CODE_SESSION_ID",)
    private_prefixes = ("QWEN_CODE_",)
    resume = "qwen --resume"

    dialect = QwenHooks()
    reads_comments = True
    next_step = "Restart Qwen Code."

    @property
    def folder(self) -> Path:
        return self.moved_by("QWEN_HOME", self.user / ".qwen")

    def transcripts(self) -> list[Store]:
        projects = self.moved_by("QWEN_RUNTIME_DIR", self.folder) / "projects"
        return [Store(projects, files, QwenReader) for files in ("*/chats/*.jsonl", "*/subagents/*/*.jsonl")]

    def instruction_files(self, workplace: Workplace) -> list[Path]:
        nearby = [folder / name for folder in workplace.in_repository for name in ("QWEN.md", "AGENTS.md")]
        return [self.folder / "QWEN.md", *nearby]

    @property
    def servers_file(self) -> Path:
        return self.folder / "settings.json"

    @property
    def hooks_file(self) -> Path:
        return self.servers_file

    @property
    def off_switch(self) -> OffSwitch:
        return OffSwitch(self.hooks_file, ("disableAllHooks",), True)

    def settings(self, allow: Allowance) -> list[Setting]:
        rules = [AllowRules(self.hooks_file, allow_rules(allow))] * (allow != "none")
        # Otherwise `note` is hidden behind a search for tools.
        return [self.hooks(), self.server(alwaysLoadTools=True), *rules]
