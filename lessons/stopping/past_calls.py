"""The calls that agents have lately made, against which a rule is tried."""

from collections.abc import Callable, Iterator
from itertools import islice

from agents.turn import Turn
from history.conversations import recent_conversations
from history.scope import project_of
from history.turns import turns_of
from memory.models import Project


def recent_turns(is_wanted: Callable[[Project | None], bool], most: int) -> Iterator[list[Turn]]:
    """By conversation, the newest first."""
    held = (each for each in recent_conversations() if is_wanted(project_of(each.cwd)))
    return (turns_of(each.session) for each in islice(held, most))
