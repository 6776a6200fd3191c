"""History as exchanges, each a prompt with the replies to it, and which of them resemble a text."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from history.database import record
from history.search import catalogue, index, vectors
from history.search.catalogue import Catalogue, Mask, Numbers, Scores
from history.search.postings import holding_if_rare
from history.search.query import PART, Term, parse

PROMPT = index.KINDS.index("prompt")
BY_MEANING, BY_WORDS = 40, 12
MOST_TERMS = 24
# What a project's talk has in common is taken from so many exchanges, and counts less while it has few.
SAMPLE, FEW = 150, 30
# Rarity is judged as if a project had at least so many exchanges.
SMALLEST = 200


@dataclass(frozen=True)
class Likeness:
    # The number of the exchange's prompt.
    opening: int
    conversation: int
    # A cosine, without what all the project's talk has in common. None without vectors.
    meaning: float | None
    # The text's uncommon words that it holds, rarest first, and their share of all that the text says.
    shared: list[str]
    coverage: float
    # How rare the first of them is, from 0 to 1.
    rarest: float
    # Characters in its prompt and its last reply.
    length: int


class Words(NamedTuple):
    # A text's uncommon terms, rarest first, each with its rarity and the exchanges that hold it.
    held: list[tuple[Term, float, Mask]]
    # For every exchange, the share of the text that it holds.
    coverage: Scores


class Exchanges:
    """Those of some conversations' main threads, in order. It never waits for the indexes to catch up."""

    def __init__(self, conversations: Sequence[int]) -> None:
        with index.words.reading() as db:
            self._known = known = catalogue.current(db)
        chosen = np.zeros(max(len(known.latest), max(conversations, default=0) + 1), np.bool_)
        chosen[np.array(conversations, np.intp)] = True
        numbers = _spoken(known)
        numbers = numbers[chosen.take(known.conversation.take(numbers))]
        opens = known.kind.take(numbers) == PROMPT
        self.openings = numbers[opens]
        self._conversations = known.conversation.take(self.openings)
        places = np.cumsum(opens, dtype=np.int32) - 1
        # A forked conversation may begin with a reply.
        own = places >= 0
        own[own] = self._conversations.take(places[own]) == known.conversation.take(numbers[own])
        numbers, places = numbers[own], places[own]
        self._place_of = np.full(known.size, -1, np.int32)
        self._place_of[numbers] = places
        self._closings = numbers[np.flatnonzero(np.diff(places, append=len(self.openings)))]

    def resembling(self, words: Words, vector: Scores | None) -> list[Likeness]:
        """The nearest by meaning and the nearest by words, in no order."""
        held, weights = words
        places = np.argsort(-weights)[:BY_WORDS]
        places = places[weights[places] > 0]
        meanings: list[float | None] = [None] * len(places)
        if vector is not None:
            ends = np.zeros(self._known.size, np.bool_)
            ends[self.openings] = ends[self._closings] = True
            nearest = vectors.nearest(vectors.signs(), vector, ends, BY_MEANING)
            places = np.union1d(places, self._place_of[nearest]).astype(np.intp)
            meanings = self._meanings(places, vector)
        scale = math.log(max(len(self.openings), SMALLEST))
        return [
            Likeness(
                int(self.openings[place]),
                int(self._conversations[place]),
                meaning,
                list(dict.fromkeys(" ".join(term.words) for term, _, holding in held if holding[place])),
                float(weights[place]),
                next((rarity / scale for _, rarity, holding in held if holding[place]), 0),
                int(self._known.length[[self.openings[place], self._closings[place]]].sum()),
            )
            for place, meaning in zip(places, meanings, strict=True)
        ]

    def holding(self, number: int) -> int | None:
        """The opening of the exchange that a spoken message belongs to."""
        place = self._place_of[number] if number < len(self._place_of) else -1
        return int(self.openings[place]) if place >= 0 else None

    def vector_of(self, *openings: int) -> Scores | None:
        """What these exchanges are about, as `resembling` takes it."""
        if any(self.holding(opening) is None for opening in openings):
            return None
        ends = vectors.stored(np.array([*openings, *self._closings[self._place_of[list(openings)]]]))
        return _unit(ends.sum(axis=0)) if ends.any(axis=1).all() else None

    def closeness(self, first: int, second: int) -> float | None:
        one, other = self.vector_of(first), self.vector_of(second)
        return None if one is None or other is None else self.cosine(one, other)

    def cosine(self, one: Scores, other: Scores) -> float:
        """Without what all the project's talk has in common."""
        return float(_unit(one - self._common) @ _unit(other - self._common))

    def words_of(self, text: str) -> Words:
        held, whole, total = [], 1e-6, max(len(self.openings), SMALLEST)
        terms = [
            term for term in parse(text).terms if term.weight in (1, PART) and len("".join(term.words)) > 1
        ]
        with index.words.reading() as db:
            for term in terms[:MOST_TERMS]:
                numbers = holding_if_rare(db, "talk", term, self._known.size)
                if numbers is None:
                    whole += term.weight
                    continue
                places = self._place_of.take(numbers)
                holding = np.zeros(len(self.openings), np.bool_)
                holding[places[places >= 0]] = True
                count = np.count_nonzero(holding)
                rarity = term.weight * math.log(total / (count + 1) + 1)
                whole += rarity
                if count:
                    held.append((term, rarity, holding))
        held.sort(key=lambda each: -each[1])
        coverage = np.zeros(len(self.openings), np.float32)
        for _, rarity, holding in held:
            coverage[holding] += rarity / whole
        return Words(held, coverage)

    def coverage(self, words: Words, conversations: Sequence[int]) -> float:
        """The most that one exchange of these conversations holds."""
        return float(words.coverage[np.isin(self._conversations, conversations)].max(initial=0))

    def _meanings(self, places: NDArray[np.intp], vector: Scores) -> list[float | None]:
        ends = vectors.stored(np.concatenate([self.openings[places], self._closings[places]]))
        ends = ends.reshape(2, len(places), len(vector))
        scores = _unit(_unit(ends - self._common).sum(axis=0)) @ _unit(vector - self._common)
        embedded = np.abs(ends).max(axis=2).min(axis=0) > 0
        return [float(score) if has else None for score, has in zip(scores, embedded, strict=True)]

    @cached_property
    def _common(self) -> Scores:
        # The oldest in steps of a tenth, so that the sample seldom changes.
        count = len(self.openings)
        count -= count % max(1, 10 ** (len(str(count)) - 2))
        sample = np.arange(0, count, count // SAMPLE + 1)
        numbers = np.concatenate([self.openings[sample], self._closings[sample]])
        signs = vectors.signs()
        return _mean(numbers.tobytes(), signs.edition, len(signs.numbers).bit_length())


@lru_cache(maxsize=8)
def _mean(numbers: bytes, *_state: int) -> Scores:
    stored = vectors.stored(np.frombuffer(numbers, np.int32))
    mean: Scores = stored.sum(axis=0) / np.float32(np.count_nonzero(stored.any(axis=1)) + 2 * FEW)
    return mean


def _unit(rows: Scores) -> Scores:
    unit: Scores = rows / (np.linalg.norm(rows, axis=-1, keepdims=True) + np.float32(1e-9))
    return unit


_last_spoken: tuple[Catalogue | None, Numbers] = (None, np.zeros(0, np.int32))


def _spoken(known: Catalogue) -> Numbers:
    """What was said in main threads, a conversation at a time."""
    global _last_spoken
    listed_for, numbers = _last_spoken
    if listed_for is not known:
        spoken = catalogue.SPOKEN.take(known.kind) & (known.conversation > 0)
        with record.reading() as db:
            (joined,) = db.execute(
                "SELECT group_concat(id) FROM messages WHERE kind = 'reply' AND thread != '' AND id < ?",
                [known.size],
            ).fetchone()
        spoken[np.fromstring(joined or "", np.int32, sep=",")] = False
        numbers = np.flatnonzero(spoken).astype(np.int32)
        numbers = numbers[np.argsort(known.conversation.take(numbers), kind="stable")]
        _last_spoken = known, numbers
    return numbers
