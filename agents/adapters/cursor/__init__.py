from pathlib import Path

from agents.adapter import Agent


class Cursor(Agent):
    name = "cursor"
    title = "Cursor"
    variables = ("CURSOR_CONFIG_DIR",)

    shell_marks = ("CURSOR_AGENT",)

    reads_comments = True
    next_step = "Restart Cursor."

    @property
    def folder(self) -> Path:
        return self.user / ".cursor"

    @property
    def servers_file(self) -> Path:
        return self.folder / "mcp.json"
