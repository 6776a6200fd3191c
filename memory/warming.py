"""Indexing long memory and loading the filer ahead of need, so that nobody waits for either."""

import time
from functools import cache

from memory.judgement.nearest import nearest
from memory.judgement.statements import worth_asking
from memory.search import search_documents
from memory.store import reading

# Fewer than this are indexed on the spot in no time, and the daemon stays smaller until then.
WORTH_IT_FROM = 200
AT_MOST_EVERY = 2.0


@cache
def load_judgement() -> None:
    """At start-up, since the first prompt's hook already asks the judge."""
    worth_asking("Never mind that I live here, we always use this. I work as a cook.")


class Warming:
    def __init__(self) -> None:
        self.rested_at = 0.0

    def __call__(self, hurry: bool) -> float | None:
        if not hurry and (rest := self.rested_at - time.monotonic()) > 0:
            return rest
        texts = [entry.text for document in reading.read_all() for entry in document.entries]
        if len(texts) >= WORTH_IT_FROM:
            nearest("", texts)
            search_documents("")
            self.rested_at = time.monotonic() + AT_MOST_EVERY
        return None
