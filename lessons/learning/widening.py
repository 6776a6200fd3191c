"""A lesson starts as narrow as the call that taught it, and grows as other calls need the same."""

import posixpath
import re
from collections.abc import Iterable

from lessons.book import Lesson
from lessons.learning.findings import Finding
from lessons.learning.naming import code, gist
from lessons.patterns import pattern_in

# This many calls of one command speak for all of it.
ENOUGH_FOR_THE_COMMAND = 3
MOST_LISTED = 4


def alike(finding: Finding, lessons: Iterable[Lesson]) -> list[tuple[Lesson, list[str]]]:
    """The lessons that ask the same of other calls, each with those calls. One that was reworded is not."""
    if not finding.frame:
        return []
    start, end = map(re.escape, finding.frame)
    found = ((each, re.fullmatch(rf"{start}(`[^`]+`(?: or `[^`]+`)*){end}", each.text)) for each in lessons)
    return [(lesson, listed[1].split("`")[1::2]) for lesson, listed in found if listed]


def covers(subjects: Iterable[str], subject: str) -> bool:
    wanted = pattern_in(subject)
    return bool(wanted and any(each and each.matches(wanted.example) for each in map(pattern_in, subjects)))


def widened(finding: Finding, subjects: list[str]) -> str | None:
    """The lesson's words with the new call among its own, or None when they would grow too long."""
    new = finding.subject
    command = gist(tuple(new.split()))
    # Minding three of a command's flags is not minding the command.
    kin = [] if finding.objects_to else [each for each in subjects if gist(tuple(each.split())) == command]
    if len(kin) + 1 >= ENOUGH_FOR_THE_COMMAND:
        new = command
    elif kin and (folder := posixpath.commonpath([kin[0], new])).count("/"):
        new = folder
    kept = [*(each for each in subjects if not covers([new], each)), new]
    return " or ".join(map(code, kept)).join(finding.frame) if len(kept) <= MOST_LISTED else None
