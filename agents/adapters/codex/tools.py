"""Makes sense of Codex's tool calls and outputs, whose shapes changed with most versions."""

import re
import shlex
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec

from agents.messages import Detail
from agents.readers.content import clip, patched_files, spell_out, text_of
from agents.turn import Outcome

SHELL_TOOLS = {"shell", "shell_command", "exec_command", "local_shell", "container.exec"}
_SCRIPT_COMMAND = re.compile(r'\bcmd"?\s*:\s*("(?:[^"\\]|\\.)*")')
_HEADER = re.compile(
    r"(?:(?:Chunk ID|Wall time|Exit code|Process |Script |Original token|Total output|Command:).*\n)+"
    r"Output:\n?"
)
_EXIT_CODE = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d+)", re.MULTILINE)
_PROCESS = re.compile(r"Process running with session ID (\d+)")
_DENIED = re.compile(r".{0,200}?(?:rejected by user|user rejected MCP tool call|aborted by user)")
_BLOCKED = re.compile(r".{0,80}?(?:blocked by PreToolUse hook|approval policy is \w+; reject)")
_FAILED = re.compile(
    r"apply_patch verification failed|failed (?:to parse function arguments|in sandbox)"
    r"|execution error|(?:exec_command|write_stdin) failed|unsupported call"
)


class Output(NamedTuple):
    text: str
    # None when the output does not tell.
    outcome: Outcome | None
    # The id of the process, if it was still running.
    process: str


def _decoded(value: Any) -> Any:
    if isinstance(value, str) and value.startswith(("{", '"')):
        with suppress(msgspec.DecodeError):
            return msgspec.json.decode(value)
    return value


def arguments_of(item: dict[str, Any]) -> Any:
    return _decoded(item.get("arguments") or item.get("input") or item.get("action"))


def describe_call(item: dict[str, Any], arguments: Any) -> tuple[str, Detail]:
    name = str(item.get("name") or item["type"].removesuffix("_call"))
    text, command = spell_out(arguments), ""
    if name in SHELL_TOOLS and isinstance(arguments, dict):
        text = command = _command_line(arguments.get("cmd") or arguments.get("command"))
    elif name == "exec":
        command = "\n".join(_decoded(quoted) for quoted in _SCRIPT_COMMAND.findall(text))
    edited = patched_files(text) if name == "apply_patch" or "*** Begin Patch" in text else ()
    if command.startswith("apply_patch"):
        command = ""
    call = str(item.get("call_id") or item.get("id") or "")
    folder = text_of(arguments.get("workdir")) if command and isinstance(arguments, dict) else ""
    return clip(text), Detail(cwd=folder, name=name, call=call, command=clip(command), edited=edited)


def _command_line(command: Any) -> str:
    if not isinstance(command, list):
        return text_of(command)
    words = [str(word) for word in command]
    return words[2] if len(words) == 3 and words[1] in ("-lc", "-c") else shlex.join(words)


def read_output(output: Any) -> Output:
    text, code, header = text_of(output), None, ""
    wrapped = _decoded(output)
    if isinstance(wrapped, dict) and isinstance(wrapped.get("metadata"), dict):
        text, code = text_of(wrapped.get("output")), wrapped["metadata"].get("exit_code")
    elif found := _HEADER.match(text):
        header, text = found[0], text[found.end() :].strip()
    if exited := _EXIT_CODE.search(header) or (code is None and _EXIT_CODE.match(text)):
        code = int(exited[1])
    process = _PROCESS.search(header)
    return Output(text, _outcome(text, header, code), process[1] if process else "")


def _outcome(text: str, header: str, code: int | None) -> Outcome | None:
    if code == 0:
        return "ok"
    reason = text.removeprefix("Script error:\n")
    if _DENIED.match(reason):
        return "denied"
    if _BLOCKED.match(reason):
        return "blocked"
    return "failed" if code or header.startswith("Script failed") or _FAILED.match(text) else None
