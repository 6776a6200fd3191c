"""What a process keeps in memory about its data folder. All of it is marked, so that it can be let go."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

Kept = TypeVar("Kept")
_emptiers: list[Callable[[], object]] = []


@dataclass
class Latest(Generic[Kept]):
    """Holds a value that is replaced whole and never changed, so that threads read it without a lock."""

    value: Kept | None = None


def held(kept: Kept) -> Kept:
    """Marks state for `release` to empty, and returns it.

    It takes a container, a cached function, or a dataclass whose defaults are its empty state.
    """
    thing: Any = kept
    _emptiers.append(getattr(thing, "cache_clear", None) or getattr(thing, "clear", None) or thing.__init__)
    return kept


def release() -> None:
    """After this the process can open another data folder, or the same one afresh."""
    for empty in _emptiers:
        empty()
