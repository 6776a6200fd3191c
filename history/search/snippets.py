"""Finds a query's terms in a text, to show the part that matters."""

import re
from functools import lru_cache

from history.search.index import UNSPACED_SCRIPTS
from history.search.query import Term, stems
from memory.judgement.words import fold

Span = tuple[int, int]
_UNSPACED = re.compile(f"[{UNSPACED_SCRIPTS}]")


@lru_cache(maxsize=4096)
def _plain(character: str) -> str:
    """One character for one, so that positions hold. A dropped mark leaves a NUL."""
    return fold(character)[:1] or "\0"


def flatten(text: str) -> str:
    return text.lower() if text.isascii() else re.sub(r"[^\0-\x7f]", lambda c: _plain(c[0]), text).lower()


def _beginnings(terms: list[Term]) -> set[str]:
    """How the words that match a term begin: stemming cuts the end off, and turns y into i."""
    found = set()
    for term in terms:
        if _UNSPACED.match(term.words[0]):
            found.add("".join(term.words))
            continue
        found.update(term.forms)
        for word in (
            term.words if len(term.words) == 1 else [w for w in term.words if len(w) > 2] or term.words
        ):
            stem = next(iter(stems(word)), word)
            found |= {word, stem, re.sub("i$", "y", stem)}
    return found


def find_terms(text: str, terms: list[Term]) -> list[Span]:
    """Where the terms are, as whole words, in order and without overlaps."""
    flat, spans = flatten(text), []
    marked = "\0" in flat
    for start in _beginnings(terms):
        unspaced = _UNSPACED.match(start)
        if not marked and start not in flat:
            continue
        letters = ("\0*" if marked else "").join(map(re.escape, start))
        for match in re.finditer(letters if unspaced else rf"{letters}[^\W_{UNSPACED_SCRIPTS}]*\0*", flat):
            before = flat[match.start() - 1 : match.start()]
            if unspaced or not before.isalnum() or _UNSPACED.match(before):
                spans.append(match.span())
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
    spans = spans[:60]

    def variety(first: Span) -> int:
        return len({text[a:b].lower() for a, b in spans if first[0] <= a and b <= first[0] + length * 3 // 4})

    anchor = max(spans, key=variety)[0] if spans else 0
    start = max(0, min(anchor - length // 4, len(text) - length))
    end = start + length
    if start:
        start = text.find(" ", start, anchor) + 1 or start
    if end < len(text):
        end = max(text.rfind(" ", end - 20, end), 0) or end
    return f"{'…' * bool(start)}{text[start:end]}{'…' * (end < len(text))}"
