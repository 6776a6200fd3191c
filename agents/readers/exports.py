"""A chat service's export: one JSON array of conversations or several, perhaps in a zip. It is streamed."""

import io
import json
import re
import zipfile
import zlib
from collections.abc import Generator, Iterator
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath
from typing import IO, Any, Self

from agents.readers.base import Unreadable
from agents.readers.content import decoded
from agents.readers.whole import LARGEST_FILE, WholeReader

FILES = "conversations*.json"
CHUNK = 2**20
_BETWEEN = re.compile(r"[\s,]*")


class ExportReader(WholeReader):
    """A subclass writes `recognises` and `take_conversation`."""

    @staticmethod
    def recognises(conversation: dict[str, Any]) -> bool:
        raise NotImplementedError

    def take_conversation(self, conversation: dict[str, Any]) -> None:
        raise NotImplementedError

    @classmethod
    def conversations(cls, path: Path, versions: dict[str, int]) -> Iterator[Self]:
        for conversation, progress in conversations_in(path):
            reader = cls(progress=progress)
            reader.take_all([conversation], reader.take_conversation)
            yield reader


def conversations_in(path: Path) -> Generator[tuple[Any, float]]:
    """Each with how much of the export is read, from 0 to 1."""
    with path.open("rb") as file:
        if file.peek(2).startswith(b"PK"):
            try:
                yield from _in_zip(file, nested=False)
            except (zipfile.BadZipFile, zlib.error, EOFError) as error:
                raise Unreadable("the zip is damaged or cut short; download it again") from error
            except RuntimeError as error:
                raise Unreadable("the zip is encrypted, or packed in a rare way; unpack it first") from error
        else:
            size = path.stat().st_size
            yield from ((each, file.tell() / size) for each in _items(file))


def _in_zip(file: IO[bytes], *, nested: bool) -> Iterator[tuple[Any, float]]:
    with zipfile.ZipFile(file) as archive:
        named = {each: PurePosixPath(each.filename).name.lower() for each in archive.infolist()}
        # A request under privacy law gives a zip of zips.
        wanted = [FILES] if nested else [FILES, "conversations*.zip"]
        members = [each for each, name in named.items() if any(fnmatch(name, pattern) for pattern in wanted)]
        if not (members or nested):
            raise Unreadable("it holds no conversations.json")
        total, done = sum(each.file_size for each in members) or 1, 0
        for member in members:
            with archive.open(member) as inner:
                if named[member].endswith(".zip"):
                    for each, share in _in_zip(inner, nested=True):
                        yield each, (done + share * member.file_size) / total
                else:
                    yield from ((each, (done + inner.tell()) / total) for each in _items(inner))
            done += member.file_size


def _items(file: IO[bytes]) -> Iterator[Any]:
    """Streaming parsers give up at half an emoji, which these files hold. The standard one does not."""
    buffered: Any = file
    text = io.TextIOWrapper(buffered, json.detect_encoding(buffered.peek(4)[:4]), errors="replace")
    unread, at = text.read(CHUNK).lstrip(), 1
    if not unread.startswith("["):
        raise Unreadable("it is not a list of conversations in JSON")
    while True:
        at += len(gap[0]) if (gap := _BETWEEN.match(unread, at)) else 0
        if unread.startswith("]", at):
            return
        try:
            end = json.JSONDecoder().raw_decode(unread, at)[1]
        except ValueError as error:
            more = text.read(max(CHUNK, len(unread) - at))
            if not more or len(unread) - at > LARGEST_FILE:
                raise Unreadable("its JSON is damaged or cut short") from error
            unread, at = unread[at:] + more, 0
        else:
            yield decoded(unread[at:end])
            at = end
