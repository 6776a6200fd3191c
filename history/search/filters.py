"""What narrows a search, besides its words."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from agents.catalog import kinds
from agents.messages import Role
from core.errors import NaseemError
from history.search.dates import find_period

AGENTS = (*kinds(), "naseem")
CONVERSATION: tuple[Role, ...] = ("user", "assistant", "reasoning")
ROLE_CHOICES: dict[str, tuple[Role, ...]] = {
    "conversation": CONVERSATION,
    "all": (*CONVERSATION, "tool"),
    "user": ("user",),
    "assistant": ("assistant",),
    "reasoning": ("reasoning",),
    "tool": ("tool",),
}


@dataclass(frozen=True)
class Filters:
    # Whether conversations held in a folder are searched (True), counted (False) or hidden (None).
    folder: Callable[[str], bool | None] = lambda cwd: True
    roles: tuple[Role, ...] = CONVERSATION
    agent: str = ""
    since: float | None = None
    until: float | None = None


def between(since: str, until: str) -> tuple[float | None, float | None]:
    """From the start of one day or period to the end of another. Either may be empty."""
    return _bounds(since)[0] if since else None, _bounds(until)[1] if until else None


def _bounds(text: str) -> tuple[float, float]:
    try:
        day = datetime.fromisoformat(text)
        return day.timestamp(), (day if "T" in text else day + timedelta(1)).timestamp()
    except (ValueError, OverflowError):
        if period := find_period(f"in {text}", datetime.now()):
            return period.start, period.end
    raise NaseemError(f"{text!r} is not a date. Try 2026-03-14, yesterday or March.")
