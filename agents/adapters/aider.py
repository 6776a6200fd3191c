"""Aider, which keeps all of a repository's conversations in one Markdown file. It is only read."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import groupby
from pathlib import Path
from typing import Any, Self

from agents.adapter import Agent
from agents.messages import Detail
from agents.readers.base import YEAR_3000, Store, Unreadable
from agents.readers.content import fingerprint
from agents.readers.whole import WholeReader, contents_of
from core.errors import NaseemError
from core.git import Repository
from core.text.words import word_set

HISTORY_FILE = ".aider.chat.history.md"
_STARTED = re.compile(r"^# aider chat started at (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)\s*$", re.MULTILINE)
_THINKING = re.compile(r"<(thinking-content-\w+)>(.*?)(?:</\1>|\Z)", re.DOTALL)
_ONE_OFF = re.compile(r" (?:-m|--msg|--message(?:-file)?)[ =]")
_ASKING = word_set("/ask /code /architect /context /help")
_RUNNING = word_set("/run /test")
# Aider logs these as it logs a person's.
_OWN_PROMPTS = (
    "<blank>",
    "# Fix any errors below",
    "I ran this command:",
    "I've written your instructions in",
    "/",
)


class AiderReader(WholeReader):
    shell_tools = word_set("run")
    editing_tools = word_set("edit")
    counts_repeats = True

    @classmethod
    def conversations(cls, path: Path, versions: dict[str, int]) -> Iterator[Self]:
        if _is_tracked(path):
            return
        text = contents_of(path).decode("utf-8-sig", errors="replace")
        before, *pieces = _STARTED.split(re.sub("\r\n?", "\n", text))
        if before.strip() and not pieces:
            raise Unreadable("no line says “# aider chat started at”")
        starts = [datetime.fromisoformat(start) for start in pieces[::2]]
        for place, (start, body) in enumerate(zip(starts, pieces[1::2], strict=True)):
            version = fingerprint(body)
            if versions.get(str(place)) != version:
                versions[str(place)] = version
                reader = cls(cwd=str(path.parent), at=start.timestamp(), progress=(place + 1) / len(starts))
                reader.take_conversation(start, body)
                reader.blur_times(starts[place + 1].timestamp() if place + 1 < len(starts) else YEAR_3000)
                yield reader

    def take_conversation(self, start: datetime, body: str) -> None:
        runs = groupby(_speakers(body), lambda line: line[0])
        blocks = [(who, "\n".join(line for _, line in run).strip()) for who, run in runs]
        opening = next((text for who, text in blocks if who == "person"), "")
        # It has no id. Two repositories may start one in the same second.
        self.session = f"aider-{start:%Y%m%d-%H%M%S}-{fingerprint(opening) % 16**4:04x}"
        self.scripted = bool(_ONE_OFF.search(body.lstrip().partition("\n")[0]))
        self.take_all(block for block in blocks if block[1])

    def take(self, record: Any) -> None:
        who, text = record
        if who == "model":
            self.say("thought", [thought for _, thought in _THINKING.findall(text)])
            self.say("reply", _THINKING.sub("", text))
        elif who == "person":
            self._take_prompt(text)
        else:
            for path in re.findall(r"^Applied edit to (.+)", text, re.MULTILINE):
                self.call("", "edit", {"path": path})
            if "^C again to exit" in text:
                self.interrupt()

    def _take_prompt(self, text: str) -> None:
        command, _, rest = text.partition(" ")
        if command in _RUNNING or text.startswith("!"):
            self.say("command", "/run", Detail(self.cwd))
            self.call("", "run", {"command": text[1:] if text.startswith("!") else rest})
        elif command in _ASKING:
            self.prompt(rest)
        elif not (text.startswith(_OWN_PROMPTS) or self._passes_on(text)):
            self.prompt(text)

    def _passes_on(self, text: str) -> bool:
        """`/ask` sends its question again as a prompt, and the architect its reply to the editor."""
        last = self.drafts[-1].text if self.drafts else ""
        is_echo = text.split() == last.split()
        return is_echo and (self.drafts[-1].kind == "prompt" or len(text.split()) > 3)


def _speakers(body: str) -> Iterator[tuple[str, str]]:
    """Each line with who wrote it. A model writes headings and quotes too, but ends none with two spaces."""
    is_marked = re.search(r"^> .*  $", body, re.MULTILINE) is not None
    in_fence = interrupted = False
    for line in body.split("\n"):
        is_logged = line.endswith("  ") or not is_marked
        # Aider writes nothing while a reply is under way, so a fence that was left open ends here.
        in_fence = in_fence and not (is_logged and line.startswith("> Tokens: "))
        if is_logged and not in_fence and line.startswith(("#### ", "> ")):
            interrupted = line.startswith("> ^C")
            yield "person" if line.startswith("#") else "program", line.partition(" ")[2].rstrip()
        else:
            in_fence ^= line.startswith("```") and not interrupted
            yield "model", line


def _is_tracked(path: Path) -> bool:
    """Then it came with the repository, and may be anyone's."""
    with suppress(NaseemError):
        if os.path.exists(path.parent / ".git"):
            return bool(Repository(path.parent / ".git").run("ls-files", "--", path.name))
    return False


class Aider(Agent):
    name = "aider"
    title = "Aider"
    variables = ("AIDER_CHAT_HISTORY_FILE",)

    @property
    def folder(self) -> Path:
        return self.user / ".aider"

    def transcripts(self) -> list[Store]:
        file = Path(self.environment.get("AIDER_CHAT_HISTORY_FILE", HISTORY_FILE))
        return [Store(file.parent, file.name, AiderReader, watched=False)]
