"""Three-way merge of a text that was edited in two places at once, line by line.

Unlike git's, it lets edits to neighbouring lines through: in a list, each line stands by itself.
"""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

Keep = Literal["mine", "theirs", "both", ""]


class Merged(NamedTuple):
    text: str
    # My lines and theirs, for each stretch that the two changed in different ways.
    clashes: list[tuple[str, str]]


class _Edit(NamedTuple):
    start: int
    end: int
    lines: list[str]
    is_mine: bool


def merge_lines(base: str, mine: str, theirs: str, keep: Keep = "") -> Merged:
    """`keep` settles the clashes. The result has plain line ends."""
    base, mine, theirs = (text.replace("\r\n", "\n").replace("\r", "\n") for text in (base, mine, theirs))
    if theirs in (base, mine) or mine == base:
        return Merged(theirs if mine == base else mine, [])
    old, result, clashes, done = _lines(base), [], [], 0
    for group in _overlapping([*_edits(old, _lines(theirs), False), *_edits(old, _lines(mine), True)]):
        start, end = group[0].start, max(edit.end for edit in group)
        my, their = (
            _applied(old, start, end, [edit for edit in group if edit.is_mine == side])
            for side in (True, False)
        )
        lines = both = their + [line for line in my if line not in their or not line.strip()]
        if len(group) == 1 or my == their:
            lines = my if group[0].is_mine else their
        elif start < end:
            clashes.append(("\n".join(my), "\n".join(their)))
            lines = {"mine": my, "theirs": their}.get(keep, both)
        result += old[done:start] + lines
        done = end
    return Merged("".join(f"{line}\n" for line in result + old[done:]), clashes)


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _edits(old: list[str], new: list[str], is_mine: bool) -> Iterator[_Edit]:
    for tag, i, j, k, m in SequenceMatcher(None, old, new).get_opcodes():
        if tag == "replace" and j - i == m - k:
            changed = (n for n in range(j - i) if old[i + n] != new[k + n])
            yield from (_Edit(i + n, i + n + 1, [new[k + n]], is_mine) for n in changed)
        elif tag != "equal":
            yield _Edit(i, j, new[k:m], is_mine)


def _overlapping(edits: list[_Edit]) -> list[list[_Edit]]:
    """In groups that share a line, or that insert at the same place."""
    groups: list[list[_Edit]] = []
    end = -1
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        if groups and (edit.start < end or groups[-1][0].start == edit.end):
            groups[-1].append(edit)
        else:
            groups.append([edit])
        end = max(end, edit.end)
    return groups


def _applied(old: list[str], start: int, end: int, edits: list[_Edit]) -> list[str]:
    lines: list[str] = []
    for edit in edits:
        lines += old[start : edit.start] + edit.lines
        start = edit.end
    return lines + old[start:end]
