"""History as exchanges, each a prompt with the replies to it, and which of them resemble a text."""

import json
import math
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.meaning import DIMENSIONS
from core.state import Latest, held
from core.text.words import stem
from history.database import record
from history.search import catalogue, index, vectors
from history.search.catalogue import Catalogue, Numbers, Scores
from history.search.postings import holding_if_rare
from history.search.query import PART, Term, parse

Places = NDArray[np.intp]

PROMPT = index.KINDS.index("prompt")
# Of so many messages whose vectors are roughly near, so many are weighed, beside those that share words.
ROUGHLY_NEAR, BY_MEANING, BY_WORDS = 160, 22, 10
MOST_TERMS = 24
# The share of a text's words that an exchange holds by chance, for each step of its size.
BY_CHANCE = 0.1
# The characters below which a message counts for less.
SAYS_LITTLE = 50
# What a project's talk has in common is taken from so many exchanges, and counts less while it has few.
SAMPLE, FEW = 150, 30
# Of each thousand exchanges in any project, how many hold a word. Rarity is judged as if a project had
# so many of those besides its own, since in a small one every word would be rare.
EVERYDAY_WORDS, BORROWED = Path(__file__).with_name("everyday_words.json"), 300


class Likeness(NamedTuple):
    # The number of the exchange's prompt.
    opening: int
    conversation: int
    # The text's uncommon words that it holds, rarest first.
    shared: list[str]
    # `Exchanges.resembling` says what these are. Without vectors there are none about meaning.
    signs: dict[str, float]


class Words(NamedTuple):
    # A text's terms, the rarity of each, and the exchanges that hold any that is uncommon.
    terms: list[Term]
    rarities: NDArray[np.float64]
    holding: Places
    # By exchange, a bit for each term that it holds.
    anywhere: NDArray[np.uint32]
    in_prompt: NDArray[np.uint32]


