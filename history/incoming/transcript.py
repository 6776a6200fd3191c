"""Streams the unread part of a transcript file as batches of drafts."""

import codecs
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import IO, NamedTuple, cast

import msgspec

from agents.adapter import Agent
from agents.catalog import kinds
from agents.readers.base import BAD_RECORD, Draft, Reader, Unreadable
from agents.readers.content import decoded
from agents.readers.whole import WholeReader
from core.text.excerpts import within_limit

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# Small enough that storing one batch keeps a live turn waiting for milliseconds only.
BATCH_BYTES = 512 * 1024
TAIL_BYTES = 256
UNREADABLE = (OSError, EOFError, Unreadable, zstd.ZstdError)


class Bookmark(msgspec.Struct):
    """How far a file has been read."""

    # The file's size and time when it was read to its end.
    stamp: str = ""
    offset: int = 0
    # A checksum of the bytes before the offset, which tells a rewritten file from a longer one.
    tail: int = 0
    reader: bytes = b""
    skipped_lines: int = 0


class Rereading(msgspec.Struct):
    """What a bookmark keeps in place of a reader, for a file that is read whole."""

    versions: dict[str, int] = {}
    unknown: set[str] = set()


class Batch(msgspec.Struct):
    path: Path
    agent: str
    drafts: list[Draft]
    # None while a file that is read whole has more to give.
    bookmark: Bookmark | None
    size: int
    # When the file was last written.
    written: float
    skipped_lines: int
    # What the file has said of its conversation so far.
    session: str = ""
    parent: str = ""
    title: str = ""
    title_rank: int = 0
    # Whether its drafts are the last lines of a log.
    ends_log: bool = False
    # Whether the file was read to its end before, so that all its new messages have come since.
    followed: bool = False


class FileState(NamedTuple):
    size: int
    written: float
    # Changes with every write.
    stamp: str


def state_of(path: str | Path) -> FileState:
    status = os.stat(path)
    written, stamp = status.st_mtime, f"{status.st_size}:{status.st_mtime_ns}"
    if not os.fspath(path).endswith(".jsonl"):
        # A database is written to its log first.
        with suppress(OSError):
            log = os.stat(f"{path}-wal")
            written, stamp = max(written, log.st_mtime), f"{stamp}:{log.st_size}:{log.st_mtime_ns}"
    return FileState(status.st_size, written, stamp)


def reader_for(path: Path, agent: str) -> type[Reader]:
    return _adapter(agent).reader_for(path)


@cache
def _adapter(agent: str) -> Agent:
    return kinds()[agent]({})


def open_transcript(path: Path) -> IO[bytes]:
    if path.suffix == ".zst":
        return cast(IO[bytes], zstd.open(path))
    return path.open("rb", buffering=64 * 1024)


def cause_of(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)


def batches(path: Path, agent: str, mark: Bookmark) -> Iterator[Batch]:
    state = state_of(path)
    if mark.stamp == state.stamp:
        return
    kind = reader_for(path, agent)
    if issubclass(kind, WholeReader):
        yield from _reread(path, agent, kind, mark, state)
    else:
        yield from _appended(path, agent, kind, mark, state)


def _reread(
    path: Path, agent: str, kind: type[WholeReader], mark: Bookmark, state: FileState
) -> Iterator[Batch]:
    """A batch for each conversation that changed, then one for the bookmark."""
    kept = msgspec.json.decode(mark.reader or b"{}", type=Rereading)
    to_read, read, bad = abs(state.size - mark.offset), 0, 0
    try:
        for reader in kind.conversations(path, kept.versions):
            kept.unknown |= reader.unknown
            bad += reader.bad_records
            size = int(to_read * reader.progress) - read
            read += size
            drafts = _completed(reader.drafts, state)
            yield Batch(
                path, agent, drafts, None, size, state.written, 0, *_about(reader), followed=bool(mark.stamp)
            )
    except Unreadable:
        raise
    except BAD_RECORD as error:
        raise Unreadable("its format is not one that this Naseem knows") from error
    # A bad record is met again each time, and counts once.
    new_bad = max(0, bad - mark.skipped_lines)
    mark = Bookmark(state.stamp, state.size, 0, msgspec.json.encode(kept), mark.skipped_lines + new_bad)
    yield Batch(path, agent, [], mark, to_read - read, state.written, new_bad)


def _appended(
    path: Path, agent: str, kind: type[Reader], mark: Bookmark, state: FileState
) -> Iterator[Batch]:
    with open_transcript(path) as file:
        tail = _resume(file, mark)
        if tail is None:
            mark, tail = Bookmark(), b""
        reader = msgspec.json.decode(mark.reader, type=kind) if mark.reader else kind.for_file(path)
        offset, skipped_in_all, finished = mark.offset, mark.skipped_lines, False
        while not finished:
            lines = file.readlines(BATCH_BYTES)
            finished = not lines or not lines[-1].endswith(b"\n") or sum(map(len, lines)) < BATCH_BYTES
            drafts, skipped = _read_lines(reader, lines)
            size = sum(map(len, lines))
            offset, skipped_in_all = offset + size, skipped_in_all + skipped
            tail = (tail + b"".join(line[-TAIL_BYTES:] for line in lines[-TAIL_BYTES:]))[-TAIL_BYTES:]
            stamp = state.stamp if finished else ""
            if reader.holds_words:
                # The next reading starts before them again. Messages met twice are stored once.
                mark = msgspec.structs.replace(mark, stamp=stamp)
            else:
                mark = Bookmark(stamp, offset, zlib.crc32(tail), reader.saved(), skipped_in_all)
            drafts = _completed(drafts, state)
            yield Batch(path, agent, drafts, mark, size, state.written, skipped, *_about(reader), finished)


def _completed(drafts: list[Draft], state: FileState) -> list[Draft]:
    for draft in drafts:
        draft.at, draft.text = draft.at or state.written, within_limit(draft.text)
        if draft.until:
            draft.until = min(draft.until, state.written)
    return drafts


def _about(reader: Reader) -> tuple[str, str, str, int]:
    return reader.session, reader.parent, "" if reader.thread else reader.title, reader.title_rank


def _resume(file: IO[bytes], mark: Bookmark) -> bytes | None:
    """Move to the bookmark and return the bytes before it, or None if the file must be read anew."""
    file.seek(max(0, mark.offset - TAIL_BYTES))
    tail = file.read(min(mark.offset, TAIL_BYTES))
    if zlib.crc32(tail) == mark.tail and file.tell() == mark.offset:
        return tail
    file.seek(0)
    return None


def _read_lines(reader: Reader, lines: list[bytes]) -> tuple[list[Draft], int]:
    """Returns the drafts and the count of bad lines. Takes a half-written last line off `lines`."""
    drafts: list[Draft] = []
    skipped = 0
    for line in lines:
        try:
            drafts += _read_line(reader, line.removeprefix(codecs.BOM_UTF8))
        except BAD_RECORD:
            if not line.endswith(b"\n"):
                lines.pop()
            elif line.strip():
                skipped += 1
    return drafts, skipped


def _read_line(reader: Reader, line: bytes) -> list[Draft]:
    try:
        return reader.read(line)
    except msgspec.DecodeError:
        return reader.read(msgspec.json.encode(decoded(line)))
