"""What only the lessons package can tell about a lesson. The wiring module adds its reader."""

from typing import Protocol

from core.state import held
from memory.store.entries import Entry


class Reader(Protocol):
    def oppose(self, one: str, other: str) -> bool: ...
    def stops(self, text: str) -> bool: ...
    def filed_in_error(self, entry: Entry) -> bool: ...


readers: list[Reader] = held([])


def oppose(one: str, other: str) -> bool:
    """Whether one tells the agent to run what the other tells it not to."""
    return any(reader.oppose(one, other) for reader in readers)


def stops(text: str) -> bool:
    """Whether it has the mark that stops the agent, which a merge must not lose."""
    return any(reader.stops(text) for reader in readers)


def filed_in_error(entry: Entry) -> bool:
    """Whether the turn that it was filed from would give no such lesson today."""
    return any(reader.filed_in_error(entry) for reader in readers)
