"""The top-level blocks of a Markdown file, with their line spans."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt

from core.text import front_matter

# HTML is on only so that comments are seen as blocks; this parser renders nothing.
_parser = MarkdownIt("commonmark").disable(["inline", "reference", "text_join"])
MARKER = re.compile(r"\s*(?:[-*+]|\d{1,9}[.)])(?:[ \t\xa0]+|$)")
# Word processors turn a hyphen into one of these, which Markdown does not know as bullets.
TYPED_BULLET = re.compile(r"[•◦▪–—]\s+")
_TEXT_BESIDE_TAGS = re.compile(r"\s*(?:<[^!<>][^<>]*>\s*)+[^<\s]")


class Block(NamedTuple):
    start: int
    end: int
    kind: Literal["item", "heading", "paragraph", "code", "other"]
    text: str = ""
    level: int = 0


def parse_blocks(lines: Sequence[str]) -> list[Block]:
    return _parse_span(lines, _body_start(lines), len(lines))


def reparse_blocks(old_lines: Sequence[str], old: list[Block], lines: Sequence[str]) -> list[Block]:
    """Equal to parse_blocks(lines), but reads only from the list item above an edit to the one below it."""
    head, tail = common_ends(old_lines, lines)
    shift = len(lines) - len(old_lines)
    if _body_start(old_lines) != _body_start(lines):
        return parse_blocks(lines)

    def restarts(index: int) -> bool:
        return old[index].kind == "item" and not old_lines[old[index].start][0].isspace()

    above = bisect_left(old, head, key=lambda block: block.start)
    below = bisect_left(old, len(old_lines) - tail, key=lambda block: block.start)
    first = next(filter(restarts, range(above - 1, -1, -1)), None)
    last = next(filter(restarts, range(below, len(old))), None)
    kept, start = (old[:first], old[first].start) if first is not None else ([], _body_start(lines))
    if last is not None:
        resumes_at = old[last].start + shift
        middle = _parse_span(lines, start, resumes_at + 1)
        if middle and middle[-1].start == resumes_at and middle[-1].kind == "item":
            moved = [Block(b.start + shift, b.end + shift, b.kind, b.text, b.level) for b in old[last:]]
            return kept + middle[:-1] + moved
    return kept + _parse_span(lines, start, len(lines))


def common_ends(old: Sequence[object], new: Sequence[object]) -> tuple[int, int]:
    """How many elements the two share at the start and, of the rest, at the end."""
    most = min(len(old), len(new))
    head = bisect_left(range(most), True, key=lambda n: old[: n + 1] != new[: n + 1])
    tail = bisect_left(range(most - head), True, key=lambda n: old[-n - 1 :] != new[-n - 1 :])
    return head, tail


def _body_start(lines: Sequence[str]) -> int:
    """Front matter is passed over unread, so broken YAML does no harm. A rule above a list opens none."""
    if not (start := front_matter.body_start(lines)):
        return 0
    opening = next(filter(str.strip, lines[1:]))
    return 0 if MARKER.match(opening) or (opening.startswith("#") and not lines[1].strip()) else start


def _parse_span(lines: Sequence[str], offset: int, stop: int) -> list[Block]:
    blocks = []
    # Text pasted from a web page has no-break spaces after its bullets and hashes.
    tokens = _parser.parse("".join(lines[offset:stop]).replace("\xa0", " "))
    for index, token in enumerate(tokens):
        is_item = token.type == "list_item_open" and token.level == 1
        if not token.map or not (is_item or (token.level == 0 and not token.type.endswith("list_open"))):
            continue
        start, end = token.map[0] + offset, token.map[1] + offset
        while end > start + 1 and not lines[end - 1].strip():
            end -= 1
        if is_item:
            blocks.append(Block(start, end, "item", _item_text(lines[start:end])))
        elif token.type == "heading_open":
            blocks.append(Block(start, end, "heading", tokens[index + 1].content, int(token.tag[1])))
        elif token.type in ("paragraph_open", "blockquote_open") or (
            token.type == "html_block" and _TEXT_BESIDE_TAGS.match(token.content)
        ):
            blocks.append(Block(start, end, "paragraph", plain_text(lines[start:end])))
        else:
            blocks.append(Block(start, end, "code" if token.type in ("fence", "code_block") else "other"))
    return blocks


def plain_text(lines: Sequence[str]) -> str:
    return "\n".join(line.rstrip() for line in lines).strip()


def _item_text(lines: Sequence[str]) -> str:
    marker = MARKER.match(lines[0])
    width = marker.end() if marker else 0
    rest = (line[min(width, len(line) - len(line.lstrip(" "))) :] for line in lines[1:])
    return plain_text([lines[0][width:], *rest])
