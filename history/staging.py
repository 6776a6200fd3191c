"""Chooses the messages of the next commit. Each conversation has a stage of its own."""

from history import store
from history.commits import Commit, create_commit
from history.conversations import Conversation, messages_of
from history.database import record
from history.messages import Message, message_number
from memory.errors import NaseemError


def last_messages(conversation: Conversation, count: int) -> list[Message]:
    if count < 1:
        raise NaseemError("Give a number of messages above zero.")
    return messages_of(conversation)[-count:]


def message_range(conversation: Conversation, first: str | None, last: str | None) -> list[Message]:
    """Both ends count, in either order. A missing end is the conversation's own."""
    messages = messages_of(conversation)
    places = {message.number: place for place, message in enumerate(messages)}
    for given in filter(None, (first, last)):
        if message_number(given) not in places:
            raise NaseemError(f"There is no message {given} in conversation {conversation.session}.")
    start = places[message_number(first)] if first else 0
    end = places[message_number(last)] if last else len(messages) - 1
    return messages[min(start, end) : max(start, end) + 1]


def stage(conversation: Conversation, messages: list[Message]) -> None:
    with record.writing() as db:
        db.execute(
            "INSERT OR IGNORE INTO staged SELECT value, ? FROM json_each(?)",
            [conversation.number, store.as_json(message.number for message in messages)],
        )


def unstage(conversation: Conversation) -> None:
    with record.writing() as db:
        db.execute("DELETE FROM staged WHERE conversation = ?", [conversation.number])


def staged_numbers(conversation: Conversation) -> set[int]:
    with record.reading() as db:
        return {
            n
            for (n,) in db.execute("SELECT message FROM staged WHERE conversation = ?", [conversation.number])
        }


def committed_numbers(conversation: Conversation) -> set[int]:
    with record.reading() as db:
        rows = db.execute(
            "SELECT id FROM messages WHERE conversation = ? AND id IN committed", [conversation.number]
        )
        return {number for (number,) in rows}


def commit_staged(conversation: Conversation, message: str) -> Commit:
    numbers = staged_numbers(conversation)
    if not numbers:
        raise NaseemError("Nothing is staged. Run `naseem add -L 20` first.")
    return create_commit(conversation, [m for m in messages_of(conversation) if m.number in numbers], message)
