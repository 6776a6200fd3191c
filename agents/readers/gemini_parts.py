"""Message parts and tool results in Google's shape, which Gemini CLI and its fork Qwen Code both write."""

import re
from typing import Any

from agents.readers.content import text_of
from agents.readers.records import RecordReader, blocks_of, failed_if
from agents.turn import Outcome
from core.text.words import word_set

_EXIT_CODE = re.compile(r"^Exit Code: (-?\d+)$", re.MULTILINE)
_FRAME = re.compile(
    r"\A(?:Command: .*?\n)?(?:Directory: [^\n]*\n)?Output(?: \([\w ]+\))?: "
    r"|\nProcess Group PGID: [^\n]*|\n\w[\w ]*: \(none\)$",
    re.DOTALL | re.MULTILINE,
)
_ADDED = re.compile(r"<hook_context>.*?</hook_context>|</?untrusted_context>", re.DOTALL)
_ATTACHED = "--- Content from referenced files ---"
_NOT_TYPED = ("I ran the following shell command:", "System: ", "Please continue.")


def command_output(result: str) -> tuple[str, bool]:
    """What a command printed, and whether it failed."""
    text = _ADDED.sub("", result).strip()
    return _FRAME.sub("", text), _EXIT_CODE.findall(text)[-1:] not in ([], ["0"])


class PartsReader(RecordReader):
    shell_tools = word_set("run_shell_command")
    editing_tools = word_set("write_file replace edit")

    def take_prompt(self, content: Any) -> None:
        own = []
        for part in blocks_of(content):
            text, attached, _ = text_of(part.get("text")).partition(_ATTACHED)
            own.append(text)
            if attached:
                break
        if not "".join(own).lstrip().startswith(_NOT_TYPED):
            self.prompt(own)

    def take_reply(self, content: Any) -> None:
        for part in blocks_of(content):
            if call := part.get("functionCall"):
                self.call(call.get("id"), call.get("name"), call.get("args"))
            else:
                self.say("thought" if part.get("thought") else "reply", part.get("text"))

    def take_result(self, call: object, content: Any, status: object) -> None:
        """A command that failed is a `success` too."""
        answers = [part["functionResponse"] for part in blocks_of(content) if "functionResponse" in part]
        answer: Any = next(
            (each for each in answers if each.get("id") == call), answers[0] if answers else {}
        )
        response = answer.get("response") or {}
        text = text_of(response.get("error") or response.get("output") or response) or text_of(content)
        is_command = answer.get("name") in self.shell_tools
        text, failed = command_output(text) if is_command else (_ADDED.sub("", text), False)
        failed = failed or status == "error" or bool(response.get("error"))
        refusals: dict[object, Outcome] = {"cancelled": "denied", "blocked": "blocked"}
        self.result(call, text, refusals.get(status) or failed_if(failed))
