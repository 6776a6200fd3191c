"""Reads Qwen Code's chats."""

from pathlib import Path
from typing import Any, Self

from agents.readers.content import text_of
from agents.readers.gemini_parts import PartsReader
from agents.readers.records import blocks_of
from core.text.words import word_set

# What else arrives on the person's side, from timers, goals and background work.
_MACHINE_TURNS = word_set("notification cron goal_runtime realtime_message")


class QwenReader(PartsReader):
    @classmethod
    def for_file(cls, path: Path) -> Self:
        if path.parent.parent.name == "subagents":
            return cls(session=path.parent.name, thread=path.stem.removeprefix("agent-"))
        return cls(session=path.stem)

    @classmethod
    def copy_rank(cls, path: Path, head: bytes) -> int:
        return b'"forkedFrom"' in head

    def take(self, record: Any) -> None:
        kind, payload = record.get("type"), record.get("systemPayload") or {}
        parts = (record.get("message") or {}).get("parts")
        self.set_time(record.get("timestamp"))
        self.cwd = text_of(record.get("cwd")) or self.cwd
        self.branch = text_of(record.get("gitBranch")) or self.branch
        if not self.thread:
            self.session = str(record.get("sessionId") or self.session)
            self.parent = str((record.get("forkedFrom") or {}).get("sessionId") or self.parent)
        self.record_id = str(record.get("uuid") or self.session)
        if kind == "user":
            self._take_user(record, payload.get("displayText") or parts)
        elif kind == "assistant":
            self.take_reply(parts)
        elif kind == "tool_result":
            ended = record.get("toolCallResult") or {}
            status = "blocked" if ended.get("errorType") == "execution_denied" else ended.get("status")
            for part in blocks_of(parts):
                if answer := part.get("functionResponse"):
                    self.take_result(answer.get("id") or ended.get("callId"), part, status)
        elif record.get("subtype") == "custom_title":
            self.set_title(payload.get("customTitle"), 3)
        else:
            self.pass_over(kind, word_set("system"))

    def _take_user(self, record: dict[str, Any], content: Any) -> None:
        if record.get("subtype") not in (None, "mid_turn_user_message"):
            self.pass_over(f"user/{record['subtype']}", {f"user/{name}" for name in _MACHINE_TURNS})
        elif self.thread or record.get("provenance", "real_user") == "real_user":
            self.take_prompt(content)
