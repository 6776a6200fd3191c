"""Goose, from version 1.10. It is only read."""

import sqlite3
from pathlib import Path
from typing import Any

from agents.adapter import Agent, Workplace
from agents.readers.base import Store
from agents.readers.content import decoded, text_of
from agents.readers.records import blocks_of, failed_if
from agents.readers.whole import DatabaseReader, rows_of
from core.text.words import word_set

_BOOKKEEPING = word_set("""
    actionRequired contextLengthExceeded conversationCompacted error frontendToolRequest image
    redactedThinking summarizationRequested systemNotification toolConfirmationRequest
""")


class GooseReader(DatabaseReader):
    shell_tools = word_set("shell developer__shell")
    editing_tools = word_set("write edit developer__write developer__edit")
    listing = "SELECT session_id, count(*), max(id) FROM messages GROUP BY 1 ORDER BY min(id)"

    def select(self, db: sqlite3.Connection) -> None:
        (about,) = rows_of(db, "SELECT * FROM sessions WHERE id = ?", self.session)
        messages = rows_of(db, "SELECT * FROM messages WHERE session_id = ? ORDER BY id", self.session)
        # Rows are written anew after a compaction and copied by a fork, with their times.
        self.cwd = self.record_id = text_of(about.get("working_dir"))
        kind = about.get("session_type") or "user"
        self.scripted = kind == "scheduled"
        self.set_title(about.get("name") if about.get("name") != "CLI Session" else None, 3)
        if kind == "sub_agent" and about.get("parent_session_id"):
            self.session, self.thread = str(about["parent_session_id"]), self.session
        elif kind not in ("user", "scheduled", "terminal", "acp"):
            # Goose's own errands, and chat gateways, where other people speak.
            return
        self.take_all(messages)

    def take(self, record: Any) -> None:
        if decoded(record.get("metadata_json") or "{}").get("userVisible") is False:
            return
        self.set_time(record["created_timestamp"])
        for block in blocks_of(decoded(record["content_json"])):
            match block.get("type"):
                case "text" if "user" not in (block.get("annotations") or {}).get("audience", ["user"]):
                    pass
                case "text" if record["role"] == "user":
                    self.prompt(block)
                case "text":
                    self.say("reply", block)
                case "thinking" | "reasoning":
                    self.say("thought", block.get("thinking") or block)
                case "toolRequest":
                    call = block["toolCall"].get("value") or {}
                    self.call(block.get("id"), call.get("name"), call.get("arguments"))
                case "toolResponse":
                    result = block["toolResult"]
                    value = result.get("value") or result.get("error")
                    failed = result.get("status") == "error" or (
                        isinstance(value, dict) and value.get("isError")
                    )
                    self.result(block.get("id"), value, failed_if(failed))
                case kind:
                    self.pass_over(kind, _BOOKKEEPING)


class Goose(Agent):
    name = "goose"
    title = "Goose"
    variables = ("GOOSE_PATH_ROOT", "XDG_CONFIG_HOME", "XDG_DATA_HOME")
    resume = "goose session --resume --session-id"

    @property
    def folder(self) -> Path:
        return self._under("config", self.moved_by("XDG_CONFIG_HOME", self.user / ".config"))

    def transcripts(self) -> list[Store]:
        data = self._under("data", self.moved_by("XDG_DATA_HOME", self.user / ".local" / "share"))
        return [Store(data / "sessions", "sessions.db", GooseReader)]

    def instruction_files(self, workplace: Workplace) -> list[Path]:
        folders = (self.folder, *workplace.in_repository)
        return [folder / name for folder in folders for name in (".goosehints", "AGENTS.md")]

    def _under(self, part: str, usual: Path) -> Path:
        is_moved = "GOOSE_PATH_ROOT" in self.environment
        return self.moved_by("GOOSE_PATH_ROOT", usual) / (part if is_moved else "goose")
