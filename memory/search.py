"""Search of the documents: phrases, typos and highlights, in any script."""

import threading
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from core.state import held
from core.text.excerpts import marked_runs
from core.text.redaction import redact
from core.text.words import SEARCH_WORD, term_of
from memory.store import reading
from memory.store.entries import Entry

if TYPE_CHECKING:
    from memory.search_index import Index

_using_index = threading.Lock()


class EntryMatch(NamedTuple):
    entry: Entry
    score: float
    terms: frozenset[str]

    @property
    def pieces(self) -> Iterator[tuple[str, bool]]:
        """The entry's text in runs, each with whether it matched."""
        text = redact(self.entry.text)
        spans = (word.span() for word in SEARCH_WORD.finditer(text) if term_of(word[0]) in self.terms)
        return marked_runs(text, spans)


def search_documents(text: str) -> list[EntryMatch]:
    """Every match in every project, best first. No query is a syntax error."""
    documents = reading.read_all()
    with _using_index:
        _index().follow(documents)
        found, terms = _index().search(text)
    return [EntryMatch(entry, score, terms) for entry, score in found]


@held
@cache
def _index() -> "Index":
    # Not before the first search: Whoosh is slow to import.
    from memory.search_index import Index

    return Index()
