"""Search of the documents, on a Whoosh index that lives in memory and follows the files."""

import re
import threading
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from whoosh import query as whoosh_query
from whoosh.fields import ID, TEXT, Schema
from whoosh.filedb.filestore import RamStorage

from memory.judgement.words import STOP_WORDS, UNSPACED, fold, stem
from memory.redaction import redact
from memory.store import reading
from memory.store.document import Document
from memory.store.entries import Entry

MAX_QUERY_TERMS = 24
_MARKS = "\u0300-\u036f\u0610-\u061a\u064b-\u065f\u0670"
_WORD = re.compile(rf"[{UNSPACED}]|(?:[^\W_{UNSPACED}]|[{_MARKS}])+")
_QUOTED = re.compile(r'"([^"]+)"')
_UNSPACED_RUN = re.compile(rf"[{UNSPACED}]{{2,}}")


@dataclass(frozen=True)
class Hit:
    entry: Entry
    score: float
    terms: frozenset[str]

    @property
    def pieces(self) -> Iterator[tuple[str, bool]]:
        """The entry's text in runs, each with whether it matched."""
        text, shown = redact(self.entry.text), 0
        for word in _WORD.finditer(text):
            if _term(word[0]) in self.terms:
                yield from ((text[shown : word.start()], False), (word[0], True))
                shown = word.end()
        yield text[shown:], False


def search_documents(text: str) -> list[Hit]:
    """Every match in every project, best first. No query is a syntax error."""
    return _index().search(text, reading.read_all())


@lru_cache(maxsize=50_000)
def _term(word: str) -> str:
    return stem(fold(word))


def _terms(text: str) -> list[str]:
    return [_term(word) for word in _WORD.findall(text)]


class _AllInMemory(RamStorage):  # type: ignore[misc]
    def temp_storage(self, name: str | None = None) -> RamStorage:
        """Whoosh would otherwise pass the entries through the system's shared temporary folder."""
        return RamStorage()


class _Index:
    def __init__(self) -> None:
        from whoosh.analysis import SpaceSeparatedTokenizer

        schema = Schema(id=ID(stored=True, unique=True), text=TEXT(SpaceSeparatedTokenizer()))
        self.index = _AllInMemory().create_index(schema, indexname=f"naseem-{uuid.uuid4().hex}")
        self.searcher = self.index.searcher()
        self.contents: list[bytes | None] = []
        self.entries: dict[str, Entry] = {}
        self.lock = threading.Lock()

    def search(self, text: str, documents: list[Document]) -> list[Hit]:
        with self.lock:
            self._follow(documents)
            parts = self._parse(text)
            if not parts:
                return []
            terms = frozenset(term for part in parts for _, term in part.all_terms())
            found = self.searcher.search(whoosh_query.Or(parts), limit=None)
            return [Hit(self.entries[hit["id"]], hit.score, terms) for hit in found]

    def _follow(self, documents: list[Document]) -> None:
        contents = [document.content for document in documents]
        if contents == self.contents:
            return
        entries = {id: entry for document in documents for id, entry in document.by_id.items()}
        with self.index.writer() as writer:
            for id in self.entries.keys() - entries.keys():
                writer.delete_by_term("id", id)
            for id in entries.keys() - self.entries.keys():
                writer.add_document(id=id, text=" ".join(_terms(entries[id].text)))
        self.searcher = self.index.searcher()
        self.contents, self.entries = contents, entries

    def _parse(self, text: str) -> list[Any]:
        phrases = [_terms(phrase) for phrase in _QUOTED.findall(text)]
        text = _QUOTED.sub(" ", text)
        for run in _UNSPACED_RUN.findall(text):
            phrases.extend(_terms(run[at : at + 2]) for at in range(len(run) - 1))
        words = list(dict.fromkeys(map(fold, _WORD.findall(_UNSPACED_RUN.sub(" ", text)))))
        words = [word for word in words if word not in STOP_WORDS] or ([] if phrases else words)
        parts = [whoosh_query.Phrase("text", phrase) for phrase in phrases[:MAX_QUERY_TERMS] if phrase]
        return parts + [part for word in words[:MAX_QUERY_TERMS] for part in self._spellings(word)]

    def _spellings(self, word: str) -> list[Any]:
        """The word itself or, when no entry has it, the words that it begins or misspells."""
        reader, term = self.searcher.reader(), _term(word)
        if ("text", term) in reader or len(word) < 3:
            return [whoosh_query.Term("text", term)]
        likely = [found.decode() for found in reader.expand_prefix("text", word)][:10]
        if not likely and len(word) > 3 and word.isalpha():
            slips = 2 if len(word) > 5 else 1
            swapped = (
                _term(word[:at] + word[at + 1] + word[at] + word[at + 2 :]) for at in range(len(word) - 1)
            )
            likely = [each for each in swapped if ("text", each) in reader]
            likely = likely or self.searcher.suggest("text", term, limit=3, maxdist=slips, prefix=1)
        return [whoosh_query.Term("text", each, boost=0.7) for each in likely]


_index = cache(_Index)
