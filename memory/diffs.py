"""Word-level differences, for showing changes and proposals."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from core.errors import NaseemError
from core.files import read_bytes
from core.text.redaction import redact
from memory.store import places
from memory.store.entries import DEFAULT_SECTION
from memory.store.operations import Add, Keep, Operation, Remove, Replace, Restore, Write

# Comparing is quadratic at worst, so a longer text is compared by lines.
MOST_CHARACTERS_BY_WORD = 3000
CONTEXT_CHARACTERS = 160
# As difflib gives them: what happens, and where in the old and in the new.
Step = tuple[str, int, int, int, int]


@dataclass(frozen=True)
class Difference:
    key: str
    before: str
    after: str
    section: str = ""

    @property
    def heading(self) -> str:
        """Its section, where that tells it from a line in the same words elsewhere."""
        is_plain = self.section == DEFAULT_SECTION or (self.after or self.before).startswith(
            f"{self.section}: "
        )
        return "" if is_plain else self.section

    @property
    def runs(self) -> Iterator[tuple[str, str]]:
        """Each run of text with "same", "del" or "ins"."""
        by_word = len(self.before) + len(self.after) <= MOST_CHARACTERS_BY_WORD
        pieces = re.compile(r"\s+|\S+" if by_word else r".*\n|.+")
        old, new = pieces.findall(redact(self.before)), pieces.findall(redact(self.after))
        steps = SequenceMatcher(None, old, new, autojunk=not by_word).get_opcodes()
        for tag, i, j, k, m in _joined(steps, old):
            if tag == "equal":
                yield "same", _shortened("".join(old[i:j]))
                continue
            if i < j:
                yield "del", "".join(old[i:j])
            if k < m:
                yield "ins", "".join(new[k:m])


def _joined(steps: Sequence[Step], old: list[str]) -> list[Step]:
    """Changes with only a space between them read as one. Apart, two sentences would be shuffled together."""
    joined: list[Step] = []
    for at, (tag, i, j, k, m) in enumerate(steps):
        is_a_gap = tag == "equal" and old[i:j] == [" "] and 0 < at < len(steps) - 1
        if joined and joined[-1][0] != "equal" and (is_a_gap or tag != "equal"):
            _, start, _, new_start, _ = joined.pop()
            joined.append(("replace", start, j, new_start, m))
        else:
            joined.append((tag, i, j, k, m))
    return joined


def of_bytes(key: str, before: bytes | None, after: bytes | None) -> Difference:
    return Difference(key, (before or b"").decode(errors="replace"), (after or b"").decode(errors="replace"))


def of_operations(operations: Sequence[Operation]) -> Iterator[Difference]:
    for operation in operations:
        match operation:
            case Add(key, text, section) | Restore(key, text, _, section):
                yield Difference(key, "", text, section)
            case Replace(key, old, new, section):
                yield Difference(key, old, new, section or "")
            case Remove(key, text, section):
                yield Difference(key, text, "", section or "")
            case Keep(key, text, section):
                yield Difference(key, text, text, section or "")
            case Write(key, content):
                try:
                    yield of_bytes(key, read_bytes(places.path_of(key)), content)
                except NaseemError:
                    yield of_bytes(key, None, content)


def _shortened(text: str) -> str:
    if len(text) <= 3 * CONTEXT_CHARACTERS:
        return text
    return f"{text[:CONTEXT_CHARACTERS]} […] {text[-CONTEXT_CHARACTERS:]}"
