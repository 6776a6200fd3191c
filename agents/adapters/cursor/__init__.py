import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from agents.adapter import Agent, Allowance, Workplace
from agents.adapters.cursor.hooks import CursorHooks
from agents.adapters.cursor.reader import CursorEditorReader, CursorReader
from agents.editors import editor_folder
from agents.readers.base import Store
from agents.settings import Setting


class Cursor(Agent):
    name = "cursor"
    title = "Cursor"
    variables = ("CURSOR_CONFIG_DIR", "XDG_CONFIG_HOME")

    shell_marks = ("CURSOR_AGENT",)

    call_variables = ("WORKSPACE_FOLDER_PATHS",)
    dialect = CursorHooks()
    reads_comments = True
    next_step = "Restart Cursor."

    @property
    def folder(self) -> Path:
        return self.user / ".cursor"

    @property
    def servers_file(self) -> Path:
        return self.folder / "mcp.json"

    def transcripts(self) -> list[Store]:
        projects = self.moved_by("CURSOR_CONFIG_DIR", self.folder) / "projects"
        layouts = ("*.jsonl", "*/*.jsonl", "*/subagents/*.jsonl")
        editor = editor_folder(self.environment, "Cursor") / "globalStorage"
        return [
            *(Store(projects, f"*/agent-transcripts/{files}", CursorReader) for files in layouts),
            Store(editor, "state.vscdb", CursorEditorReader, watched=False),
        ]

    @property
    def hooks_file(self) -> Path:
        return self.folder / "hooks.json"

    def instruction_files(self, workplace: Workplace) -> list[Path]:
        return [folder / "AGENTS.md" for folder in workplace.in_repository]

    @classmethod
    def place_of_call(cls, meta: dict[str, Any], environment: Mapping[str, str]) -> tuple[str, str]:
        """It starts a server in the home folder."""
        named = (
            environment.get("NASEEM_WORKSPACE", ""),
            *environment.get("WORKSPACE_FOLDER_PATHS", "").split(","),
        )
        return "", next(filter(os.path.isdir, map(os.path.expanduser, named)), "")

    def settings(self, allow: Allowance) -> list[Setting]:
        return [self.hooks(), self.server({"NASEEM_WORKSPACE": "${workspaceFolder}"})]
