"""Hints that something changed. The database holds the facts, so a missed hint loses nothing."""

import itertools
import logging
from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, Literal, ParamSpec, TypeVar

from core.state import held

log = logging.getLogger(__name__)

Topic = Literal[
    # Memory: a document was written, or a file may have been by someone else.
    "changes", "files", "notes", "proposals", "pins", "undo waiting",
    # The person's choices.
    "settings", "projects", "privacy", "pause", "agents", "model", "meaning", "guests", "consents",
    # Conversations: a hook told of one, History grew, or one has begun.
    "conversations", "history", "starts", "import progress", "recalls", "unhelpful", "sync",
    "lessons", "lessons shown", "skills", "skill runs", "turn for skills",
    "chat", "orchestrated", "persona runs",
    "*",
]  # fmt: skip
Listener = Callable[[Topic], None]
EVERYTHING: Topic = "*"
_listeners: defaultdict[Topic, list[Listener]] = held(defaultdict(list))
_publications = itertools.count(1)
_last_published: dict[Topic, int] = held({})
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def subscribe(topic: Topic, listener: Listener) -> None:
    """Listeners run in the publisher's thread: do little, such as waking a job."""
    _listeners[topic].append(listener)


def cached_until(*topics: Topic) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """Keeps a query's result until one of the topics is published. A hook has no time for the ORM."""

    def decorate(query: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        # The counts are part of the key, so a result that raced with a change is never served after it.
        @held
        @lru_cache(maxsize=128)
        def at(_counts: tuple[int, ...], *args: Any, **kwargs: Any) -> Result:
            return query(*args, **kwargs)

        @wraps(query)
        def cached(*args: Any, **kwargs: Any) -> Result:
            return at(tuple(_last_published.get(topic, 0) for topic in topics), *args, **kwargs)

        return cached

    return decorate


def publish(topic: Topic) -> None:
    """Publish once the change is committed."""
    _last_published[topic] = next(_publications)
    for listener in (*_listeners[topic], *_listeners[EVERYTHING]):
        try:
            listener(topic)
        except Exception:
            log.exception("A listener for %s failed", topic)
