"""Scores messages: BM25 of their own words, of the exchange and of the conversation, then meaning."""

import math
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core import meaning
from history.search import vectors
from history.search.catalogue import Catalogue, Mask, Numbers, Scores
from history.search.dates import Period
from history.search.index import KINDS
from history.search.ordering import CROWDING, CROWDING_FLOOR
from history.search.postings import Postings
from history.search.query import Query

# BM25's constants.
SATURATION = 0.9
LENGTH_BIAS = 0.3
# What a term in a nearby message is worth, when the message lacks it. Answers follow questions.
FROM_BEFORE, FROM_AFTER, FROM_TWO_AWAY = 0.65, 0.45, 0.4
CONVERSATION = 0.25
MEANING = 1.4
# A question is seldom answered by "Done" or "Thanks": length counts, up to a few sentences.
SUBSTANCE = 0.1
IN_PERIOD = 0.7
# A message that shares no word with the question must be this near in meaning to be a hit.
NEAR = 0.35
# In words. More than this is a paste, which its words find, and which the model would be slow over.
LONGEST_QUESTION = 30
DAY = 86_400
_WORTH = {"commit": 1.25, "prompt": 1.0, "feedback": 1.0, "reply": 1.0, "task": 0.8, "thought": 0.8}
WORTH = np.array([_WORTH.get(kind, 0.45) for kind in KINDS], np.float32)
_embedder = ThreadPoolExecutor(1)


@dataclass
class WordScores:
    """Scaled so that a message holding every term once scores about 1."""

    own: Scores
    # Own words, with missing terms made up for by the neighbours.
    exchange: Scores
    by_conversation: Scores
    # The messages, in scope or not, that hold most of what was asked.
    strong: Numbers


