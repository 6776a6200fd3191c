"""Entries: the bullets, numbered items, headed passages and paragraphs of a document."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Literal

import msgspec

from memory.store.blocks import TYPED_BULLET, Block, plain_text

DEFAULT_SECTION = "Notes"

_LABELLED = re.compile(r"[*_]*(\w[\w ]{0,24}?)[*_]*\s*:[*_]*\s+(.+)", re.DOTALL)
_PROJECT_HEADING = re.compile(r"[*_]*project[*_]*\s*:[*_]*\s*[*`]*(.+?)[*`]*$", re.IGNORECASE)
_SCOPE_HEADING = re.compile(r"[*_]*(project|tool)[*_]*\s*:|(principles|notes)$", re.IGNORECASE)


class Entry(msgspec.Struct, frozen=True, gc=False):
    key: str
    text: str
    start: int
    end: int
    form: Literal["item", "headed", "paragraph", "line"]
    # The nearest heading above it; the file's title does not count.
    section: str
    # The NAME of the `## Project: NAME` heading that it stands under.
    owner: str
    # For a line that its section repeats: which of them this is, from 1, and how many there are.
    copy: int = 1
    copies: int = 1

    @property
    def id(self) -> str:
        """Copies are one statement, and share it. `lineage` follows it through moves and rewordings."""
        return entry_id(self.key, self.owner, self.section, self.text)

    @property
    def row(self) -> str:
        """Names this very line, and only for as long as it has as many copies as it has now."""
        return self.id if self.copies == 1 else f"{self.id}-{self.copy}-of-{self.copies}"

    @property
    def labelled(self) -> tuple[str, str] | None:
        """("Name", "Dana") for "Name: Dana" and "**name:** Dana"."""
        match = _LABELLED.fullmatch(self.text)
        return (match[1].capitalize(), match[2]) if match else None


@lru_cache(maxsize=65536)
def entry_id(key: str, owner: str, section: str, text: str) -> str:
    """Derived from the words and their place, so that the files need no hidden ids.

    A project's two layers share it. A heading counts only where it says more than the rest does.
    """
    key = key.replace(".local/", "/", 1) if key.startswith("@") else key
    says_nothing = (
        section in ("", DEFAULT_SECTION)
        or text.startswith(f"{section}: ")
        or (owner and _PROJECT_HEADING.match(section))
    )
    parts = (key, owner, text) if says_nothing else (key, owner, text, section)
    return "k" + hashlib.blake2s("\0".join(parts).encode(), digest_size=5).hexdigest()


def find_entries(key: str, lines: Sequence[str], blocks: list[Block]) -> list[Entry]:
    entries: list[Entry] = []
    trail: list[Block] = []
    section = owner = ""
    consumed_to = 0
    for index, block in enumerate(blocks):
        if block.kind == "item":
            if block.text:
                entries.append(Entry(key, block.text, block.start, block.end, "item", section, owner))
        elif block.kind == "heading":
            is_title = block.level == 1 and not any(above.kind == "heading" for above in blocks[:index])
            if is_title and (key.startswith("@") or not project_named_by(block)):
                continue
            trail = [*(above for above in trail if above.level < block.level), block]
            section = block.text
            owner = next(filter(None, map(project_named_by, trail)), "")
            if body := _passage(blocks, index):
                consumed_to = body[-1].end
                text = f"{block.text}: {plain_text(lines[body[0].start : consumed_to])}"
                entries.append(Entry(key, text, block.start, consumed_to, "headed", section, owner))
        elif block.kind == "paragraph" and block.start >= consumed_to:
            entries.extend(_loose_entries(key, block, section, owner))
    return _with_copies_numbered(entries)


def _with_copies_numbered(entries: list[Entry]) -> list[Entry]:
    if len({entry.text for entry in entries}) == len(entries):
        return entries
    totals, so_far = Counter(entry.id for entry in entries), Counter[str]()
    for at, entry in enumerate(entries):
        if totals[entry.id] > 1:
            so_far[entry.id] += 1
            entries[at] = msgspec.structs.replace(entry, copy=so_far[entry.id], copies=totals[entry.id])
    return entries


def project_named_by(heading: Block) -> str:
    match = _PROJECT_HEADING.match(heading.text)
    return match[1] if match else ""


def _passage(blocks: list[Block], heading: int) -> list[Block]:
    """The paragraphs and code that make one entry with their heading."""
    end = heading + 1
    if _SCOPE_HEADING.match(blocks[heading].text) or end == len(blocks) or blocks[end].kind != "paragraph":
        return []
    while end < len(blocks) and blocks[end].kind in ("paragraph", "code") and not _is_list(blocks[end]):
        end += 1
    return blocks[heading + 1 : end]


def _is_list(block: Block) -> bool:
    """Lines such as "Name: Dana" under one another: a paragraph to Markdown, a list to the person."""
    lines = block.text.split("\n")
    return all(TYPED_BULLET.match(line) or (len(lines) > 1 and _LABELLED.fullmatch(line)) for line in lines)


def _loose_entries(key: str, block: Block, section: str, owner: str) -> Iterator[Entry]:
    if not block.text:
        return
    if not _is_list(block):
        yield Entry(key, block.text, block.start, block.end, "paragraph", section, owner)
        return
    for number, line in enumerate(block.text.split("\n"), block.start):
        text = line[bullet.end() :] if (bullet := TYPED_BULLET.match(line)) else line
        yield Entry(key, text, number, number + 1, "line", section, owner)
