"""The conflicts that git leaves in a file."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_MARKER = re.compile(r"(?:(<{7}|\|{7}|>{7})(?: .*)?|(={7}))\s*")


class Conflict(NamedTuple):
    ours: list[str]
    base: list[str]
    theirs: list[str]


def split_conflicts(lines: Sequence[str]) -> Iterator[str | Conflict]:
    """Each line outside a conflict, and each conflict. One that is never closed runs to the end."""
    conflict: Conflict | None = None
    side: list[str] = []
    for line in lines:
        marker = line[0] if _MARKER.fullmatch(line) else ""
        if conflict is None and marker == "<":
            conflict = Conflict([], [], [])
            side = conflict.ours
        elif conflict is None:
            yield line
        elif marker == ">":
            yield conflict
            conflict = None
        elif marker in ("|", "="):
            side = conflict.base if marker == "|" else conflict.theirs
        else:
            side.append(line)
    if conflict:
        yield conflict


def sides_of(lines: Sequence[str]) -> tuple[str, str] | None:
    """The whole text as our side has it, and as theirs does. None when there is no conflict."""
    parts = list(split_conflicts(lines))
    if all(isinstance(part, str) for part in parts):
        return None
    return (
        "".join(part if isinstance(part, str) else "".join(part.ours) for part in parts),
        "".join(part if isinstance(part, str) else "".join(part.theirs) for part in parts),
    )