class Exchanges:
    """Those of some conversations' main threads, in order. It never waits for the indexes to catch up."""

    def __init__(self, conversations: Sequence[int]) -> None:
        with index.words.reading() as db:
            self._known = known = catalogue.current(db)
        chosen = np.zeros(max(len(known.latest), max(conversations, default=0) + 1), np.bool_)
        chosen[np.array(conversations, np.intp)] = True
        self._all = _listed(known)
        self._chosen = chosen.take(self._all.conversations)
        self._count = int(np.count_nonzero(self._chosen))

    def words_of(self, text: str) -> Words:
        terms = [
            term for term in parse(text).terms if term.weight in (1, PART) and len("".join(term.words)) > 1
        ][:MOST_TERMS]
        # Messages of no exchange have the place -1, which is the spare one at the end.
        anywhere, in_prompt = np.zeros((2, len(self._chosen) + 1), np.uint32)
        is_rare = np.zeros(len(terms), np.bool_)
        with index.words.reading() as db:
            for bit, term in enumerate(terms):
                if (numbers := holding_if_rare(db, "talk", term, self._known.size)) is not None:
                    places, is_rare[bit] = self._all.place_of.take(numbers), True
                    anywhere[places] |= 1 << bit
                    in_prompt[places[self._known.kind.take(numbers) == PROMPT]] |= 1 << bit
        holding = np.flatnonzero(anywhere[:-1] * self._chosen)
        counts = np.maximum(_bits(anywhere[holding], len(terms)).sum(axis=0), 1)
        usual = np.array([_everyday().get(stem(" ".join(term.words)), 0) for term in terms])
        rarities = np.where(is_rare, np.log((self._count + BORROWED) / (counts + usual * BORROWED / 1000)), 1)
        return Words(terms, rarities * [term.weight for term in terms], holding, anywhere, in_prompt)

    def resembling(self, words: Words, vector: Scores | None) -> list[Likeness]:
        """The nearest by meaning and the nearest by words, in no order."""
        count, shares = len(words.terms), words.rarities / (words.rarities.sum() + 1e-6)
        covered = _bits(words.anywhere[words.holding], count) @ shares
        places = words.holding[np.argsort(BY_CHANCE * self._sizes(words.holding) - covered)[:BY_WORDS]]
        if vector is not None:
            places = np.union1d(places, self._nearest(vector))
        holds = _bits(words.anywhere[places], count)
        signs = {
            # The share of all that the text says, by rarity, which it holds.
            "coverage": holds @ shares,
            "prompt's coverage": _bits(words.in_prompt[places], count) @ shares,
            "rarest word": (holds * words.rarities).max(axis=1, initial=0) / math.log(self._count + BORROWED),
            "size": self._sizes(places),
            "few exchanges": np.full(len(places), FEW / (FEW + self._count)),
        }
        rarest_first = [(bit, " ".join(words.terms[bit].words)) for bit in np.argsort(-shares).tolist()]
        rows = np.array([*signs.values()]).T.tolist()
        meanings = [{}] * len(places) if vector is None else self._meanings(self._around(places), vector)
        return [
            Likeness(
                int(self._all.openings[place]),
                int(self._all.conversations[place]),
                [word for bit, word in rarest_first if has[bit]],
                dict(zip(signs, row, strict=True)) | meaning,
            )
            for place, has, row, meaning in zip(places, holds.tolist(), rows, meanings, strict=True)
        ]

    def vector_of(self, *openings: int) -> Scores | None:
        """What these exchanges are about, as `resembling` takes it."""
        places = self._all.place_of.take(openings, mode="clip")
        if max(openings) >= self._known.size or places.min() < 0:
            return None
        ends, embedded = self._ends(places.astype(np.intp))
        return _unit(ends.sum(axis=(0, 1))) + self._usual.mean if embedded.all() else None

    def closeness(self, first: int, second: int) -> float | None:
        one, other = self.vector_of(first), self.vector_of(second)
        if one is None or other is None:
            return None
        return float((one - self._usual.mean) @ (other - self._usual.mean))

    def _sizes(self, places: Places) -> Scores:
        """A long exchange resembles much."""
        sizes: Scores = np.log(np.maximum(self._all.lengths[places], 300) / 300)
        return sizes

    def _nearest(self, vector: Scores) -> Places:
        ends = np.zeros(self._known.size, np.bool_)
        ends[self._all.openings[self._chosen]] = ends[self._all.closings[self._chosen]] = True
        asked = vector - self._usual.mean
        numbers = vectors.nearest(vectors.signs(), asked, ends, ROUGHLY_NEAR)
        cosines = _unit(vectors.stored(numbers) - self._usual.mean) @ asked
        # An exchange with both ends near comes before one with either.
        places, ends_of = np.unique(self._all.place_of[numbers], return_inverse=True)
        return places[np.argsort(-np.bincount(ends_of, cosines**3))[:BY_MEANING]].astype(np.intp)

    def _around(self, places: Places) -> Places:
        """Three rows: the exchange before each, itself, and the one after. Itself, where there is none."""
        around = np.clip(places + np.array([[-1], [0], [1]]), 0, len(self._chosen) - 1)
        return np.where(self._all.conversations[around] == self._all.conversations[places], around, places)

    def _ends(self, places: Places) -> tuple[Scores, Any]:
        """The vectors of their prompts, then of their last replies, and which exchanges have both.

        What all the project's talk has in common is taken away, and "yes" or "Done" counts for little.
        """
        numbers = np.array([self._all.openings[places], self._all.closings[places]])
        stored = vectors.stored(numbers.ravel()).reshape(*numbers.shape, DIMENSIONS)
        says = np.minimum(self._known.length[numbers] / np.float32(SAYS_LITTLE), 1)
        return _unit(stored - self._usual.mean) * says[..., None], np.all(stored.any(axis=-1), axis=0)

    def _meanings(self, around: Places, vector: Scores) -> list[dict[str, float]]:
        usual, (ends, embedded) = self._usual, self._ends(around)
        asked = _unit(vector - usual.mean)
        exchanges = _unit(ends.sum(axis=0))
        own = exchanges[1]
        # "Still wrong" and its answer are about whatever the turn before was, as far as they resemble it.
        pull = np.clip(1.2 * (exchanges * own).sum(axis=-1), 0, 0.6) * (around != around[1]) * embedded
        elsewhere = self._all.conversations[around[1], None] != usual.conversations
        likest = np.sort(np.maximum(own @ usual.prompts.T, 0) * elsewhere)[:, -4:]
        in_context = _unit(own + (exchanges * pull[..., None]).sum(axis=0))
        # What all of them share, such as the part of the program, does not tell them apart.
        shared = in_context.sum(axis=0) / max(len(own), BY_MEANING)
        signs = {
            "meaning": own @ asked,
            "meaning around": in_context @ asked,
            "own meaning": _unit(in_context - shared) @ _unit(asked - shared),
            "nearer end": (ends[:, 1] @ asked).max(axis=0),
            # The day's chores resemble many prompts, and answer none.
            "commonplace": likest.sum(axis=1) / 4,
        }
        rows = np.array([*signs.values()]).T.tolist()
        return [
            dict(zip(signs, row, strict=True)) if has else {}
            for row, has in zip(rows, embedded[1], strict=True)
        ]

    @cached_property
    def _usual(self) -> "Usual":
        # The oldest in steps of a tenth, so that the sample seldom changes.
        count = self._count - self._count % max(1, 10 ** (len(str(self._count)) - 2))
        sample = np.flatnonzero(self._chosen)[: count : count // SAMPLE + 1]
        listed, signs = self._all, vectors.signs()
        numbers = np.array([listed.openings[sample], listed.closings[sample], listed.conversations[sample]])
        # A small History changes much with each vector, and is quick to read again.
        progress = len(signs.numbers) if self._count < SAMPLE else len(signs.numbers).bit_length()
        return _usual_of(numbers.tobytes(), signs.edition, progress)


class Usual(NamedTuple):
    """A sample of a project's talk."""

    mean: Scores
    prompts: Scores
    conversations: Numbers


@held
@lru_cache(maxsize=4)
def _usual_of(sample: bytes, *_state: int) -> Usual:
    numbers = np.frombuffer(sample, np.int32).reshape(3, -1)
    stored = vectors.stored(numbers[:2].ravel())
    embedded = np.abs(stored).max(axis=1) > 0
    mean = stored.sum(axis=0) / np.float32(np.count_nonzero(embedded) + 2 * FEW)
    return Usual(mean, (_unit(stored - mean) * embedded[:, None])[: numbers.shape[1]], numbers[2])


def _bits(packed: NDArray[np.uint32], count: int) -> NDArray[np.uint32]:
    return (packed[:, None] >> np.arange(count, dtype=np.uint32)) & np.uint32(1)


def _unit(rows: Scores) -> Scores:
    unit: Scores = rows / (np.sqrt(np.einsum("...i,...i", rows, rows))[..., None] + np.float32(1e-9))
    return unit


@cache
def _everyday() -> dict[str, int]:
    shares: dict[str, int] = json.loads(EVERYDAY_WORDS.read_text())
    return shares


class Listing(NamedTuple):
    """Every exchange of a main thread, a conversation at a time."""

    known: Catalogue
    # The numbers of its prompt and its last reply, and the characters said in it.
    openings: Numbers
    closings: Numbers
    conversations: Numbers
    lengths: Scores
    # By message: its exchange's place in the above, or -1.
    place_of: Numbers


_listing: Latest[Listing] = held(Latest())


def _listed(known: Catalogue) -> Listing:
    if (listing := _listing.value) and listing.known is known:
        return listing
    spoken = catalogue.SPOKEN.take(known.kind) & (known.conversation > 0)
    with record.reading() as db:
        (joined,) = db.execute(
            "SELECT group_concat(id) FROM messages WHERE kind = 'reply' AND thread != '' AND id < ?",
            [known.size],
        ).fetchone()
    spoken[np.fromstring(joined or "", np.int32, sep=",")] = False
    numbers = np.flatnonzero(spoken).astype(np.int32)
    numbers = numbers[np.argsort(known.conversation.take(numbers), kind="stable")]
    opens = known.kind.take(numbers) == PROMPT
    openings, places = numbers[opens], np.cumsum(opens, dtype=np.int32) - 1
    conversations = known.conversation.take(openings)
    # A forked conversation may begin with a reply.
    own = np.append(conversations, -1).take(places) == known.conversation.take(numbers)
    numbers, places = numbers[own], places[own]
    closings = numbers[np.flatnonzero(np.diff(places, append=len(openings)))]
    lengths = np.bincount(places, known.length.take(numbers)).astype(np.float32)
    place_of = np.full(known.size, -1, np.int32)
    place_of[numbers] = places
    _listing.value = Listing(known, openings, closings, conversations, lengths, place_of)
    return _listing.value
