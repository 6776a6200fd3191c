"""A failed shell command, as each agent's hook tells of it."""

from typing import Any, NamedTuple

from agents.readers.content import clip, text_of


class Failure(NamedTuple):
    command: str
    # Its start and its end, as History would keep them.
    output: str
    # False when the agent gave no exit code, so that only the output can show whether it failed.
    certain: bool


def failure_in(tool_input: Any, error: Any, response: Any) -> Failure | None:
    """None for a call that is no command, or that is known to have worked."""
    line = (tool_input.get("command") or tool_input.get("cmd")) if isinstance(tool_input, dict) else None
    command = " ".join(map(str, line)) if isinstance(line, list) else text_of(line)
    if not command:
        return None
    if error:
        return Failure(command, clip(text_of(error)), certain=True)
    if not isinstance(response, dict):
        return None
    streams = "\n".join(text_of(response.get(name)) for name in ("output", "stdout", "stderr"))
    code = response.get("exit_code")
    return None if code == 0 else Failure(command, clip(streams), certain=code is not None)
