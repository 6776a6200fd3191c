"""What the readers share: their state, their output, and the handling of text and time."""

import json
import re
from collections.abc import Container
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple, Self

import msgspec

from agents.messages import Detail, Kind
from core.text.excerpts import around_a_cut
from core.text.redaction import redact

# Characters kept from each end of a tool's input or output.
KEPT = 1000
LONGEST = 2 * KEPT + 200
YEAR_3000 = 32_503_680_000
MOST_UNKNOWN = 20
# What a reader raises on a record that is not JSON, or JSON of an impossible shape.
BAD_RECORD = (ValueError, TypeError, AttributeError, LookupError, RecursionError, OverflowError)

_KIND = re.compile(r"[\w.:$/-]{1,60}", re.ASCII)
_NOT_PROSE = re.compile(r"[0-9_:=-]")
_REMINDER = re.compile(r"<system-reminder>.*?</system-reminder>", re.DOTALL)
_PATCHED = re.compile(r"\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)(?=\\n|$)", re.MULTILINE)


class Draft(msgspec.Struct, gc=False):
    """A message that is not stored yet."""

    session: str
    kind: Kind
    text: str
    at: float
    key: int
    cwd: str = ""
    thread: str = ""
    detail: Detail | None = None
    # The key of the message that this one may be a copy of.
    original: int = 0
    # Set when the transcript gives no exact time: it was said somewhere between `at` and this.
    until: float = 0.0


class Unreadable(ValueError):
    """Nothing can be made of a whole file. The message is the cause."""


class Reader(msgspec.Struct):
    """Reads a log, line by line. Its fields are saved with the file's offset, to go on from there."""

    session: str = ""
    # The conversation that this one was forked or resumed from.
    parent: str = ""
    thread: str = ""
    cwd: str = ""
    at: float = 0.0
    # The git branch as the file last named it, and as a message last carried it.
    branch: str = ""
    noted_branch: str = ""
    title: str = ""
    # A title replaces one of lower rank. The first prompt has rank 1.
    title_rank: int = 0
    # Titles by the id of the line they end at. One may be another conversation's, so it waits for that line.
    summaries: dict[str, str] = {}
    # The kinds of record that it met and does not know, for `doctor`.
    unknown: set[str] = set()

    @classmethod
    def for_file(cls, path: Path) -> Self:
        return cls(session=path.stem)

    @classmethod
    def copy_rank(cls, path: Path, head: bytes) -> int:
        """Above 0 for a file that may repeat another's messages, and so is read after it."""
        return 0

    def read(self, line: bytes) -> list[Draft]:
        raise NotImplementedError

    @property
    def holds_words(self) -> bool:
        """Whether it has read words that a later line will place. It cannot be saved until then."""
        return False

    def saved(self) -> bytes:
        """Without titles: a bookmark outlives a purge, so it must hold nothing that was said."""
        return msgspec.json.encode(msgspec.structs.replace(self, title="", title_rank=0, summaries={}))

    def pass_over(self, kind: object, known: Container[str] = ()) -> None:
        """For a record that holds no conversation. Only a kind's name is noted, never anyone's words."""
        name = str(kind)
        if name not in known and len(self.unknown) < MOST_UNKNOWN:
            self.unknown.add(name if kind and _KIND.fullmatch(name) else "(unnamed)")

    def set_time(self, stamp: object) -> None:
        """A line without a usable time keeps that of the line before."""
        try:
            if isinstance(stamp, str):
                moment = datetime.fromisoformat(stamp)
                seconds = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
            elif isinstance(stamp, int | float):
                seconds = stamp / 1000 if stamp > YEAR_3000 else stamp
            else:
                return
        except ValueError:
            return
        if 0 < seconds < YEAR_3000:
            self.at = seconds

    def with_branch(self, kind: Kind, detail: Detail | None) -> Detail | None:
        if self.branch == self.noted_branch or self.thread or kind not in ("prompt", "reply"):
            return detail
        self.noted_branch = self.branch
        return msgspec.structs.replace(detail or Detail(), branch=self.branch)

    def set_title(self, title: object, rank: int) -> None:
        if isinstance(title, str) and title.strip() and rank >= self.title_rank:
            self.title, self.title_rank = title.strip(), rank


class Store(NamedTuple):
    """Where an agent keeps transcripts of one format."""

    # A relative one is looked for in each project.
    folder: Path
    # A glob below the folder. `**/` may only come first.
    files: str
    reader: type[Reader]
    # False for a folder that is too large or too busy to watch, which is looked at once a minute.
    watched: bool = True


def decoded(text: bytes | str) -> Any:
    try:
        return msgspec.json.decode(text)
    except msgspec.DecodeError:
        # JavaScript writes half an emoji when it shortens a string, which msgspec refuses.
        return msgspec.json.decode(json.dumps(json.loads(text), ensure_ascii=False).encode(errors="replace"))


def fingerprint(text: str) -> int:
    return int.from_bytes(sha256(text.encode()).digest()[:8], signed=True)


def text_of(content: Any) -> str:
    """The text in a string, a block or a list of blocks."""
    if isinstance(content, str):
        return content
    if isinstance(content, list):
        return "\n".join(filter(None, map(text_of, content)))
    if isinstance(content, dict):
        return text_of(content.get("text") or content.get("content"))
    return ""


def spell_out(arguments: Any) -> str:
    """A call's arguments as lines of plain text: JSON's escapes would glue words together."""
    if not isinstance(arguments, dict):
        return arguments if isinstance(arguments, str) else ""
    return "\n".join(
        f"{name}: {value if isinstance(value, str) else msgspec.json.encode(value).decode()}"
        for name, value in arguments.items()
    )


def patched_files(patch: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name.strip() for name in _PATCHED.findall(patch)))


def clip(text: str) -> str:
    """Keep the start and the end of a tool's text, cut between lines where it has them."""
    if "<system-reminder>" in text:
        text = _REMINDER.sub("", text)
    text = text.strip()
    if len(text) > LONGEST and _cut_would_split_a_secret(text):
        text = redact(text)
    if len(text) <= LONGEST:
        return text
    head, tail = text[:KEPT], text[-KEPT:]
    head = head.rpartition("\n")[0] or head
    tail = tail.partition("\n")[2] or tail
    return around_a_cut(text, head, tail)


def _cut_would_split_a_secret(text: str) -> bool:
    """Half a secret is not recognised on its way out. Redacting all output would slow an import."""
    if "PRIVATE KEY" in text:
        return True
    cuts = [KEPT] * ("\n" not in text[1:KEPT]) + [len(text) - KEPT] * ("\n" not in text[-KEPT:])
    return any(_may_be_secret(text, cut) for cut in cuts)


def _may_be_secret(text: str, cut: int) -> bool:
    around = text[text.rfind(" ", 0, cut - 40) + 1 : cut + 200]
    return bool(_NOT_PROSE.search(around)) and redact(around) != around
