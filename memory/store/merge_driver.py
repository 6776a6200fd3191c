"""Git runs this to merge a shared memory file, so that neighbouring entries do not conflict.

Only an entry that both sides changed is marked as a conflict. What this cannot merge is left to git.
"""

import sys
from collections import Counter
from pathlib import Path

from memory.store.document import Document
from memory.store.entries import DEFAULT_SECTION, Entry
from memory.store.merge import Clash, merge

# The exit status for a file that is written, with conflicts marked in it.
MARKED = 3


def main(*paths: str) -> int:
    base, ours, theirs = sides = [Document("@0/memory.md", Path(path).read_bytes()) for path in paths]
    if any(side.sides for side in sides):
        return 1
    text, clashes = merge(base, ours, theirs)
    merged = Document(ours.key, ours.encode(text))
    # Both may have added one entry, one of them at the top and the other under "Notes".
    here, there, both = (Counter(map(_mark, each.entries)) for each in (ours, theirs, merged))
    last = {_mark(entry): entry for entry in merged.entries}
    copies = [last[each] for each in both - (here | there) if both[each] > 1]
    merged = merged.reduced(copies)
    if not all(merged.find(clash.kept) for clash in clashes):
        return 1
    Path(paths[1]).write_bytes(_with_markers(merged, ours, clashes) if clashes else merged.content or b"")
    return MARKED if clashes else 0


def _with_markers(merged: Document, ours: Document, clashes: list[Clash]) -> bytes:
    lines, others = list(merged.lines), dict(clashes)
    for entry in reversed(merged.entries):
        if entry.text in others:
            kept, other = merged.lines_of(entry), others[entry.text]
            here, there = (kept, other) if ours.find(entry.text) else (other, kept)
            lines[entry.start : entry.end] = [f"<<<<<<< ours\n{here}=======\n{there}>>>>>>> theirs\n"]
    return ours.encode("".join(lines))


def _mark(entry: Entry) -> tuple[str, str]:
    return entry.section or DEFAULT_SECTION, entry.text


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
