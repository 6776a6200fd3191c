"""A message: the unit that History stores, whichever agent wrote it."""

import re
from typing import Any, Literal

import msgspec

from agents.turn import Outcome

Role = Literal["user", "assistant", "reasoning", "tool"]
Kind = Literal[
    "prompt",
    "feedback",
    "reply",
    "task",
    "thought",
    "call",
    "result",
    "command",
    "skill",
    "interrupt",
    "commit",
]

ROLES: dict[Kind, Role] = {
    "prompt": "user",
    # What the person typed when denying a call, or in answer to its question.
    "feedback": "user",
    "reply": "assistant",
    # What an agent asked of its subagent.
    "task": "assistant",
    "thought": "reasoning",
    "call": "tool",
    "result": "tool",
    # A slash command typed without arguments.
    "command": "tool",
    "skill": "tool",
    "interrupt": "tool",
    # A commit's own message, stored so that it is searched with the rest.
    "commit": "assistant",
}

COLUMNS = "id, kind, thread, at, detail, text"


class Detail(msgspec.Struct, omit_defaults=True, frozen=True, gc=False):
    """What a message knows besides its text."""

    cwd: str = ""
    scripted: bool = False
    # The tool, slash command or skill.
    name: str = ""
    # The agent's id for a tool call, shared by its result and feedback.
    call: str = ""
    command: str = ""
    edited: tuple[str, ...] = ()
    outcome: Outcome = "ok"
    # The git branch, on a spoken message at which it is first named or has changed.
    branch: str = ""


NO_DETAIL = Detail()
_details = msgspec.json.Decoder(Detail)


class Message(msgspec.Struct, gc=False):
    number: int
    kind: Kind
    # Empty in the main thread, else the subagent's id.
    thread: str
    at: float
    detail: Detail
    text: str

    @classmethod
    def from_row(cls, row: tuple[Any, ...]) -> "Message":
        number, kind, thread, at, detail, text = row
        return cls(number, kind, thread, at, _details.decode(detail) if detail else NO_DETAIL, text)

    @property
    def id(self) -> str:
        return message_id(self.number)

    @property
    def role(self) -> Role:
        return ROLES[self.kind]

    @property
    def labelled(self) -> str:
        """The text with what it takes to read it alone: the tool's name, or how the call ended."""
        if self.kind == "call":
            return f"{self.detail.name}: {self.text}"
        if self.kind == "result" and self.detail.outcome != "ok":
            return f"({self.detail.outcome}) {self.text}"
        if self.kind == "result" and not self.text:
            return "(no output)"
        return f"Skill: {self.text}" if self.kind == "skill" else self.text


def message_id(number: int) -> str:
    return f"m{number}"


def message_number(id: str) -> int:
    """0 for anything that is not a message's id."""
    return int(id[1:]) if re.fullmatch(r"m[0-9]{1,18}", id) else 0
