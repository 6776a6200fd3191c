"""Recognising a briefing or a recall, or lines of one, that come back as a note."""

import re
from collections.abc import Iterable

from assistant.briefing.compose import OPENING
from assistant.briefing.sections import Audience, sections_for
from memory.models import Project
from memory.store import places

_FRAME = re.compile(rf"</?naseem-memory>$|## |{re.escape(OPENING)}")
_WHOLE = re.compile(r"(?s)<(naseem-(?:memory|recall))>.*</\1>\s*$")
_RECALLED_LINE = re.compile(
    r"</?naseem-recall>|- (?:User|Agent)(?: \(m\d+\))?: |(?:Settled|Latest|Earlier) \([\d-]+, m\d+\):"
)
_BULLET_AND_HEADING = re.compile(r"(?:- )?(\([^()]*\) )?")


def echoes_among(texts: Iterable[str], project: Project | None) -> set[str]:
    """The texts that only repeat a briefing or a recall.

    One plain fact is left to the filer, which finds that it is known, and says where.
    """
    sections = sections_for(Audience(project, agent="mcp"))
    held = {entry.text: entry for section in sections for entry in section.entries}

    def is_echo(text: str) -> bool:
        if _WHOLE.search(text) or _RECALLED_LINE.match(text):
            return True
        lines = [line.strip() for line in text.strip().splitlines() if line.strip()]
        return bool(lines) and all(_FRAME.match(line) or repeats(line, len(lines) == 1) for line in lines)

    def repeats(line: str, alone: bool) -> bool:
        start = _BULLET_AND_HEADING.match(line)
        if not start or not (entry := held.get(line[start.end() :])):
            return False
        if start[1]:
            return start[1] == f"({entry.section}) "
        return not alone or places.file_name(entry.key) == places.LESSONS

    return set(filter(is_echo, texts))
