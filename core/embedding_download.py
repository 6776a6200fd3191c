"""The background job that fetches the embedding model, once."""

import logging
import time

from core import events, meaning
from core.config import settings

log = logging.getLogger(__name__)

RETRY_AFTER = 3600.0


class Download:
    def __init__(self) -> None:
        self.retry_at = 0.0

    def __call__(self, hurry: bool) -> float | None:
        if meaning.ready() or not settings().download_embeddings:
            return None
        # Even `naseem wait` does not ask again sooner: offline, each try could take many seconds.
        if time.time() < self.retry_at:
            return RETRY_AFTER
        try:
            meaning.download()
        except meaning.DownloadError as error:
            log.warning("The embedding model was not downloaded: %s", error)
            self.retry_at = time.time() + RETRY_AFTER
            return RETRY_AFTER
        events.publish("meaning")
        return None
