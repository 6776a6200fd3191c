"""Hermes Agent. It is only read."""

import re
import sqlite3
from contextlib import suppress
from pathlib import Path
from typing import Any

from agents.adapter import Agent, Workplace
from agents.readers.base import Store
from agents.readers.content import decoded, text_of
from agents.readers.records import failed_if
from agents.readers.whole import DatabaseReader, rows_of
from core.text.words import word_set

Row = dict[str, Any]

# On a messaging platform, other people may speak.
_OWN_SOURCES = word_set("cli tui desktop acp webui")
_SCRIPTED_SOURCES = word_set("cron tool subagent")
_SUMMARY = re.compile(r"\[CONTEXT (?:COMPACTION|SUMMARY)")
_NOTICE = re.compile(
    r"\[(?:System|SYSTEM|IMPORTANT|Your active task list)\b|You've reached the maximum number"
)
_NOTE = re.compile(r"\A\[Note: .*?\]\s*", re.DOTALL)
_SKILL = re.compile(r'\[\w+: The user has invoked the "([^"]+)"')
_WITH_SKILL = re.compile(
    r"(?s:.*)alongside the skill invocation: (.*?)(?:\n\n\[Runtime note:.*)?\Z", re.DOTALL
)
_ATTACHED = re.compile(r"\n+--- (?:Attached Context|Context Warnings) ---\n")
_STRUCTURED = "\0json:"


class HermesReader(DatabaseReader):
    shell_tools = word_set("terminal")
    editing_tools = word_set("write_file patch")
    # A retry writes all the rows anew, and their times may change.
    counts_repeats = True
    listing = "SELECT session_id, count(*), max(id) FROM messages GROUP BY 1 ORDER BY min(id)"

    def select(self, db: sqlite3.Connection) -> None:
        (about,) = rows_of(db, "SELECT * FROM sessions WHERE id = ?", self.session)
        if about["source"] not in _OWN_SOURCES | _SCRIPTED_SOURCES:
            return
        query = "SELECT * FROM messages WHERE session_id = ? ORDER BY id"
        parent = text_of(about.get("parent_session_id"))
        messages = _without_copies(rows_of(db, query, self.session), rows_of(db, query, parent))
        self.cwd = text_of(about.get("cwd") or about.get("git_repo_root"))
        self.branch, self.scripted = text_of(about.get("git_branch")), about["source"] in _SCRIPTED_SOURCES
        self.set_title(about.get("title"), 3)
        if parent and (
            about["source"] == "subagent" or "_delegate_from" in text_of(about.get("model_config"))
        ):
            self.session, self.thread = parent, self.session
        else:
            self.parent = parent
        self.take_all(messages)

    def take(self, record: Any) -> None:
        self.set_time(record["timestamp"])
        text = text_of(record["content"])
        if text.startswith(_STRUCTURED):
            text = text_of(decoded(text.removeprefix(_STRUCTURED)))
        if record["role"] == "user":
            if not (record.get("display_kind") or record.get("observed")):
                self._take_prompt(text)
        elif record["role"] == "assistant":
            self.say("thought", record.get("reasoning") or record.get("reasoning_content"))
            self.say("reply", text)
            for call in decoded(record.get("tool_calls") or "[]"):
                self.call(call.get("id"), call["function"]["name"], call["function"].get("arguments"))
        elif record["role"] == "tool":
            self._take_result(record.get("tool_call_id"), text)
        else:
            self.pass_over(record["role"], word_set("system session_meta"))

    def _take_prompt(self, text: str) -> None:
        if skill := _SKILL.match(text):
            self.prompt(said[1] if (said := _WITH_SKILL.match(text)) else "")
            self.say("skill", skill[1])
        elif not _NOTICE.match(text):
            self.prompt(_ATTACHED.split(_NOTE.sub("", text))[0])

    def _take_result(self, call: object, text: str) -> None:
        answer: Row = {}
        with suppress(ValueError):
            answer = decoded(text) if text.startswith("{") else {}
        failed = answer.get("exit_code") or answer.get("error") or answer.get("success") is False
        self.result(call, text_of([answer.get("output"), answer.get("error")]) or text, failed_if(failed))


def _without_copies(rows: list[Row], inherited: list[Row]) -> list[Row]:
    """A compaction writes the conversation's first and last messages again, around its summary.

    A branch begins with its parent's. Either way the copies keep their order, which a real repeat breaks.
    """
    own: list[Row] = []
    marks = [_mark(row) for row in inherited]
    # Where in `marks` the next copy may be found, or None when none is expected.
    expected: int | None = 0 if inherited else None
    for place, row in enumerate(rows):
        mark = _mark(row)
        if _is_summary(row):
            expected = 0
        elif marks and mark == marks[0] and any(map(_is_summary, rows[place + 1 : place + 8])):
            expected = 1
        elif expected is not None and mark in marks[expected:]:
            expected = marks.index(mark, expected) + 1
        else:
            expected = None
            own.append(row)
            marks.append(mark)
    return own


def _is_summary(row: Row) -> bool:
    return row["role"] != "tool" and bool(_SUMMARY.search(text_of(row["content"])))


def _mark(row: Row) -> tuple[object, ...]:
    """A copied call or result may have been shortened."""
    calls = re.findall(r'"id": ?"([^"]+)', text_of(row.get("tool_calls")))
    return row["role"], row.get("tool_call_id") or tuple(calls) or row["content"]


class Hermes(Agent):
    name = "hermes"
    title = "Hermes"
    variables = ("HERMES_HOME",)
    resume = "hermes --resume"

    @property
    def folder(self) -> Path:
        return self.moved_by("HERMES_HOME", self.user / ".hermes")

    def transcripts(self) -> list[Store]:
        profiles = Store(self.folder / "profiles", "*/state.db", HermesReader, watched=False)
        return [Store(self.folder, "state.db", HermesReader), profiles]

    def instruction_files(self, workplace: Workplace) -> list[Path]:
        return [folder / ".hermes.md" for folder in workplace.in_repository]
