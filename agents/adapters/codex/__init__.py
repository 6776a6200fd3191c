import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from agents.adapter import NOTING_TOOLS, Agent, Allowance, Workplace
from agents.adapters.codex.hooks import CodexHooks
from agents.adapters.codex.reader import CodexReader
from agents.readers.base import Store
from agents.settings import OffSwitch, Setting


class Codex(Agent):
    name = "codex"
    title = "Codex"
    variables = ("CODEX_HOME",)

    shell_marks = ("CODEX_THREAD_ID", "CODEX_SANDBOX")
    session_variables = ("CODEX_THREAD_ID",)
    resume = "codex resume"

    dialect = CodexHooks()
    next_step = "In Codex, open /hooks and trust Naseem's hooks. Codex skips them until you do."
    next_step_is_unseen = True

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
    def off_switch(self) -> OffSwitch:
        return OffSwitch(self.servers_file, ("features", "hooks"), False)

    @classmethod
    def place_of_call(cls, meta: dict[str, Any], environment: Mapping[str, str]) -> tuple[str, str]:
        turn = meta.get("x-codex-turn-metadata")
        return str(turn.get("session_id") or "") if isinstance(turn, dict) else "", ""

    def settings(self, allow: Allowance) -> list[Setting]:
        allowing: dict[Allowance, dict[str, Any]] = {
            "noting": {"tools": {tool: {"approval_mode": "approve"} for tool in NOTING_TOOLS}},
            "all": {"default_tools_approval_mode": "approve"},
        }
        # It passes a server only the variables that are named here.
        return [
            self.hooks(),
            self.server(**allowing.get(allow, {}), env_vars=["NASEEM_OFF", "NASEEM_PERSONA"]),
        ]
