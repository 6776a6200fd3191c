"""Which entries of a section go in when not all fit, and how each reads."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, chain, zip_longest

from core import events
from core.text.excerpts import excerpt
from core.text.redaction import redact
from memory import disputes
from memory.judgement.cues import has_cue
from memory.models import EntryEdit
from memory.profiles import PERSONA_PARTS, PRINCIPLES
from memory.store.document import DEFAULT_SECTION
from memory.store.entries import Entry

# A longer entry is only named, since half of one can mean something else.
LONGEST_WHOLE = 600
NAMED = "By title"
# Older edits than these say less than an entry's place in its file.
LATEST_EDITS = 200


def line_for(entry: Entry, longest: int | None = None) -> str:
    """The entry as a briefing's line. Its heading may be all that tells staging's port from production's."""
    plain = entry.form == "headed" or entry.section in (
        "",
        DEFAULT_SECTION,
        PRINCIPLES,
        *PERSONA_PARTS,
        f"Project: {entry.owner}",
    )
    heading = "" if plain else f"({excerpt(entry.section, 80)}) "
    warning = disputes.warnings().get(entry.id, "")
    if longest is None or len(entry.text) <= longest:
        return f"- {heading}" + redact(entry.text).replace("\n", "\n  ") + warning
    title = entry.section if entry.form == "headed" else entry.text
    return f"- {heading}A long entry that begins “{excerpt(title, 60)}”{warning} [{entry.id}]"


def fit(entries: list[Entry], room: int, pinned: set[str]) -> list[tuple[Entry, str, str]]:
    """Each entry that goes in, in the file's order, with its line and the reason."""
    if all(length <= room for length in accumulate(len(entry.text) for entry in entries)):
        whole = [(entry, line_for(entry), "Whole") for entry in entries]
        if sum(size(line) for _, line, _ in whole) <= room:
            return whole
    chosen: dict[int, tuple[Entry, str, str]] = {}
    for at, reason in _by_importance(entries, pinned):
        if at in chosen:
            continue
        entry = entries[at]
        longest = max(room // 2, LONGEST_WHOLE) if reason == "Pinned" else min(room - 40, LONGEST_WHOLE)
        if size(line := line_for(entry, longest)) > room:
            break
        room -= size(line)
        chosen[at] = entry, line, NAMED if len(entry.text) > longest else reason
    return [chosen[at] for at in sorted(chosen)]


def _by_importance(entries: list[Entry], pinned: set[str]) -> Iterator[tuple[int, str]]:
    """Pins, then rules and the newest in turn, so that neither crowds the other out."""
    written = _latest_writes()
    changes = [written.get(entry.text, 0) for entry in entries]
    newest = sorted(range(len(entries)), key=changes.__getitem__)[::-1]
    if pinned:
        yield from ((at, "Pinned") for at in newest if entries[at].id in pinned)
    rules = ((at, "A rule") for at in newest if any(map(_is_a_rule, (entries[at].text, entries[at].section))))
    yield from filter(None, chain.from_iterable(zip_longest(((at, "New") for at in newest), rules)))


@events.cached_until("changes")
def _latest_writes() -> dict[str, int]:
    edits = EntryEdit.objects.exclude(after="").order_by("-pk").values_list("after", "change")
    return dict(reversed(edits[:LATEST_EDITS]))


@lru_cache(maxsize=16384)
def _is_a_rule(text: str) -> bool:
    return has_cue(text[:LONGEST_WHOLE], "rule")


def size(line: str) -> int:
    return len(line.encode()) + 1
