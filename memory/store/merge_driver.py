"""Git runs this to merge a shared memory file, so that neighbouring entries do not conflict.

It writes only a whole merge. When both sides changed one entry it fails, and git marks the conflict as usual.
"""

import sys
from pathlib import Path

from memory.store.document import Document
from memory.store.merge import merge


def main(*paths: str) -> int:
    base, ours, theirs = sides = [Document("@0/memory.md", Path(path).read_bytes()) for path in paths]
    if any(side.sides for side in sides):
        return 1
    text, clashes = merge(base, ours, theirs)
    if clashes:
        return 1
    Path(paths[1]).write_bytes(ours.encode(text))
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
