"""What may be stored: nothing said off the record, during a pause, or in an excluded project."""

from collections.abc import Callable

import msgspec

from agents.readers.base import Draft


class Rules(msgspec.Struct):
    sessions: set[str] = set()
    folders: set[str] = set()
    # Start and end. A pause that is still on ends far in the future.
    pauses: list[tuple[float, float]] = []

    def paused_at(self, moment: float) -> bool:
        return any(start <= moment < end for start, end in self.pauses)

    def admit(self, drafts: list[Draft], written: float, *, last: bool) -> list[Draft]:
        """`written` is when their file was last written, and `last` says that they end it."""
        drafts = [d for d in drafts if d.session not in self.sessions and d.cwd not in self.folders]
        for start, end in self.pauses:
            if written >= end:
                drafts = [d for d in drafts if not start <= _latest(d.at) < end]
            elif written >= start:
                earlier = [d for d in drafts if _latest(d.at) < start]
                # If the file grew during the pause and no line says so, its times cannot be trusted.
                drafts = [] if last and len(earlier) == len(drafts) else earlier
        return drafts


def _latest(at: float) -> float:
    """A time in whole seconds was cut short."""
    return at if at % 1 else at + 0.999


# Takes the folders that the messages come from. The daemon puts the person's choices here.
rules_for: Callable[[set[str]], Rules] = lambda folders: Rules()  # noqa: E731