def score_words(postings: Iterable[Postings], catalogue: Catalogue, allowed: Mask) -> WordScores:
    own, exchange, spread, held = (np.zeros(catalogue.size, np.float32) for _ in range(4))
    members = np.flatnonzero(allowed)
    sample = members[:: len(members) // 2000 + 1]
    average = max(1.0, float(catalogue.length[sample].sum()) / max(1, len(sample)))
    sizes = np.bincount(catalogue.conversation.take(members), minlength=len(catalogue.latest))
    conversations = np.count_nonzero(sizes)
    bulk = (0.25 + 0.75 * sizes * conversations / max(1, len(members))).astype(np.float32)
    by_conversation = np.zeros(len(sizes), np.float32)
    whole = whole_conversation = asked = 1e-6
    for term, everywhere, counts in postings:
        rarity = term.weight * _rarity(len(everywhere), catalogue.size)
        held[everywhere] += rarity
        asked += rarity * (term.weight == 1)
        here = allowed.take(everywhere)
        numbers, counts = everywhere[here], counts[here]
        if not len(numbers):
            continue
        rarity = term.weight * _rarity(len(numbers), len(members))
        whole += rarity
        length = 1 - LENGTH_BIAS + LENGTH_BIAS * catalogue.length.take(numbers) / np.float32(average)
        scores = rarity * _saturated(counts, length.astype(np.float32))
        own[numbers] += scores
        _spread(numbers, scores, catalogue, spread, exchange)

        mentions = np.bincount(catalogue.conversation.take(numbers), minlength=len(sizes)).astype(np.float32)
        rarity = term.weight * _rarity(np.count_nonzero(mentions), conversations)
        whole_conversation += rarity
        by_conversation += rarity * _saturated(mentions, bulk)
    strong = np.flatnonzero(held > asked * 0.6).astype(np.int32)
    return WordScores(own / whole, exchange / whole, by_conversation / (whole_conversation + 1), strong)


def _rarity(holding: int | np.integer, total: int | np.integer) -> float:
    return math.log(1 + (total - holding + 0.5) / (holding + 0.5))


def _saturated(counts: Scores, length: Scores) -> Scores:
    saturated: Scores = counts * (SATURATION + 1) / (counts + SATURATION * length)
    return saturated


def _spread(numbers: Numbers, scores: Scores, catalogue: Catalogue, best: Scores, total: Scores) -> None:
    """Add to `total` the most that each message gets from one term. `best` is scratch, left zeroed."""
    following, preceding = catalogue.after.take(numbers), catalogue.before.take(numbers)
    reach = [
        (numbers, 1.0),
        (following, FROM_BEFORE),
        (preceding, FROM_AFTER),
        (catalogue.after.take(following), FROM_TWO_AWAY),
        (catalogue.before.take(preceding), FROM_TWO_AWAY),
    ]
    targets = np.concatenate([near for near, _ in reach], dtype=np.intp)
    np.maximum.at(best, targets, np.concatenate([scores * share for _, share in reach], dtype=np.float32))
    total[targets] += best[targets]
    best[targets] = 0


def start_embedding(query: Query) -> Future[Scores] | None:
    """The model reads the question on another core while its words are looked up."""
    if query.literal or not query.terms or len(query.text.split()) > LONGEST_QUESTION:
        return None
    return embed_meanwhile(query.text)


def embed_meanwhile(text: str, tokens: int = meaning.MAX_TOKENS) -> Future[Scores] | None:
    if not len(vectors.signs().numbers) or not meaning.ready():
        return None
    return _embedder.submit(meaning.embed, [text], tokens)


def rank(
    query: Query,
    words: WordScores,
    catalogue: Catalogue,
    allowed: Mask,
    count: int,
    asking: Future[Scores] | None,
) -> tuple[Numbers, Scores]:
    """About `count` candidates or more, with their scores, in no order."""

    def by_words(numbers: Numbers) -> Scores:
        scores = (
            words.exchange[numbers] + CONVERSATION * words.by_conversation[catalogue.conversation[numbers]]
        )
        return scores + IN_PERIOD * _within(query.period, catalogue.at[numbers]) if query.period else scores

    found = (words.own if query.literal else words.exchange) > 0
    if query.period:
        found |= (catalogue.at >= query.period.start) & (catalogue.at < query.period.end)
    # Newest first, so that the newest win among equals.
    numbers = np.flatnonzero(found & allowed)[::-1].astype(np.int32)
    if len(numbers) > count:
        numbers = numbers[
            leading(by_words(numbers) * WORTH[catalogue.kind[numbers]], numbers, catalogue, count)
        ]
    closeness: Scores | float = 0.0
    if asking:
        question = asking.result()[0]
        numbers = np.union1d(numbers, vectors.nearest(vectors.signs(), question, allowed, count))
        cosines, distinctive = vectors.similarities(question, numbers)
        kept = found[numbers] | (cosines >= NEAR)
        numbers, closeness = numbers[kept], MEANING * distinctive[kept]
    scores = by_words(numbers) + closeness
    if not query.literal:
        scores += SUBSTANCE * np.log(np.clip(catalogue.length[numbers], 20, 300) / 20)
    return numbers, scores * WORTH[catalogue.kind[numbers]]


def leading(scores: Scores, numbers: Numbers, catalogue: Catalogue, count: int) -> NDArray[np.intp]:
    """The places of the best `count`, without letting one conversation take them all."""
    places = np.arange(len(scores))
    if len(scores) > (wide := 10 * count):
        least = np.partition(scores, -wide)[-wide]
        places = np.concatenate([np.flatnonzero(scores > least), np.flatnonzero(scores == least)[:wide]])
    conversations = catalogue.conversation[numbers[places]]
    grouped = np.lexsort((-numbers[places], -scores[places], conversations))
    places, conversations = places[grouped], conversations[grouped]
    ahead = np.arange(len(places)) - np.searchsorted(conversations, conversations)
    crowded = scores[places] * np.maximum(CROWDING**ahead, CROWDING_FLOOR)
    return places[np.lexsort((-numbers[places], -crowded))[:count]]


def _within(period: Period, times: Scores) -> Scores:
    """1 inside the period. People tell of things afterwards, so it fades slowly after and fast before."""
    early, late = np.maximum(period.start - times, 0), np.maximum(times - period.end, 0)
    return np.where(early + late > 0, 0.7 * np.exp(-early / (2 * DAY) - late / (7 * DAY)), 1).astype(
        np.float32
    )
