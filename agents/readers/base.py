"""What every reader is: its state between lines, and the drafts that it gives."""

import re
from collections.abc import Container
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple, Self

import msgspec

from agents.messages import Detail, Kind

YEAR_3000 = 32_503_680_000
MOST_UNKNOWN = 20
# What a reader raises on a record that is not JSON, or JSON of an impossible shape.
BAD_RECORD = (ValueError, TypeError, AttributeError, LookupError, RecursionError, OverflowError)

_KIND = re.compile(r"[\w.:$/-]{1,60}", re.ASCII)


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
