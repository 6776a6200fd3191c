"""Streams the unread part of a transcript file as batches of drafts."""

import codecs
import io
import json
import os
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import msgspec
import zstandard

from agents.readers import READERS
from agents.readers.base import Draft, Reader
from core.text.excerpts import within_limit

# Small enough that storing one batch keeps a live turn waiting for milliseconds only.
BATCH_BYTES = 512 * 1024
TAIL_BYTES = 256
# What a reader raises on a line that is not JSON, or JSON of an impossible shape.
BAD_LINE = (msgspec.DecodeError, ValueError, TypeError, AttributeError, RecursionError, OverflowError)


class Bookmark(msgspec.Struct):
    """How far a file has been read."""

    # The file's size and time when it was read to its end.
    stamp: str = ""
    offset: int = 0
    # A checksum of the bytes before the offset, which tells a rewritten file from a longer one.
    tail: int = 0
    reader: bytes = b""
    skipped_lines: int = 0


class Batch(msgspec.Struct):
    path: Path
    agent: str
    drafts: list[Draft]
    bookmark: Bookmark
    size: int
    # When the file was last written.
    written: float
    skipped_lines: int
    # What the file has said of its conversation so far.
    session: str
    parent: str
    title: str
    title_rank: int


def stamp_of(status: os.stat_result) -> str:
    return f"{status.st_size}:{status.st_mtime_ns}"


def open_transcript(path: Path) -> IO[bytes]:
    if path.suffix == ".zst":
        stream = zstandard.ZstdDecompressor().stream_reader(path.open("rb"), read_across_frames=True)
        return io.BufferedReader(stream)
    return path.open("rb", buffering=64 * 1024)


def batches(path: Path, agent: str, mark: Bookmark) -> Iterator[Batch]:
    status = path.stat()
    if mark.stamp == stamp_of(status):
        return
    with open_transcript(path) as file:
        tail = _resume(file, mark)
        if tail is None:
            mark, tail = Bookmark(), b""
        kind = READERS[agent]
        reader = msgspec.json.decode(mark.reader, type=kind) if mark.reader else kind.for_file(path)
        offset, skipped_in_all, finished = mark.offset, mark.skipped_lines, False
        while not finished:
            lines = file.readlines(BATCH_BYTES)
            finished = not lines or not lines[-1].endswith(b"\n") or sum(map(len, lines)) < BATCH_BYTES
            drafts, skipped = _read_lines(reader, lines)
            for draft in drafts:
                draft.at, draft.text = draft.at or status.st_mtime, within_limit(draft.text)
            size = sum(map(len, lines))
            offset, skipped_in_all = offset + size, skipped_in_all + skipped
            tail = (tail + b"".join(line[-TAIL_BYTES:] for line in lines[-TAIL_BYTES:]))[-TAIL_BYTES:]
            stamp = stamp_of(status) if finished else ""
            if reader.holds_words:
                # The next reading starts before them again. Messages met twice are stored once.
                mark = msgspec.structs.replace(mark, stamp=stamp)
            else:
                mark = Bookmark(stamp, offset, zlib.crc32(tail), reader.saved(), skipped_in_all)
            about = reader.session, reader.parent, "" if reader.thread else reader.title, reader.title_rank
            yield Batch(path, agent, drafts, mark, size, status.st_mtime, skipped, *about)


def _resume(file: IO[bytes], mark: Bookmark) -> bytes | None:
    """Move to the bookmark and return the bytes before it, or None if the file must be read anew."""
    if not file.seekable():
        return None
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
        except BAD_LINE:
            if not line.endswith(b"\n"):
                lines.pop()
            elif line.strip():
                skipped += 1
    return drafts, skipped


def _read_line(reader: Reader, line: bytes) -> list[Draft]:
    try:
        return reader.read(line)
    except msgspec.DecodeError:
        # JavaScript writes half an emoji when it shortens a string, which msgspec refuses.
        return reader.read(json.dumps(json.loads(line), ensure_ascii=False).encode(errors="replace"))
