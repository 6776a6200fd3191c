"""Indexing long memory ahead of need, so that neither a prompt nor a search waits for it."""

import time

from memory.judgement.nearest import nearest
from memory.search import search_documents
from memory.store import reading

# Fewer than this are indexed on the spot in no time, and the daemon stays smaller until then.
WORTH_IT_FROM = 200
AT_MOST_EVERY = 2.0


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
