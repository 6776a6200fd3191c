"""Watching folders with no gap in which a change could go unseen."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from threading import Event
from typing import Any

from watchfiles import watch

from core import work


class _Stop:
    """watchfiles first asks whether to stop once its watch is in place, and gives no other sign of that."""

    def __init__(self, outdated: Event | None, begun: Callable[[], None]) -> None:
        self._outdated, self._still_to_call = outdated, [begun]

    def is_set(self) -> bool:
        if self._still_to_call:
            self._still_to_call.pop()()
        return work.stopping.is_set() or bool(self._outdated and self._outdated.is_set())


def changed_paths(
    folders: Iterable[Path | str], begun: Callable[[], None], outdated: Event | None = None, **options: Any
) -> Iterator[set[str]]:
    """Each batch of changes, until `outdated` is set or the daemon stops. `options` are watchfiles' own.

    What was written before the watch began brings no event, so `begun` must have it looked for.
    """
    for changes in watch(*folders, stop_event=_Stop(outdated, begun), **options):
        yield {path for _, path in changes}
