"""The neutral shape of one exchange with an agent, whichever agent it was."""

from typing import Literal

import msgspec

Outcome = Literal["ok", "failed", "denied", "blocked"]
# Opens a refusal, which is how one is known as Naseem's own when it comes back in a transcript.
STOPPED = "Naseem stopped this call"


class ToolCall(msgspec.Struct, kw_only=True):
    name: str
    input: str = ""
    # The shell command line, when the call ran one.
    command: str = ""
    # The folder that the call asked to run in, when it named one.
    folder: str = ""
    # Files that the call wrote to.
    edited: tuple[str, ...] = ()
    output: str = ""
    outcome: Outcome = "ok"
    # What the person typed when denying the call, or in answer to its question.
    feedback: str = ""


class Turn(msgspec.Struct, kw_only=True):
    agent: str
    session: str
    # The id of the turn's first message, which is also its place in History.
    id: str
    # Grows from one turn of a conversation to the next.
    position: int = 0
    # Seconds since the epoch.
    at: float = 0.0
    cwd: str = ""
    # Only what a person typed: never injected text or tool output.
    human: str = ""
    reply: str = ""
    reasoning: str = ""
    calls: list[ToolCall] = []
    skills: list[str] = []
    interrupted: bool = False
    # A program wrote the prompt, as with `claude -p` or `codex exec`.
    scripted: bool = False
