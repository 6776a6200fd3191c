"""How the commands of a conversation ended. Its transcript does not say, but Cursor's databases do."""

import glob
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from agents.editors import editor_folder
from agents.readers.base import BAD_RECORD
from agents.readers.content import decoded, text_of
from agents.readers.records import blocks_of
from agents.readers.whole import read_only, rows_of
from core.text.words import word_set

SHELL_TOOLS = word_set("Shell run_terminal_cmd run_terminal_command_v2")
_FRAMED = re.compile(r"Exit code: (-?\d+)\s+Command output:\s+```\n(.*)```", re.DOTALL)


class Ending(NamedTuple):
    output: str
    failed: bool


def endings_by_command(cursor: Path, session: str) -> dict[str, list[Ending]]:
    """For each command line, oldest first. Empty where a database is missing or cannot be read."""
    found = defaultdict(list)
    for source in (_in_terminal(cursor, session), _in_editor(session)):
        with suppress(OSError, *BAD_RECORD):
            for command, ending in source:
                found[command].append(ending)
    return found


def ending_of(tool: dict[str, Any]) -> Ending:
    """Of a command in the editor's database."""
    ran = decoded(tool.get("result") or "{}")
    failed = tool["status"] == "error" or ran.get("exitCode") or ran.get("exitCodeV2")
    return Ending(text_of(ran.get("output")), bool(failed))


def _in_terminal(cursor: Path, session: str) -> Iterator[tuple[str, Ending]]:
    """Among its blobs, messages are plain JSON."""
    commands = {}
    for store in cursor.glob(f"chats/*/{glob.escape(session)}/store.db"):
        with read_only(store) as db:
            rows = rows_of(db, """SELECT data FROM blobs WHERE instr(data, '"Shell"') ORDER BY rowid""")
        for row in rows:
            with suppress(*BAD_RECORD):
                for part in blocks_of(decoded(row["data"])["content"]):
                    if part.get("type") == "tool-call":
                        commands[part["toolCallId"]] = text_of(part["args"].get("command"))
                    elif ran := _FRAMED.match(text_of(part.get("result"))):
                        yield commands[part["toolCallId"]], Ending(ran[2], ran[1] != "0")


def _in_editor(session: str) -> Iterator[tuple[str, Ending]]:
    query = (
        "SELECT value FROM cursorDiskKV WHERE key BETWEEN ?1 AND ?1 || '~' AND instr(value, 'run_terminal')"
    )
    with read_only(editor_folder(os.environ, "Cursor") / "globalStorage" / "state.vscdb") as db:
        rows = rows_of(db, f"{query} ORDER BY rowid", f"bubbleId:{session}:")
    for row in rows:
        with suppress(*BAD_RECORD):
            tool = decoded(row["value"])["toolFormerData"]
            if tool["name"] in SHELL_TOOLS and tool["status"] in ("completed", "error"):
                yield text_of(decoded(tool.get("rawArgs") or tool["params"])["command"]), ending_of(tool)
