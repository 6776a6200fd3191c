"""The conflicts that git leaves in a file."""

import re
from collections.abc import Sequence

_MARKER = re.compile(r"(?:(?:<{7}|\|{7}|>{7})(?: .*)?|={7})\s*")


def sides_of(lines: Sequence[str]) -> tuple[str, str] | None:
    """The whole text as our side has it, and as theirs does. None when there is no conflict."""
    ours: list[str] = []
    theirs: list[str] = []
    # By the last marker, who has the lines below it. `|` opens what both sides started from.
    holders = {">": (ours, theirs), "<": (ours,), "|": (), "=": (theirs,)}
    last = ">"
    for line in lines:
        # Outside a conflict, a row of `=` underlines a heading.
        if _MARKER.fullmatch(line) and (last != ">" or line[0] == "<"):
            last = line[0]
            continue
        for side in holders[last]:
            side.append(line)
    return None if len(ours) == len(lines) else ("".join(ours), "".join(theirs))
