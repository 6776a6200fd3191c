"""Git runs this to merge a shared memory file, so that neighbouring entries do not conflict.

It writes only a whole merge. When both sides changed one entry it fails, and git marks the conflict as usual.
"""

import sys
from collections import Counter
from pathlib import Path

from memory.store.document import Document
from memory.store.entries import DEFAULT_SECTION, Entry
from memory.store.merge import merge


def main(*paths: str) -> int:
    base, ours, theirs = sides = [Document("@0/memory.md", Path(path).read_bytes()) for path in paths]
    if any(side.sides for side in sides):
        return 1
    text, clashes = merge(base, ours, theirs)
    if clashes:
        return 1
    merged = Document(ours.key, ours.encode(text))
    # Both may have added one entry, one of them at the top and the other under "Notes".
    here, there, both = (Counter(map(_mark, each.entries)) for each in (ours, theirs, merged))
    last = {_mark(entry): entry for entry in merged.entries}
    copies = [last[each] for each in both - (here | there) if both[each] > 1]
    Path(paths[1]).write_bytes(merged.reduced(copies).content or b"")
    return 0


def _mark(entry: Entry) -> tuple[str, str]:
    return entry.section or DEFAULT_SECTION, entry.text


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
