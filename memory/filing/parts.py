"""Correcting one statement of an entry that holds several: a nested list, a passage or a table."""

import re

from memory.judgement.relation import compare
from memory.store.entries import Entry

# A sentence's end, or a line break before a bullet, a table's row, a fence or a blank line.
_BETWEEN = re.compile(
    r"((?:(?<=[.!?])\s+(?=[^\sa-z])|(?<=[。！？])\s*"
    r"|\n\s*(?=[-*+] |\d+[.)] |[|`])|\n\s*\n)(?:(?:[-*+]|\d+[.)]) +)?)"
)


def corrected(entry: Entry, text: str) -> str | None:
    """The entry's words with `text` in place of what it corrects. None when that is not one statement."""
    heading = f"{entry.section}: " if entry.form == "headed" else ""
    pieces = _BETWEEN.split(entry.text.removeprefix(heading))
    if _count(pieces) <= _count(_BETWEEN.split(text)):
        return text
    outdated = [at for at in range(0, len(pieces), 2) if compare(text, pieces[at]) == "replaces"]
    if len(outdated) != 1 or pieces[outdated[0]].startswith(("|", "```")):
        return None
    (at,) = outdated
    stop = "." if pieces[at].endswith(".") and text[-1].isalnum() else ""
    return heading + "".join([*pieces[:at], text + stop, *pieces[at + 1 :]])


def _count(pieces: list[str]) -> int:
    return sum(map(bool, pieces[::2]))
