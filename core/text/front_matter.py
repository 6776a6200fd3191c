"""The block between two `---` lines at the top of a Markdown file."""

import io
from collections.abc import Sequence


def body_start(lines: Sequence[str]) -> int:
    """The number of the first line after the front matter: 0 if there is none, or it is never closed."""
    if not lines or lines[0].rstrip() != "---":
        return 0
    return next((n + 1 for n in range(1, len(lines)) if lines[n].rstrip() in ("---", "...")), 0)


def split(text: str) -> tuple[str | None, str]:
    """What stands between the two lines, or None, and the body. Blank lines may come first."""
    lines = io.StringIO(text.lstrip()).readlines()
    start = body_start(lines)
    return ("".join(lines[1 : start - 1]), "".join(lines[start:])) if start else (None, text)
