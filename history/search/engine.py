"""Answers a query with hits."""

from dataclasses import dataclass, field

import numpy as np

from agents.messages import ROLES, Message
from history.database import as_json, record
from history.search import catalogue, index, ranking
from history.search.catalogue import Catalogue, Mask, Numbers, Scores
from history.search.filters import Filters
from history.search.ordering import Candidate, order
from history.search.postings import holding_all, read_postings
from history.search.query import Query

CANDIDATES = 80


@dataclass
class Found:
    best: list[Candidate] = field(default_factory=list)
    # Messages in other projects that hold most of what was asked.
    elsewhere: int = 0


def find(query: Query, filters: Filters, top: int) -> Found:
    if not query.terms and not query.period:
        return Found()
    if index.backlog() <= index.ON_DEMAND:
        index.catch_up()
    tables = sorted({index.table_for(role) for role in filters.roles})
    with index.words.reading() as db:
        known = catalogue.current(db)
        asking = ranking.start_embedding(query)
        allowed, counted = masks(known, filters)
        if query.required:
            exact = np.zeros(known.size, np.bool_)
            exact[holding_all(db, tables, query.required, known.size)] = True
            allowed &= exact
            counted &= exact
        words = ranking.score_words(read_postings(db, tables, query.terms, known.size), known, allowed)
    numbers, scores = ranking.rank(query, words, known, allowed, max(CANDIDATES, 3 * top), asking)
    best = ranking.leading(scores, numbers, known, top + 10)
    candidates = order(query, _candidates(numbers[best], scores[best]))
    return Found(candidates[:top], int(np.count_nonzero(counted[words.strong])))


def masks(known: Catalogue, filters: Filters) -> tuple[Mask, Mask]:
    """The messages to search, and those that only the project keeps out."""
    with record.reading() as db:
        groups = db.execute(
            "SELECT cwd, agent, group_concat(id) FROM conversations GROUP BY cwd, agent"
        ).fetchall()
    standing = np.zeros(len(known.latest), np.uint8)
    for cwd, agent, joined in groups:
        if filters.agent in ("", agent) and (inside := filters.folder(cwd)) is not None:
            conversations = np.fromstring(joined, np.int32, sep=",")
            standing[conversations[conversations < len(standing)]] = 1 if inside else 2
    wanted = np.array([ROLES[kind] in filters.roles for kind in index.KINDS], np.uint8)
    messages = standing.take(known.conversation) * wanted.take(known.kind)
    if filters.since is not None:
        messages *= known.at >= filters.since
    if filters.until is not None:
        messages *= known.at < filters.until
    return messages == 1, messages == 2


def _candidates(numbers: Numbers, scores: Scores) -> list[Candidate]:
    score_of = dict(zip(numbers.tolist(), scores.tolist(), strict=True))
    with record.reading() as db:
        rows = db.execute(
            """SELECT m.id, kind, thread, at, detail, text, session, agent, cwd, title
               FROM messages m JOIN conversations c ON c.id = m.conversation
               WHERE m.id IN (SELECT value FROM json_each(?))""",
            [as_json(score_of)],
        ).fetchall()
    return [
        Candidate(Message.from_row(row[:6]), row[6], row[7], row[8], row[9], score_of[row[0]]) for row in rows
    ]
