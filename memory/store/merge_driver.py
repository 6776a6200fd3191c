"""Git runs this to merge a shared memory file, so that neighbouring entries do not conflict.

It writes only a whole merge. When both sides changed one entry it fails, and git marks the conflict as usual.
"""

import subprocess
import sys
from collections import Counter
from pathlib import Path

from core.text.conflict_markers import Conflict, split_conflicts


def main(base: str, ours: str, theirs: str) -> int:
    marked = subprocess.run(["git", "merge-file", "-p", "--diff3", ours, base, theirs], capture_output=True)
    if not 0 <= marked.returncode < 128:
        return 1
    lines = [line.decode(errors="surrogateescape") for line in marked.stdout.splitlines(keepends=True)]
    merged = []
    for part in split_conflicts(lines):
        if (text := part if isinstance(part, str) else _by_entry(part)) is None:
            return 1
        merged.append(text)
    sides = (Path(side).read_bytes().decode(errors="surrogateescape") for side in (ours, theirs))
    Path(ours).write_bytes(_once_each("".join(merged), *sides).encode(errors="surrogateescape"))
    return 0


def _once_each(merged: str, ours: str, theirs: str) -> str:
    """An entry that both sides added, each in its own place, is still one entry."""
    here, there = (Counter(_pieces(side.splitlines(keepends=True))) for side in (ours, theirs))
    left, kept = here | there, []
    for each in _pieces(merged.splitlines(keepends=True)):
        if left.get(each, 1) > 0 or not each[1].startswith(("- ", "* ")):
            kept.append(each[1])
        left[each] -= 1
    return "".join(kept)


def _by_entry(conflict: Conflict) -> str | None:
    ours, base, theirs = map(_pieces, conflict)
    was, here, there = ({each for each in side if each[1].strip()} for side in (base, ours, theirs))
    if was - here - there and here - was != there - was:
        return None
    wanted = [each for each in ours if each not in was - there]
    wanted += [each for each in theirs if each in there - was - here]
    # What stands above the conflict's first heading must stay there, whichever side brought it.
    sections: dict[str, list[str]] = {"": []}
    for heading, piece in wanted:
        sections.setdefault(heading, []).append(piece)
    return "".join(piece for pieces in sections.values() for piece in pieces)


def _pieces(lines: list[str]) -> list[tuple[str, str]]:
    """Each line with those indented under it, and the heading above it."""
    pieces: list[tuple[str, str]] = []
    heading = ""
    for line in lines:
        if line.startswith("#"):
            heading = line.strip()
            gap = pieces.pop()[1] if pieces and not pieces[-1][1].strip() else ""
            pieces.append((heading, gap + line))
        elif pieces and line[0] in " \t":
            pieces[-1] = heading, pieces[-1][1] + line
        else:
            pieces.append((heading, line))
    return pieces


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
