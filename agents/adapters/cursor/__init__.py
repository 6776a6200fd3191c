from pathlib import Path

from agents.adapter import Agent
from agents.adapters.cursor.reader import CursorEditorReader, CursorReader
from agents.editors import editor_folder
from agents.readers.base import Store


class Cursor(Agent):
    name = "cursor"
    title = "Cursor"
    variables = ("CURSOR_CONFIG_DIR", "XDG_CONFIG_HOME")

    shell_marks = ("CURSOR_AGENT",)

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
        editor = editor_folder(self, "Cursor") / "globalStorage"
        return [
            *(Store(projects, f"*/agent-transcripts/{files}", CursorReader) for files in layouts),
            Store(editor, "state.vscdb", CursorEditorReader, watched=False),
        ]
