"""Recording what a change did, by byte and by entry."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any

from django.utils import timezone

from core import locks
from core.text.excerpts import excerpt
from memory.models import EntryEdit, FileEdit, Sourced
from memory.store import places
from memory.store.blocks import common_ends
from memory.store.document import Document
from memory.store.entries import Entry, entry_id
from memory.store.layers import struck_words

# Only the daemon writes, so a thread lock is enough.
lock = locks.Lock("journal")


@dataclass(frozen=True)
class Source:
    quote: str = ""
    agent: str = ""
    session: str = ""
    message: str = ""
    said_at: datetime = field(default_factory=timezone.now)

    @classmethod
    def of(cls, row: Sourced) -> "Source":
        return cls(row.quote, row.agent, row.session, row.message, row.said_at)

    def fields(self) -> dict[str, Any]:
        return dict(vars(self))


def digest(content: bytes | None) -> str:
    return "" if content is None else hashlib.sha256(content).hexdigest()


def file_edit(key: str, before: bytes | None, after: bytes | None) -> FileEdit:
    old, new = before or b"", after or b""
    # Other files are kept whole: with no entries to go by, a forced Undo needs all of the old content.
    head, tail = common_ends(old, new) if places.is_document(key) else (0, 0)
    return FileEdit(
        key=key,
        before_hash=digest(before),
        after_hash=digest(after),
        offset=head,
        removed=old[head : len(old) - tail],
        inserted=new[head : len(new) - tail],
    )


def content_before(edit: FileEdit, after: bytes | None) -> bytes | None:
    if not edit.before_hash:
        return None
    if not places.is_document(edit.key):
        return bytes(edit.removed)
    content = after or b""
    return content[: edit.offset] + bytes(edit.removed) + content[edit.offset + len(edit.inserted) :]


def entry_edits(before: Document, after: Document) -> list[EntryEdit]:
    above = {
        below.start: entry.text for entry, below in zip(before.entries, before.entries[1:], strict=False)
    }
    return [
        EntryEdit(
            key=entry.key,
            section=entry.section,
            owner=entry.owner,
            before=old.text if old else "",
            before_id=old.id if old else "",
            before_lines=before.lines_of(old) if old else "",
            before_copies=old.copies if old else 1,
            followed=above.get(old.start, "") if old else "",
            after=new.text if new else "",
            after_id=new.id if new else "",
        )
        for old, new in _differences(before.entries, after.entries)
        if (entry := new or old)
    ]


def as_served(edits: list[EntryEdit]) -> list[EntryEdit]:
    """To strike a shared entry out is to remove it, and to lift the stroke is to bring it back."""
    removed = {edit.before for edit in edits if not places.is_private(edit.key)}
    served: list[EntryEdit] = []
    for edit in edits:
        words = struck_words(edit.after or edit.before) if places.is_private(edit.key) else ""
        struck_id = entry_id(edit.key, edit.owner, edit.section, words) if words else ""
        if words and not edit.before:
            edit.before, edit.before_id, edit.before_lines = words, struck_id, "-"
            edit.after = edit.after_id = ""
        elif words and not edit.after:
            edit.after, edit.after_id = words, struck_id
            edit.before = edit.before_id = edit.before_lines = ""
        last = served[-1] if served else None
        if last and last.before_lines == "-" and not (last.after or edit.before) and last.key == edit.key:
            last.after, last.after_id = edit.after, edit.after_id
        elif not (words and words in removed):
            served.append(edit)
    return served


def _differences(before: list[Entry], after: list[Entry]) -> Iterator[tuple[Entry | None, Entry | None]]:
    """Pairs of old and new. An entry that only moved within its section is no difference."""
    old_marks = [(entry.section, entry.text) for entry in before]
    new_marks = [(entry.section, entry.text) for entry in after]
    head, tail = common_ends(old_marks, new_marks)
    old_marks, new_marks = old_marks[head : len(before) - tail], new_marks[head : len(after) - tail]
    gone, come = Counter(old_marks) - Counter(new_marks), Counter(new_marks) - Counter(old_marks)

    def take(entries: list[Entry], wanted: Counter[tuple[str, str]]) -> Iterator[Entry]:
        for entry in entries:
            if wanted[entry.section, entry.text] > 0:
                wanted[entry.section, entry.text] -= 1
                yield entry

    for tag, i, j, k, m in SequenceMatcher(None, old_marks, new_marks).get_opcodes():
        if tag == "equal":
            continue
        old, new = list(take(before[head + i : head + j], gone)), list(take(after[head + k : head + m], come))
        for was, now in zip_longest(old, new):
            if was and now and not _is_rewording(was, now, alone=len(old) == len(new) == 1):
                yield from ((was, None), (None, now))
            else:
                yield was, now


def _is_rewording(was: Entry, now: Entry, alone: bool) -> bool:
    if was.section != now.section:
        return False
    return alone or SequenceMatcher(None, was.text.split(), now.text.split()).ratio() >= 0.5


def describe(edits: Sequence[EntryEdit], keys: Sequence[str]) -> str:
    where = ", ".join(places.label(key) for key in keys[:3]) + (" and more" if len(keys) > 3 else "")
    match edits:
        case []:
            return f"Edited {where}"
        case [edit] if not edit.before:
            return f"Added “{excerpt(edit.after)}” to {where}"
        case [edit] if not edit.after:
            return f"Removed “{excerpt(edit.before)}” from {where}"
        case [edit]:
            return f"Replaced “{excerpt(edit.before)}” with “{excerpt(edit.after)}” in {where}"
        case [one, two] if (one.before, one.after) == (two.after, two.before):
            arrival = one if one.after else two
            heading = f"“{excerpt(arrival.section, 40)}” in " * (one.key == two.key and bool(arrival.section))
            return f"Moved “{excerpt(arrival.after)}” to {heading}{places.label(arrival.key)}"
    quoted = ", ".join(f"“{excerpt(edit.after or edit.before, 60)}”" for edit in edits[:4])
    verb = "Changed" if any(edit.before for edit in edits) else "Added"
    verb = verb if any(edit.after for edit in edits) else "Removed"
    return f"{verb} {quoted}{f' and {len(edits) - 4} more' if len(edits) > 4 else ''} in {where}"
