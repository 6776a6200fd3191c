import os
from pathlib import Path

from agents.adapter import NOTING_TOOLS, Agent, Workplace
from agents.readers.base import Store
from agents.readers.codex import CodexReader


class Codex(Agent):
    name = "codex"
    title = "Codex"
    variables = ("CODEX_HOME",)

    shell_marks = ("CODEX_THREAD_ID", "CODEX_SANDBOX")
    session_variables = ("CODEX_THREAD_ID",)
    resume = "codex resume"

    allow_settings = {
        "noting": {"tools": {tool: {"approval_mode": "approve"} for tool in NOTING_TOOLS}},
        "all": {"default_tools_approval_mode": "approve"},
    }
    next_step = "In Codex, open /hooks and trust Naseem's hooks. Codex skips them until you do."

    @property
    def folder(self) -> Path:
        return self.moved_by("CODEX_HOME", self.user / ".codex")

    def transcripts(self) -> list[Store]:
        folders = ("sessions", "archived_sessions")
        return [Store(self.folder / name, "**/*.jsonl", CodexReader) for name in folders]

    def instruction_files(self, workplace: Workplace) -> list[Path]:
        overrides = [folder / "AGENTS.override.md" for folder in (self.folder, *workplace.in_repository)]
        return [path if os.path.isfile(path) else path.with_name("AGENTS.md") for path in overrides]

    @property
    def servers_file(self) -> Path:
        return self.folder / "config.toml"

    @property
    def hooks_file(self) -> Path:
        return self.folder / "hooks.json"

    @property
    def skills_folder(self) -> Path:
        return self.user / ".agents" / "skills"
