"""Reads Copilot CLI's log of events."""

import re
from pathlib import Path
from typing import Any, Self

from agents.messages import Detail
from agents.readers.content import text_of
from agents.readers.records import RecordReader, failed_if
from agents.turn import Outcome
from core.text.words import word_set

_EXIT_CODE = re.compile(r"<[^<>]*?(?:completed|exited) with exit code (-?\d+)>")
_GUIDANCE = re.compile(r'\n\nTool "[^"]+" \w+\. Additional guidance from ')
_REFUSALS: dict[object, Outcome] = {"denied": "blocked", "rejected": "denied"}
_UNATTENDED = re.compile(rb'"content": ?"You are [^"\\]{0,200} running in non-interactive mode')
# Whole families of events, which tell of the client's workings.
_BOOKKEEPING = word_set("""
    assistant auto_mode_switch capabilities command commands elicitation exit_plan_mode external_tool hook mcp
    model pending_messages permission sampling session skill subagent system tool user_input
""")


class CopilotReader(RecordReader):
    shell_tools = word_set("bash powershell")
    editing_tools = word_set("create edit apply_patch str_replace_editor")

    @classmethod
    def for_file(cls, path: Path) -> Self:
        """The system prompt tells of `copilot -p`, and may come after the first prompt."""
        with path.open("rb") as file:
            return cls(session=path.parent.name, scripted=_UNATTENDED.search(file.read(2**17)) is not None)

    def take(self, record: Any) -> None:
        data = record.get("data") or {}
        self.set_time(record.get("timestamp"))
        self.record_id = str(record.get("id") or self.session)
        self.thread = str(record.get("agentId") or data.get("parentToolCallId") or "")
        match kind := record.get("type"):
            case "session.start" | "session.resume" | "session.context_changed":
                self._take_session(data)
            case "user.message":
                by_hand = data.get("source") in (None, "user") and not data.get("isAutopilotContinuation")
                if by_hand or self.thread:
                    self.prompt(data.get("content"))
            case "session.shutdown":
                self.scripted = False
            case "assistant.message":
                self.say("thought", data.get("reasoningText"))
                self.say("reply", data.get("content"))
            case "tool.execution_start":
                self.call(data.get("toolCallId"), data.get("toolName"), data.get("arguments"))
            case "tool.execution_complete":
                self._take_result(data)
            case "permission.completed":
                feedback = (data.get("result") or {}).get("feedback")
                self.say("feedback", feedback, Detail(call=str(data.get("toolCallId") or "")))
            case "skill.invoked":
                self.say("skill", data.get("name"))
            case "session.title_changed":
                self.set_title(data.get("title"), 3)
            case "abort":
                self.interrupt()
            case _ if str(kind).partition(".")[0] not in _BOOKKEEPING:
                self.pass_over(kind)
        # A subagent's events lie among the others, and the conversation's title is not its own.
        self.thread = ""

    def _take_session(self, data: dict[str, Any]) -> None:
        context = data.get("context") or data
        self.session = str(data.get("sessionId") or self.session)
        self.cwd = text_of(context.get("cwd")) or self.cwd
        self.branch = text_of(context.get("branch")) or self.branch

    def _take_result(self, data: dict[str, Any]) -> None:
        """`success` holds for a command that failed, too."""
        call, error = data.get("toolCallId"), data.get("error") or {}
        if error or data.get("success") is False:
            self.result(call, error.get("message"), _REFUSALS.get(error.get("code"), "failed"))
        else:
            text, failed = command_output(text_of(data.get("result")))
            self.result(call, text, failed_if(failed))


def command_output(result: str) -> tuple[str, bool]:
    """What a command printed, and whether it failed."""
    text = _GUIDANCE.split(result)[0]
    return _EXIT_CODE.sub(r"Exit code \1", text), _EXIT_CODE.findall(text[-200:])[-1:] not in ([], ["0"])
