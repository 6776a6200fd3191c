"""Search of the documents: phrases, typos and highlights, in any script."""

import threading
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from core.state import held
from core.text.redaction import redact
from memory.search_terms import WORD, term_of
from memory.store import reading
from memory.store.entries import Entry

if TYPE_CHECKING:
    from memory.search_index import Index

_using_index = threading.Lock()


class Hit(NamedTuple):
    entry: Entry
    score: float
    terms: frozenset[str]

    @property
    def pieces(self) -> Iterator[tuple[str, bool]]:
        """The entry's text in runs, each with whether it matched."""
        text, shown = redact(self.entry.text), 0
        for word in WORD.finditer(text):
            if term_of(word[0]) in self.terms:
                yield from ((text[shown : word.start()], False), (word[0], True))
                shown = word.end()
        yield text[shown:], False


def search_documents(text: str) -> list[Hit]:
    """Every match in every project, best first. No query is a syntax error."""
    documents = reading.read_all()
    with _using_index:
        _index().follow(documents)
        found, terms = _index().search(text)
    return [Hit(entry, score, terms) for entry, score in found]


@held
@cache
def _index() -> "Index":
    # Not before the first search: Whoosh is slow to import.
    from memory.search_index import Index

    return Index()
