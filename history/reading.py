"""What `read` gives for a reference: a commit, a conversation, or the place around a message."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from agents.messages import message_number
from core.errors import NaseemError
from core.text.excerpts import excerpt
from history import commits
from history.commits import CopiedMessage, LogLine, copy_of
from history.conversations import Conversation, conversation_of, fetch_messages, outline
from history.scope import conversation_named, project_of, seen_from
from memory.models import Project

BEFORE, AFTER = 4, 10
_HASH = re.compile(r"(?:commit:)?([0-9a-fA-F]{4,64})")


@dataclass(frozen=True)
class Reading:
    title: str
    session: str
    cwd: str
    messages: list[CopiedMessage]
    hash: str | None = None
    # The conversation that this one was forked or resumed from, which holds the earlier messages.
    continues: str = ""

    def as_data(self) -> dict[str, object]:
        named = {"hash": self.hash, "verified": True} if self.hash else {"continues": self.continues or None}
        return {"title": self.title, "session": self.session, **named, "messages": self.messages}

    def as_markdown(self) -> str:
        origin = f"Commit {self.hash} (verified), from conversation" if self.hash else "Conversation"
        parts = (f"## {m.role.capitalize()} · {m.id} · {m.timestamp}\n\n{m.content}" for m in self.messages)
        earlier = f", continuing session:{self.continues}" * bool(self.continues)
        return "\n\n".join([f"# {self.title}", f"{origin} {self.session}{earlier}", *parts])

    def for_agent(self) -> Iterator[str]:
        """The title, then a paragraph for each message."""
        yield self.title
        yield from (f"{message.role}: {message.content}" for message in self.messages)


def log_of(project: Project | None, *, everywhere: bool = False, cwd: str | None = None) -> list[LogLine]:
    in_view = seen_from(project, everywhere=everywhere, cwd=cwd)
    return [commit for commit in commits.list_commits() if in_view(commit.cwd)]


def is_reference(reference: str) -> bool:
    """Whether it names something in History, and so is not an entry's id or words."""
    if reference.upper() == "HEAD" or reference.startswith(("session:", "commit:")):
        return True
    if message_number(reference):
        return True
    return bool(_HASH.fullmatch(reference)) and commits.has_commit(reference)


def read(reference: str, project: Project | None, cwd: str | None = None) -> Reading:
    found = _referred_to(reference, project, cwd)
    if (owner := project_of(found.cwd)) and not owner.keep_history:
        raise NaseemError("That belongs to an excluded project. `naseem include` there shows it again.")
    return found


def _referred_to(reference: str, project: Project | None, cwd: str | None) -> Reading:
    if reference.startswith("session:"):
        conversation = conversation_named(reference)
        return _of_conversation(conversation, outline(conversation))
    if number := message_number(reference):
        conversation = conversation_holding(reference)
        numbers = outline(conversation)
        at = numbers.index(number)
        return _of_conversation(conversation, numbers[max(0, at - BEFORE) : at + AFTER + 1])
    commit = commit_named(reference, project, cwd)
    if not commits.verify(commit):
        raise NaseemError(f"Commit {commit.hash[:8]} does not match its hash: it was changed or damaged.")
    return Reading(
        commit.message, commit.session, commits.folder_of(commit.hash), list(commit.messages), commit.hash
    )


def commit_named(reference: str, project: Project | None, cwd: str | None = None) -> commits.Commit:
    if reference.upper() == "HEAD":
        if not (log := log_of(project, cwd=cwd)):
            raise NaseemError("There is no commit in this project yet.")
        return commits.read_commit(log[0].hash)
    if not (hash := _HASH.fullmatch(reference)):
        raise NaseemError(f"{reference!r} is not HEAD, a commit's hash, session:ID or a message's id.")
    return commits.read_commit(hash[1])


def conversation_holding(id: str) -> Conversation:
    conversation = conversation_of(message_number(id))
    if conversation is None:
        raise NaseemError(f"There is no message {id} in History.")
    return conversation


def _of_conversation(conversation: Conversation, numbers: list[int]) -> Reading:
    copies = [copy_of(message) for message in fetch_messages(numbers)]
    return Reading(
        excerpt(conversation.title, 80),
        conversation.session,
        conversation.cwd,
        copies,
        continues=conversation.parent,
    )
