"""Cline, in the terminal and as an editor's extension. It is only read."""

from contextlib import suppress
from pathlib import Path

from agents.adapter import Agent, Workplace
from agents.editors import extension_folders
from agents.readers.base import Store, Unreadable
from agents.readers.cline_tasks import TaskReader
from agents.readers.content import text_of
from agents.readers.whole import document_in, notes_in


class SessionReader(TaskReader):
    def load(self, path: Path) -> None:
        self.session, document = path.parent.name, document_in(path)
        manifest = notes_in(path.with_name(f"{self.session}.json"))
        self.cwd = text_of(manifest.get("cwd") or manifest.get("workspace_root"))
        self.scripted = manifest.get("interactive") is False
        self.set_time(manifest.get("started_at"))
        self.set_title((manifest.get("metadata") or {}).get("title"), 3)
        if document.get("agent", "lead") != "lead":
            self.thread = path.name.removesuffix(".messages.json")
        self.take_messages(document["messages"] if document else [])

    def take_untagged(self, text: str) -> None:
        """Only the opening is sure to be a request: reminders and notices come the same way later."""
        if not self.drafts:
            self.prompt(text)


class ExtensionTaskReader(TaskReader):
    def load(self, path: Path) -> None:
        self.session = path.parent.name
        # A task's id is when it began.
        self.set_time(int(self.session) if self.session.isdecimal() else None)
        with suppress(OSError, Unreadable):
            for task in document_in(path.parents[2] / "state" / "taskHistory.json"):
                if isinstance(task, dict) and task.get("id") == self.session:
                    self.cwd = text_of(task.get("cwdOnTaskInitialization"))
        self.take_messages(document_in(path) or [])


class Cline(Agent):
    name = "cline"
    title = "Cline"
    variables = ("CLINE_DIR", "CLINE_DATA_DIR", "XDG_CONFIG_HOME")

    @property
    def folder(self) -> Path:
        return self.moved_by("CLINE_DIR", self.user / ".cline")

    def transcripts(self) -> list[Store]:
        data = self.moved_by("CLINE_DATA_DIR", self.folder / "data")
        older = [data, *extension_folders(self, "saoudrizwan.claude-dev")]
        tasks = "*/api_conversation_history.json"
        return [
            Store(data / "sessions", "*/*.messages.json", SessionReader),
            *(Store(folder / "tasks", tasks, ExtensionTaskReader, watched=False) for folder in older),
        ]

    def instruction_files(self, workplace: Workplace) -> list[Path]:
        rules = [folder / ".clinerules" for folder in workplace.in_repository]
        holders = [self.folder / "rules", *rules]
        return [*rules, *(path for holder in holders for path in sorted(holder.glob("*.md")))]
