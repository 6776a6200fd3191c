"""Reads OpenCode's database, whose rows change while a reply streams."""

import sqlite3
from contextlib import suppress
from typing import Any

from agents.messages import Detail
from agents.readers.content import decoded, text_of
from agents.readers.records import failed_if
from agents.readers.whole import DatabaseReader, rows_of
from core.text.words import word_set

_BOOKKEEPING = word_set("agent compaction file patch retry snapshot step-finish step-start subtask")
# Its own commands, /init and /review, are stored as if their long prompts had been typed.
_COMMAND_PROMPTS = (
    "Please analyze this codebase and create an AGENTS.md",
    "Create or update `AGENTS.md` for this repository",
    "You are a code reviewer. Your job is to review code changes",
)
_FEEDBACK = "with the following feedback: "
_UNTITLED = ("New session - ", "Child session - ")
_UNFINISHED = ("pending", "running")


class OpenCodeReader(DatabaseReader):
    shell_tools = word_set("bash shell")
    editing_tools = word_set("edit write multiedit patch apply_patch")
    # Rows change only at the end of a recent conversation: its running reply, and prompts that wait for it.
    listing = """
        SELECT s.id, s.time_updated, (SELECT count(*) FROM message WHERE session_id = s.id),
        CASE WHEN s.id IN (SELECT id FROM session ORDER BY time_updated DESC LIMIT 50) THEN (
            SELECT count(p.id) || ' ' || total(length(p.data)) || ' ' || total(length(m.data))
            FROM (SELECT id, data FROM message WHERE session_id = s.id ORDER BY time_created DESC LIMIT 3) m
            LEFT JOIN part p ON p.message_id = m.id
        ) END FROM session s ORDER BY s.time_created"""

    # What answers a request to compact is a summary, and no reply.
    compacting: bool = False

    def select(self, db: sqlite3.Connection) -> None:
        (about,) = rows_of(db, "SELECT * FROM session WHERE id = ?", self.session)
        query = "SELECT id, time_created, data FROM message WHERE session_id = ? ORDER BY time_created, id"
        messages = rows_of(db, query, self.session)
        for message in messages:
            message["parts"] = rows_of(
                db, "SELECT data FROM part WHERE message_id = ? ORDER BY id", message["id"]
            )
        with suppress(sqlite3.OperationalError):
            # The table that its next major version is moving to.
            newer = "SELECT 1 FROM session_message WHERE session_id = ? AND type = 'user' LIMIT 1"
            if not messages and rows_of(db, newer, self.session):
                self.pass_over("session_message")
        self.cwd = text_of(about.get("directory"))
        # `opencode run` has nobody to ask.
        self.scripted = '"permission":"question"' in text_of(about.get("permission"))
        if not text_of(about.get("title")).startswith(_UNTITLED):
            self.set_title(about.get("title"), 3)
        if about.get("parent_id"):
            self.session, self.thread = str(about["parent_id"]), self.session
        self.take_all(messages)

    def take(self, record: Any) -> None:
        message = decoded(record["data"])
        times = message.get("time") or {}
        # A fork copies messages under new ids, with their times.
        self.set_time(times.get("created") or record["time_created"])
        parts: list[dict[str, Any]] = []
        self.take_all((row["data"] for row in record["parts"]), lambda data: parts.append({**decoded(data)}))
        if message.get("role") == "user":
            self.compacting = any(part.get("type") == "compaction" for part in parts)
            own = [
                p for p in parts if p.get("type") == "text" and not (p.get("synthetic") or p.get("ignored"))
            ]
            if not text_of(own).startswith(_COMMAND_PROMPTS):
                self.prompt(own)
        elif not (self.compacting or message.get("summary") is True):
            ended = bool(times.get("completed") or message.get("error"))
            self.take_all(parts, lambda part: self._take_part(part, ended))
            if (message.get("error") or {}).get("name") == "MessageAbortedError":
                self.interrupt()

    def _take_part(self, part: dict[str, Any], ended: bool) -> None:
        kind = part.get("type")
        if kind in ("text", "reasoning"):
            times = part.get("time") or {}
            is_streaming = isinstance(times.get("start"), int) and "end" not in times and not ended
            if not (is_streaming or part.get("synthetic") or part.get("ignored")):
                self.say("reply" if kind == "text" else "thought", part)
        elif kind == "tool":
            self._take_tool(part.get("callID"), part.get("tool"), part["state"])
        else:
            self.pass_over(kind, _BOOKKEEPING)

    def _take_tool(self, call: object, tool: object, state: dict[str, Any]) -> None:
        if state.get("status") != "pending":
            self.call(call, tool, state.get("input"))
        if tool == "skill":
            self.say("skill", (state.get("input") or {}).get("name"))
        if state.get("status") == "error":
            error, _, feedback = text_of(state.get("error")).partition(_FEEDBACK)
            self.result(call, error, "failed")
            if error.startswith("The user rejected permission"):
                self.say("feedback", feedback, Detail(call=str(call)))
        elif state.get("status") not in _UNFINISHED:
            self.result(call, state.get("output"), failed_if((state.get("metadata") or {}).get("exit")))
