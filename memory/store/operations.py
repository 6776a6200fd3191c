"""What a change can do. A proposal stores these until it is approved."""

import re

import msgspec

from core.errors import NaseemError, Stale
from core.text.excerpts import excerpt
from core.text.redaction import redact
from memory.store.document import Document
from memory.store.entries import Entry

MAX_ENTRY_CHARACTERS = 20_000
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


class Add(msgspec.Struct, tag=True, frozen=True):
    """Adding what the section already holds does nothing."""

    key: str
    text: str
    section: str = ""


class Replace(msgspec.Struct, tag=True, frozen=True):
    key: str
    old: str
    new: str
    section: str | None = None
    # Which of several equal lines. Unset rather than empty, since proposals are known by their bytes.
    row: str | msgspec.UnsetType = msgspec.UNSET


class Remove(msgspec.Struct, tag=True, frozen=True):
    key: str
    text: str
    section: str | None = None
    row: str | msgspec.UnsetType = msgspec.UNSET


class Keep(msgspec.Struct, tag=True, frozen=True):
    """Changes nothing, but is stale without the entry: a merge must not remove the last copy."""

    key: str
    text: str
    section: str | None = None


class Restore(msgspec.Struct, tag=True, frozen=True):
    key: str
    text: str
    typed: str
    section: str
    followed: str


class Write(msgspec.Struct, tag=True, frozen=True):
    """A whole file; no content deletes it."""

    key: str
    content: bytes | None
    # The file's `digest` when the write was planned ("" for no file); None overwrites whatever is there.
    expect: str | None = None
    # Skips redaction, for bytes that must arrive exactly: an undo, or a reviewed import.
    verbatim: bool = False
    executable: bool = False


EntryOperation = Add | Replace | Remove | Keep | Restore
Operation = EntryOperation | Write


def replacing(entry: Entry, text: str) -> Replace:
    return Replace(entry.key, entry.text, text, entry.section, _which(entry))


def removing(entry: Entry) -> Remove:
    return Remove(entry.key, entry.text, entry.section, _which(entry))


def _which(entry: Entry) -> str | msgspec.UnsetType:
    return entry.row if entry.copy < entry.copies else msgspec.UNSET


def keeping(entry: Entry) -> Keep:
    return Keep(entry.key, entry.text, entry.section)


def clean(text: str) -> str:
    """The text as an entry will hold it: masked, trimmed, and free of control characters."""
    if len(text) > MAX_ENTRY_CHARACTERS:
        raise NaseemError(f"That is longer than the limit of {MAX_ENTRY_CHARACTERS:,} characters.")
    lines = (_CONTROL.sub("", line).rstrip() for line in text.splitlines())
    cleaned = redact("\n".join(lines).strip())
    # Markdown would read a bullet of these alone as a rule.
    if not cleaned.strip("-*_ \n"):
        raise NaseemError("There is no text to keep.")
    return cleaned


def perform(operation: EntryOperation, document: Document) -> Document:
    match operation:
        case Add(_, text, section):
            text = clean(text)
            twins = (entry for entry in document.entries if entry.text == text)
            if any(twin.section == section or not (section or twin.owner) for twin in twins):
                return document
            return document.add(text, section)
        case Replace(_, old, new, section, row):
            return document.replace(_existing(document, old, section, row or ""), clean(new))
        case Remove(_, text, section, row):
            return document.remove(_existing(document, text, section, row or ""))
        case Keep(_, text, section):
            _existing(document, text, section)
            return document
        case Restore(_, text, typed, section, followed):
            return document.restore(text, typed, section, followed)


def _existing(document: Document, text: str, section: str | None, row: str = "") -> Entry:
    if entry := document.find(text, section, row):
        return entry
    raise gone(text)


def gone(text: str) -> Stale:
    return Stale(f"“{excerpt(text)}” has changed or gone since.")
