"""Chooses the messages of the next commit. Each conversation has a stage of its own."""

from agents.messages import message_number
from core.errors import NaseemError
from core.text.excerpts import excerpt
from history.commits import Commit, create_commit
from history.conversations import Conversation, conversations_in, fetch_messages, outline
from history.database import as_json, record


def last_messages(conversation: Conversation, count: int) -> list[int]:
    if count < 1:
        raise NaseemError("Give a number of messages above zero.")
    return outline(conversation)[-count:]


def message_range(conversation: Conversation, first: str | None, last: str | None) -> list[int]:
    """Both ends count, in either order. A missing end is the conversation's own."""
    numbers = outline(conversation)
    for given in filter(None, (first, last)):
        if message_number(given) not in numbers:
            raise NaseemError(f"There is no message {given} in conversation {conversation.session}.")
    start = numbers.index(message_number(first)) if first else 0
    end = numbers.index(message_number(last)) if last else len(numbers) - 1
    return numbers[min(start, end) : max(start, end) + 1]


def stage(conversation: Conversation, numbers: list[int], *, afresh: bool = False) -> int:
    """Returns how many are staged now."""
    with record.writing() as db:
        if afresh:
            db.execute("DELETE FROM staged WHERE conversation = ?", [conversation.number])
        db.execute(
            "INSERT OR IGNORE INTO staged SELECT value, ? FROM json_each(?)",
            [conversation.number, as_json(numbers)],
        )
    return len(staged_numbers(conversation))


def staged_numbers(conversation: Conversation) -> set[int]:
    with record.reading() as db:
        rows = db.execute("SELECT message FROM staged WHERE conversation = ?", [conversation.number])
        return {number for (number,) in rows}


def committed_numbers(conversation: Conversation) -> set[int]:
    with record.reading() as db:
        rows = db.execute(
            "SELECT id FROM messages WHERE conversation = ? AND id IN committed", [conversation.number]
        )
        return {number for (number,) in rows}


def with_staged() -> list[Conversation]:
    """The conversations that have something staged, newest first."""
    with record.reading() as db:
        rows = db.execute("SELECT conversation FROM staged GROUP BY 1 ORDER BY max(message) DESC").fetchall()
    return conversations_in([number for (number,) in rows])


def commit_staged(conversation: Conversation, message: str) -> Commit:
    staged = staged_numbers(conversation)
    return create_commit(
        conversation, fetch_messages([n for n in outline(conversation) if n in staged]), message
    )


def status_of(conversation: Conversation | None) -> dict[str, object]:
    """History's part of `naseem status`."""
    return {
        "session": conversation and conversation.session,
        "conversation": conversation and excerpt(conversation.title, 80),
        "uncommitted": conversation.messages - len(committed_numbers(conversation)) if conversation else 0,
        "staged": len(staged_numbers(conversation)) if conversation else 0,
    }
