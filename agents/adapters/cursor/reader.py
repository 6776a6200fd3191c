"""Reads Cursor's transcripts, and the editor's database for conversations that have none."""

import glob
import os
import re
import sqlite3
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, Self

from agents.adapters.cursor.commands import SHELL_TOOLS, Ending, ending_of, endings_by_command
from agents.readers.content import decoded, text_of
from agents.readers.records import blocks_of, failed_if
from agents.readers.whole import DatabaseReader, WholeReader, lines_in, notes_in, rows_of
from core.text.words import word_set

# The last one, and on a line of its own: attached files come first, and may hold anything.
_QUERY = re.compile(r"(?s:.*)^<user_query>((?s:.*))</user_query>", re.MULTILINE)
_TIMESTAMP = re.compile(r"<timestamp>\w+, (.+?) \(UTC(?:([+-])(\d+)(?::(\d+))?)?\)</timestamp>\s*")
_EDITING_TOOLS = word_set(
    "Write StrReplace Edit Delete ApplyPatch edit_file edit_file_v2 search_replace write"
)


class CursorReader(WholeReader):
    """Its lines have no ids and no tool results, and only a prompt may have a time, to the minute."""

    shell_tools, editing_tools = SHELL_TOOLS, _EDITING_TOOLS
    counts_repeats = True

    endings: dict[str, list[Ending]] = {}

    @classmethod
    def for_file(cls, path: Path) -> Self:
        project = next((each.parent for each in path.parents if each.name == "agent-transcripts"), None)
        cwd = _folder_of(project) if project else ""
        endings = endings_by_command(project.parent.parent, path.stem) if project else {}
        if path.parent.name == "subagents":
            return cls(session=path.parents[1].name, thread=path.stem, cwd=cwd, endings=endings)
        return cls(session=path.stem, cwd=cwd, endings=endings)

    def load(self, path: Path) -> None:
        self.take_all(lines_in(path))
        self.blur_times()
        later = None
        for draft in reversed(self.drafts):
            draft.until = later or draft.until
            if draft.kind == "prompt" and draft.at:
                draft.until = later = draft.at + 60

    def take(self, record: Any) -> None:
        content = (record.get("message") or {}).get("content")
        if record.get("role") == "user":
            self._take_prompt(text_of(content))
        elif record.get("role") == "assistant":
            for block in blocks_of(content):
                self.say("thought", block.get("thinking"))
                self.say("reply", text_of(block.get("text")).replace("[REDACTED]", ""))
                if block.get("type") == "tool_use":
                    self._take_call(block.get("name"), block.get("input"))
        elif record.get("status") == "aborted":
            self.interrupt()
        else:
            self.pass_over(record.get("type") or record.get("role"), word_set("turn_ended"))

    def _take_call(self, tool: object, arguments: Any) -> None:
        call = f"{self.key_of(f'{tool} {arguments}'):x}"
        self.call(call, tool, arguments)
        if tool in self.shell_tools and (endings := self.endings.get(text_of(arguments.get("command")))):
            output, failed = endings.pop(0)
            self.result(call, output, failed_if(failed))

    def _take_prompt(self, text: str) -> None:
        if stamp := _TIMESTAMP.search(text):
            text = text.replace(stamp[0], "\n")
            offset = timedelta(hours=int(stamp[3] or 0), minutes=int(stamp[4] or 0))
            with suppress(ValueError):
                moment = datetime.strptime(stamp[1], "%b %d, %Y, %I:%M %p").replace(tzinfo=UTC)
                self.at = (moment + offset if stamp[2] == "-" else moment - offset).timestamp()
        if query := _QUERY.match(text):
            self.prompt(query[1])
        elif not text.lstrip().startswith("<"):
            self.prompt(text)


