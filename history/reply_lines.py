"""Upper packages add a line under a message's header in History, such as the skill that a reply followed."""

from collections.abc import Callable

from agents.messages import Message
from core.state import held

# Takes a conversation's id and the messages on one page, and returns rendered HTML by message number.
sources: list[Callable[[str, list[Message]], dict[int, str]]] = held([])


def lines_for(session: str, messages: list[Message]) -> dict[int, str]:
    return {number: line for source in sources for number, line in source(session, messages).items()}
