"""Context that an agent could not take when it was found. The next hook that takes any brings it."""

import threading
from functools import lru_cache

from agents.hooks import Event
from core.state import held

# An agent's parallel calls arrive together.
_lock = threading.Lock()


def to_tell(event: Event, found: list[str]) -> list[str]:
    """What to tell the agent now: all that waits and `found`, or nothing if this hook takes no context."""
    with _lock:
        waiting = _waiting(event.session, event.subagent)
        if event.moment == "start" and any(map(_is_memory, found)):
            waiting.clear()
        elif event.moment == "prompt":
            # An invitation or a recollection was about the prompt before. Memory still holds.
            waiting[:] = filter(_is_memory, list(waiting))
        waiting += found
        if not event.takes_context:
            return []
        told, waiting[:] = list(waiting), []
        return told


def _is_memory(text: str) -> bool:
    return text.startswith("<naseem-memory")


@held
@lru_cache(maxsize=256)
def _waiting(session: str, subagent: str) -> list[str]:
    return []
