"""Roo Code. It is only read."""

from pathlib import Path

from agents.adapter import Agent, Workplace
from agents.editors import extension_folders
from agents.readers.base import Store
from agents.readers.cline_tasks import TaskReader
from agents.readers.content import text_of
from agents.readers.whole import document_in, notes_in


class RooReader(TaskReader):
    def load(self, path: Path) -> None:
        about = notes_in(path.with_name("history_item.json"))
        self.session, self.cwd = path.parent.name, text_of(about.get("workspace"))
        if owner := about.get("rootTaskId") or about.get("parentTaskId"):
            self.session, self.thread = str(owner), self.session
        self.take_messages(document_in(path) or [])


class RooCode(Agent):
    name = "roo"
    title = "Roo Code"
    aliases = ("roo-code",)
    variables = ("XDG_CONFIG_HOME",)

    @property
    def folder(self) -> Path:
        return self.user / ".roo"

    def transcripts(self) -> list[Store]:
        return [
            Store(folder / "tasks", "*/api_conversation_history.json", RooReader, watched=False)
            for folder in extension_folders(self, "rooveterinaryinc.roo-cline")
        ]

    def instruction_files(self, workplace: Workplace) -> list[Path]:
        holders = [self.folder, *(folder / ".roo" for folder in workplace.in_repository)]
        return [path for holder in holders for path in sorted(holder.glob("rules/**/*.md"))]