class CursorEditorReader(DatabaseReader):
    shell_tools, editing_tools = SHELL_TOOLS, _EDITING_TOOLS
    # As in a transcript, which may appear only after the first prompt was read here.
    counts_repeats = True
    # A row is replaced whenever it changes, which gives it a new rowid.
    listing = """
        SELECT substr(c.key, 14), c.rowid, (
            SELECT count(*) || ' ' || max(rowid) FROM cursorDiskKV
            WHERE key > 'bubbleId:' || substr(c.key, 14) || ':'
              AND key < 'bubbleId:' || substr(c.key, 14) || ';'
        ) FROM cursorDiskKV c WHERE c.key > 'composerData:' AND c.key < 'composerData;'"""

    def select(self, db: sqlite3.Connection) -> None:
        transcripts = f".cursor/projects/*/agent-transcripts/{glob.escape(self.session)}*"
        if glob.glob(transcripts, root_dir=Path.home()):
            return
        query = (
            "SELECT key, value FROM cursorDiskKV WHERE key BETWEEN ? AND ? AND value NOT NULL ORDER BY rowid"
        )
        own, prefix = f"composerData:{self.session}", f"bubbleId:{self.session}:"
        about = next((decoded(row["value"]) for row in rows_of(db, query, own, own)), None) or {}
        stored = {
            row["key"].removeprefix(prefix): row["value"] for row in rows_of(db, query, prefix, f"{prefix}~")
        }
        order = [each.get("bubbleId") for each in about.get("fullConversationHeadersOnly") or ()] or stored
        bubbles: list[dict[str, Any]] = list(about.get("conversation") or ())
        self.take_all(
            (each for each in order if each in stored), lambda id: bubbles.append({**decoded(stored[id])})
        )
        workspace = ((about.get("workspaceIdentifier") or {}).get("uri") or {}).get("fsPath")
        self.cwd = text_of(
            next(filter(None, (each.get("workspaceProjectDir") for each in bubbles)), workspace)
        )
        self.set_time(about.get("createdAt"))
        self.set_title(about.get("name"), 3)
        if about.get("subagentInfo"):
            self.session, self.thread = str(about["subagentInfo"]["parentComposerId"]), self.session
        is_streaming = about.get("status") == "generating" or about.get("generatingBubbleIds")
        self.take_all(bubbles[:-1] if is_streaming and bubbles and bubbles[-1].get("type") != 1 else bubbles)

    def take(self, record: Any) -> None:
        self.set_time(record.get("createdAt") or record.get("timestamp"))
        text = record.get("text") or record.get("rawText")
        if record.get("type") == 1:
            if not record.get("isSimulatedMsg"):
                self.prompt(text)
            return
        self.say("thought", record.get("thinking"))
        self.say("reply", text)
        tool = record.get("toolFormerData") or {}
        if tool.get("name") and tool.get("status") in ("completed", "error", "cancelled"):
            self.call(tool.get("toolCallId"), tool["name"], tool.get("rawArgs") or tool.get("params"))
            is_command = tool["name"] in self.shell_tools
            output, failed = (
                ending_of(tool) if is_command else (tool.get("result"), tool["status"] == "error")
            )
            self.result(tool.get("toolCallId"), output, failed_if(failed))


def _folder_of(project: Path) -> str:
    trusted = notes_in(project / ".workspace-trusted").get("workspacePath")
    return text_of(trusted) or _folder_named(_slug(project.name), "/")


def _folder_named(slug: str, above: str) -> str:
    """A project's name has a dash for every separator and sign, so only the disk can say which it is."""
    with suppress(OSError):
        for name in sorted(os.listdir(above), key=len, reverse=True):
            own, path = _slug(name), os.path.join(above, name)
            if own == slug and os.path.isdir(path):
                return path
            if own and slug.startswith(f"{own}-") and (found := _folder_named(slug[len(own) + 1 :], path)):
                return found
    return ""


def _slug(name: str) -> str:
    return re.sub("[^A-Za-z0-9]+", "-", name).strip("-")
