from collections.abc import Iterable, Iterator

from core.text.redaction import redact

LONGEST_MESSAGE = 500_000
# Longer than any secret.
_MARGIN = 10_000


def excerpt(text: str, length: int = 140) -> str:
    """One masked line. Masking comes first, since a cut secret would no longer be recognised."""
    line = " ".join(redact(text).split())
    return line if len(line) <= length else line[: length - 1].rstrip() + "…"


def both_ends(text: str, each: int) -> str:
    """For reading only: people type, and programs complain, at the start and the end."""
    return text if len(text) <= 2 * each else f"{text[:each]}\n{text[-each:]}"


def within_limit(text: str) -> str:
    """Of a huge paste, the start and the end. Masked first, since a cut secret would not be recognised."""
    if len(text) <= LONGEST_MESSAGE:
        return text
    half = LONGEST_MESSAGE // 2
    head, tail = (
        redact(text[: half + _MARGIN])[: half - _MARGIN],
        redact(text[-half - _MARGIN :])[_MARGIN - half :],
    )
    return around_a_cut(text, head, tail)


def around_a_cut(text: str, head: str, tail: str) -> str:
    return f"{head}\n[… {len(text) - len(head) - len(tail):,} characters left out …]\n{tail}"


def marked_runs(text: str, spans: Iterable[tuple[int, int]]) -> Iterator[tuple[str, bool]]:
    """The text in runs, each with whether it is one of the spans. These come in order and do not overlap."""
    shown = 0
    for start, end in spans:
        yield from ((text[shown:start], False), (text[start:end], True))
        shown = end
    yield text[shown:], False
