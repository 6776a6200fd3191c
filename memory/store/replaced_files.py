"""Editors ignore our lock, so one may write into a file just as we replace it. Such a file is read again.

It stays open for a moment, though it has no name any more. While its change is under way it also has a
second name, so that it outlives a crash.
"""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from glob import escape
from pathlib import Path
from typing import BinaryIO

from core.files import STAGED_PREFIX
from core.state import held
from memory.models import EntryEdit
from memory.store import journal
from memory.store.document import Document

SECOND_NAME = f"{STAGED_PREFIX}old-"
# An editor that has opened a file writes to it well within this time.
WATCHED_SECONDS = 2.0


@dataclass
class _Replaced:
    document: Document
    file: BinaryIO
    until: float


_watched: list[_Replaced] = held([])


def watch(old: Document, path: Path) -> None:
    """Call it under the journal's lock, just before `path` is replaced or deleted."""
    _watched.append(_Replaced(old, path.open("rb"), time.monotonic() + WATCHED_SECONDS))


def give_second_name(path: Path, content: bytes, change: ExitStack) -> None:
    """The name says what the file held, so that what was appended to it can be told after a crash."""
    target = path.resolve()
    second = target.with_name(f"{SECOND_NAME}{len(content)}-{journal.digest(content)[:16]}-{target.name}")
    # Some file systems have no hard links.
    with suppress(OSError):
        os.link(target, second)
        change.callback(second.unlink, missing_ok=True)


def watch_those_left_by_a_crash(key: str, path: Path, recovery: ExitStack) -> None:
    target = path.resolve()
    for second in target.parent.glob(f"{SECOND_NAME}*-{escape(target.name)}"):
        length, digest, _ = second.name.removeprefix(SECOND_NAME).split("-", 2)
        known = second.read_bytes()[: int(length)]
        # Unless the crash came before it was replaced.
        is_replaced = not (target.exists() and second.samefile(target))
        if is_replaced and journal.digest(known).startswith(digest):
            _watched.append(_Replaced(Document(key, known), second.open("rb"), 0))
        recovery.callback(second.unlink, missing_ok=True)


def late_entries() -> Iterator[EntryEdit]:
    """What has been written into the replaced files since they were last read."""
    for each in [*_watched]:
        old, is_over = each.document, time.monotonic() > each.until
        each.file.seek(0)
        content = each.file.read()
        if is_over:
            each.file.close()
            _watched.remove(each)
        if content != old.content:
            each.document = Document(old.key, content, like=old)
            yield from (edit for edit in journal.entry_edits(old, each.document) if edit.after)


def any_watched() -> bool:
    return bool(_watched)
