"""A Whoosh index of the entries, which lives in memory and follows the files."""

import re
import uuid
from bisect import bisect_left
from collections import Counter
from functools import lru_cache
from typing import Any

from whoosh import query
from whoosh.analysis import SpaceSeparatedTokenizer
from whoosh.fields import ID, TEXT, Schema
from whoosh.filedb.filestore import RamStorage

from core.text.spelling import misspelled_as
from core.text.words import SEARCH_WORD, STOP_WORDS, UNSPACED, fold, term_of
from memory.store.document import Document
from memory.store.entries import Entry

MAX_QUERY_TERMS = 24
# Beside rarer words, one that this many entries hold only ranks their matches. It is slow to look up.
COMMON = 100
GUESS_WEIGHT = 0.7
_QUOTED = re.compile(r'"([^"]+)"')
_UNSPACED_RUN = re.compile(rf"[{UNSPACED}]{{2,}}")


class _AllInMemory(RamStorage):  # type: ignore[misc]
    def temp_storage(self, name: str | None = None) -> RamStorage:
        """Whoosh would otherwise pass the entries through the system's shared temporary folder."""
        return RamStorage()


class Index:
    def __init__(self) -> None:
        schema = Schema(id=ID(stored=True, unique=True), text=TEXT(SpaceSeparatedTokenizer()))
        self.index = _AllInMemory().create_index(schema, indexname=f"naseem-{uuid.uuid4().hex}")
        self.contents: list[bytes | None] = []
        self.entries: dict[str, Entry] = {}
        self.holders: Counter[str] = Counter()
        self.spellings: Counter[str] = Counter()
        self._open()

    def follow(self, documents: list[Document]) -> None:
        contents = [document.content for document in documents]
        if contents == self.contents:
            return
        entries = {id: entry for document in documents for id, entry in document.by_id.items()}
        with self.index.writer(compound=False) as writer:
            for id in self.entries.keys() - entries.keys():
                writer.delete_by_term("id", id, searcher=self.searcher)
                self.holders.subtract(set(_terms(self.entries[id].text)))
                self.spellings.subtract(_words(self.entries[id].text))
            for id in entries.keys() - self.entries.keys():
                terms = _terms(entries[id].text)
                writer.add_document(id=id, text=" ".join(terms))
                self.holders.update(set(terms))
                self.spellings.update(_words(entries[id].text))
        self.contents, self.entries = contents, entries
        self._open()

    def search(self, text: str) -> tuple[list[tuple[Entry, float]], frozenset[str]]:
        """Every match with its score, best first, and the terms that were looked for."""
        phrases, weights = self._parse(text)
        rare = {term: weight for term, weight in weights.items() if self.holders[term] <= COMMON}
        scores: Counter[int] = Counter()
        for part, weight in (
            *((p, 1.0) for p in phrases),
            *(((t,), w) for t, w in (rare or weights).items()),
        ):
            for number, score in self._matches(part):
                scores[number] += score * weight  # type: ignore[assignment]
        for term in weights.keys() - rare.keys() if rare else ():
            worth = self.searcher.idf("text", term) * weights[term]
            for number in scores:
                scores[number] += worth * (term in _terms(self.entries[self._id_of(number)].text))
        found = [(self.entries[self._id_of(number)], float(score)) for number, score in scores.most_common()]
        return found, frozenset(weights).union(*phrases)

    def _open(self) -> None:
        self.searcher = self.index.searcher()
        self.vocabulary = sorted(+self.spellings)
        self._matches = lru_cache(maxsize=2000)(self._look_up)
        self._id_of = lru_cache(maxsize=None)(lambda number: str(self.searcher.stored_fields(number)["id"]))

    def _look_up(self, terms: tuple[str, ...]) -> list[tuple[int, float]]:
        if not all(self.holders[term] for term in terms):
            return []
        wanted: Any = query.Phrase("text", terms) if len(terms) > 1 else query.Term("text", terms[0])
        return list(self.searcher.search(wanted, limit=None).items())

    def _parse(self, text: str) -> tuple[list[tuple[str, ...]], dict[str, float]]:
        phrases = [_terms(phrase) for phrase in _QUOTED.findall(text)]
        text = _QUOTED.sub(" ", text)
        for run in _UNSPACED_RUN.findall(text):
            phrases.extend(_terms(run[at : at + 2]) for at in range(len(run) - 1))
        words = list(dict.fromkeys(map(fold, SEARCH_WORD.findall(_UNSPACED_RUN.sub(" ", text)))))
        words = [word for word in words if word not in STOP_WORDS] or ([] if phrases else words)
        weights: dict[str, float] = {}
        for word in words[:MAX_QUERY_TERMS]:
            if self.holders[term_of(word)]:
                weights[term_of(word)] = 1.0
            if not self.spellings[word]:
                weights = dict.fromkeys(self._guesses(word), GUESS_WEIGHT) | weights
        return [phrase for phrase in phrases[:MAX_QUERY_TERMS] if phrase], weights

    def _guesses(self, word: str) -> list[str]:
        """The terms of the words that it begins or misspells. Whoosh's own speller is far slower."""
        if len(word) < 3 or not word[0].isalpha():
            return []
        start = bisect_left(self.vocabulary, word)
        begun = [each for each in self.vocabulary[start : start + 10] if each.startswith(word)]
        initial = word[0], chr(ord(word[0]) + 1)
        alike = self.vocabulary[slice(*(bisect_left(self.vocabulary, letter) for letter in initial))]
        # A word that was found, or is only unfinished, may still be one slip from another.
        slips = 1 if begun or self.holders[term_of(word)] else 2
        return [
            term_of(each) for each in (*(begun if word.isalpha() else ()), *misspelled_as(word, alike, slips))
        ]


def _words(text: str) -> set[str]:
    return set(map(fold, SEARCH_WORD.findall(text)))


def _terms(text: str) -> tuple[str, ...]:
    return tuple(term_of(word) for word in SEARCH_WORD.findall(text))
