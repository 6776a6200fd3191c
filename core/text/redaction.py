"""Masks secrets in prose, code and tool output. `core.text.secrets` finds them.

Every pattern is bounded or possessive, which keeps the time linear.
"""

import re
from collections import Counter
from functools import lru_cache

from core.text.secrets import secrets_in
from core.text.secrets.values import Span

PLACEHOLDER = re.compile(r"\[redacted: [a-z-]+\]")


def redact(text: str) -> str:
    """The text with each secret replaced by `[redacted: KIND]`."""
    return _redact_line(text) if len(text) <= 500 else redact_counting(text)[0]


@lru_cache(maxsize=8192)
def _redact_line(text: str) -> str:
    """Every briefing and page masks the same entries again."""
    return redact_counting(text)[0]


def redact_strictly(text: str) -> str:
    """For what leaves the machine: any random-looking value goes too, though it may be only an id."""
    return redact_counting(text, strict=True)[0]


def redact_keeping_lines(text: str) -> str:
    """For a file that a model reads: each line keeps its number, even below a key of many lines."""
    return redact_counting(text, strict=True, keep_lines=True)[0]


def redact_counting(text: str, *, strict: bool = False, keep_lines: bool = False) -> tuple[str, Counter[str]]:
    """The redacted text, and how many secrets of each kind it held."""
    counts: Counter[str] = Counter()
    # Masking one secret can bare the edge of the next, so go on until nothing is found.
    while secrets := _find(text, strict):
        pieces, position = [], 0
        for start, end, kind in secrets:
            if start >= position:
                pieces += [text[position:start], f"[redacted: {kind}]"]
                counts[kind] += 1
            if keep_lines:
                pieces.append("\n" * text.count("\n", max(start, position), end))
            position = max(position, end)
        text = "".join(pieces) + text[position:]
    return text, counts


def has_placeholder(text: str) -> bool:
    return PLACEHOLDER.search(text) is not None


def _find(text: str, strict: bool) -> list[Span]:
    """Spans to mask, in order. Where two start together, the more specific kind comes first."""
    # A placeholder's own words are no label.
    text = PLACEHOLDER.sub(lambda found: "\0" * len(found[0]), text)
    # U+0130 alone grows when lowered, which would shift every later position.
    secrets = secrets_in(text, text.replace("İ", "I").lower(), strict)
    unmasked = (
        each for each in secrets if each[0] < each[1] and "\0" not in (text[each[0]], text[each[1] - 1])
    )
    return sorted(unmasked, key=lambda secret: secret[0])
