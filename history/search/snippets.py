"""Finds a query's terms in a text, to show the part that matters."""

import re
from bisect import bisect
from collections.abc import Sequence
from functools import lru_cache

from core.text.words import fold
from history.search.index import UNSPACED_SCRIPTS
from history.search.query import Term, stems

Span = tuple[int, int]
_UNSPACED = re.compile(f"[{UNSPACED_SCRIPTS}]")
_REST_OF_WORD = re.compile(rf"[^\W_{UNSPACED_SCRIPTS}]+")


@lru_cache(maxsize=4096)
def _plain(character: str) -> str:
    """One character for one, so that positions hold. A dropped mark leaves a NUL."""
    return fold(character)[:1] or "\0"


def flatten(text: str) -> str:
    return text.lower() if text.isascii() else re.sub(r"[^\0-\x7f]", lambda c: _plain(c[0]), text).lower()


def beginnings(terms: list[Term]) -> frozenset[str]:
    """How the words that match a term begin: stemming cuts the end off, and turns y into i."""
    found = set()
    for term in terms:
        if _UNSPACED.match(term.words[0]):
            found.add("".join(term.words))
            continue
        found.update(term.forms)
        for word in [word for word in term.words if len(word) > 2] or term.words:
            stem = next(iter(stems(word)), word)
            found |= {stem, re.sub("i$", "y", stem)} | (set() if word.startswith(stem) else {word})
    return frozenset(found - {""})


def find_terms(text: str, starts: frozenset[str]) -> list[Span]:
    """Where the words with these beginnings are, in order and without overlaps."""
    flat, spans = flatten(text), []
    # With marks taken out, `places` leads back to positions in the text.
    places: Sequence[int] = range(len(flat) + 1)
    if "\0" in flat:
        places = [place for place, character in enumerate(f"{flat} ") if character != "\0"]
        flat = flat.replace("\0", "")
    for start in starts:
        at = flat.find(start)
        while at >= 0:
            end, before = at + len(start), flat[at - 1 : at]
            if _UNSPACED.match(start):
                spans.append((places[at], places[end]))
            elif not before.isalnum() or _UNSPACED.match(before):
                rest = _REST_OF_WORD.match(flat, end)
                spans.append((places[at], places[rest.end() if rest else end]))
            at = flat.find(start, end)
    merged: list[Span] = []
    for begin, end in sorted(spans):
        if merged and begin <= merged[-1][1]:
            begin, end = merged[-1][0], max(end, merged.pop()[1])
        merged.append((begin, end))
    return merged


def excerpt(text: str, spans: list[Span], length: int) -> str:
    """The stretch of about `length` characters with the most different matches."""
    if len(text) <= length:
        return text
    spans = spans[:200]
    starts, words = [start for start, _ in spans], [text[start:end].lower() for start, end in spans]

    def variety(place: int) -> int:
        return len(set(words[place : bisect(starts, starts[place] + length * 2 // 3)]))

    anchor = starts[max(range(len(spans)), key=variety)] if spans else 0
    start = max(0, min(anchor - length // 4, len(text) - length))
    end = start + length
    if start:
        start = text.find(" ", start, anchor) + 1 or start
    if end < len(text):
        end = max(text.rfind(" ", end - 20, end), 0) or end
    return f"{'…' * bool(start)}{text[start:end]}{'…' * (end < len(text))}"
