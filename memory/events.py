"""Hints that something changed. The database holds the facts, so a missed hint loses nothing."""

import logging
from collections import defaultdict
from collections.abc import Callable

log = logging.getLogger(__name__)

Listener = Callable[[str], None]
EVERYTHING = "*"
_listeners: defaultdict[str, list[Listener]] = defaultdict(list)


def subscribe(topic: str, listener: Listener) -> None:
    """Listeners run in the publisher's thread: do little, such as waking a job."""
    _listeners[topic].append(listener)


def publish(topic: str) -> None:
    for listener in (*_listeners[topic], *_listeners[EVERYTHING]):
        try:
            listener(topic)
        except Exception:
            log.exception("A listener for %s failed", topic)
