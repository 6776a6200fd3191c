from contextlib import suppress

from agents.adapters.cursor.reader import CursorReader
from agents.hooks import Dialect, Event, Hook, Json
from agents.readers.content import decoded


class CursorHooks(Dialect):
    hooks = {
        "sessionStart": Hook("start"),
        "beforeSubmitPrompt": Hook("prompt", takes_context=False),
        "preToolUse": Hook("before_tool", takes_context=False),
        "postToolUse": Hook("after_tool"),
        "postToolUseFailure": Hook("after_tool", "Shell", takes_context=False),
        "preCompact": Hook("compaction", takes_context=False),
        "stop": Hook("stop", takes_context=False),
        "sessionEnd": Hook("end", takes_context=False),
    }
    shell_tools, editing_tools = CursorReader.shell_tools, CursorReader.editing_tools
    shows_notices = False
    borrows = ("claude",)
    skeleton = {"version": 1}

    def entry(self, command: str, hook: Hook) -> Json:
        return {"command": command, **self.matching(hook), "timeout": hook.timeout}

    def is_sender(self, sent: Json) -> bool:
        return "cursor_version" in sent

    def translated(self, sent: Json) -> Json:
        output = None
        with suppress(ValueError):
            output = decoded(sent.get("tool_output") or "null")
        was_refused = sent.get("failure_type") == "permission_denied"
        return {
            "session_id": sent.get("conversation_id") or sent.get("session_id", ""),
            "cwd": sent.get("cwd") or next(iter(sent.get("workspace_roots") or ()), ""),
            "tool_response": isinstance(output, dict) and output | {"exit_code": output.get("exitCode")},
            "error": None if was_refused else sent.get("error_message"),
        }

    def answer(self, event: Event, context: str, notice: str) -> Json:
        return {"additional_context": context} if context else {}

    def denial(self, event: Event, reason: str) -> Json:
        return {"permission": "deny", "user_message": reason, "agent_message": reason}
