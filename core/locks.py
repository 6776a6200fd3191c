"""The order in which locks are taken. A thread that holds one may take only those listed after it.

Before them all come the two in `core/work.py`, which let a job run in one thread at a time. After them
come database transactions. Any other lock guards one object for a moment, and none of these is taken
inside it.

Hooks wait for "conversations" and the locks after it, so no model or network call is made under those.
"""

import logging
import threading
import traceback
from typing import Literal, get_args

log = logging.getLogger(__name__)

Name = Literal[
    "sync",  # One exchange with a remote.
    "first minute",  # One look through old conversations.
    "tidy-up",  # One run, which replaces the proposals of the run before.
    "import",  # One sweep of the agents' folders.
    "connecting",  # One change to the agents' settings.
    "conversations",  # From reading a conversation's row to saving it.
    "journal",  # From reading a document to recording what became of it.
    "projects",  # Registering a folder.
    "choices",  # privacy.json.
]
ORDER: tuple[Name, ...] = get_args(Name)


class _Held(threading.local):
    def __init__(self) -> None:
        self.names: list[Name] = []


_held = _Held()


class Lock:
    """Re-entrant. Taking it out of order is logged with a traceback, which fails a test."""

    def __init__(self, name: Name) -> None:
        self._name = name
        self._later = ORDER[ORDER.index(name) + 1 :]
        self._lock = threading.RLock()

    def acquire(self, timeout: float = -1) -> bool:
        held = _held.names
        if held and self._name not in held and any(name in self._later for name in held):
            self._report(held)
        if acquired := self._lock.acquire(timeout=timeout):
            held.append(self._name)
        return acquired

    def release(self) -> None:
        _held.names.remove(self._name)
        self._lock.release()

    def __enter__(self) -> None:
        self.acquire()

    def __exit__(self, *_error: object) -> None:
        self.release()

    def _report(self, held: list[Name]) -> None:
        stack = "".join(traceback.format_stack())
        log.error("The %s lock is taken inside %s, out of order. Traceback:\n%s", self._name, held, stack)
