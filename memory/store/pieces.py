"""A document cut into sections and pieces, the units that a merge works on.

Entries are pieces, and so is all that lies between them (comments, code, each line of front matter), so
a merge loses none of it. A piece is known by its masked words, which are the same on every machine.
"""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from core.text.redaction import redact_strictly
from memory.store.blocks import Block
from memory.store.document import Document

# Masked words, and how many times they came earlier in the section.
PieceKey = tuple[str, int]
# The level and key of each heading down to this one; empty for what precedes the first heading.
SectionKey = tuple[tuple[int, PieceKey], ...]
HEADING: PieceKey = ("", -1)


class Piece(NamedTuple):
    block: Block
    typed: str
    masked: str  # `typed` without its secrets
    gap: str  # the blank lines above it
    above: str  # the masked piece above those


Section = dict[PieceKey, Piece]


def canonical(text: str) -> str:
    """Line ends are each machine's own affair."""
    text = re.sub(r"\r\n?", "\n", text).rstrip("\n")
    return text + "\n" if text else ""


def split(document: Document) -> dict[SectionKey, Section]:
    # `str` leaves text as it is, and saves masking each piece of a document that has no secret.
    mask = redact_strictly if redact_strictly(document.text) != document.text else str
    lines = [line.rstrip("\r\n") + "\n" for line in document.lines]
    sections: dict[SectionKey, Section] = {(): {}}
    seen: Counter[tuple[SectionKey, int, str]] = Counter()
    trail: SectionKey = ()
    position, above, has_heading = 0, "", False
    for block in _blocks(document):
        typed = "".join(lines[block.start : block.end])
        piece = Piece(block, typed, mask(typed), "".join(lines[position : block.start]), above)
        position, above = block.end, piece.masked
        # The file's title is no section, or changing it would seem to move every entry.
        opens_section = block.kind == "heading" and (has_heading or block.level > 1)
        has_heading |= block.kind == "heading"
        if opens_section:
            trail = tuple(step for step in trail if step[0] < block.level)
        words = mask(block.text) or piece.masked.strip()
        key = (words, seen[trail, block.level, words])
        seen[trail, block.level, words] += 1
        if opens_section:
            trail = (*trail, (block.level, key))
            sections[trail] = {HEADING: piece}
        else:
            sections[trail][(f"# {words}", 0) if block.kind == "heading" else key] = piece
    return sections


def join(pieces: list[Piece]) -> str:
    parts: list[str] = []
    for previous, piece in zip([None, *pieces], pieces, strict=False):
        if piece.above == (previous.masked if previous else ""):
            parts.append(piece.gap)
        elif previous and not (
            previous.block.kind == piece.block.kind and _stacks(previous) and _stacks(piece)
        ):
            parts.append("\n")
        parts.append(piece.typed)
    return "".join(parts)


def _stacks(piece: Piece) -> bool:
    """Whether it may stand right under its like. Two paragraphs would run into one."""
    return piece.block.kind == "item" or (piece.block.kind == "other" and bool(piece.block.text))


def _blocks(document: Document) -> Iterator[Block]:
    """The document's blocks, with front matter and lists typed without bullets given line by line."""
    single_lines = {entry.start: entry.text for entry in document.entries if entry.form == "line"}
    front_matter = range(document.blocks[0].start if document.blocks else len(document.lines))
    for number in front_matter:
        if text := document.lines[number].strip():
            yield Block(number, number + 1, "other", text)
    for block in document.blocks:
        if block.start in single_lines:
            for number in range(block.start, block.end):
                yield Block(number, number + 1, "other", single_lines.get(number, ""))
        else:
            yield block
