import re

from agents.hooks import Dialect, Event, Hook, Json
from agents.readers.content import text_of
from agents.readers.gemini_parts import PartsReader, command_output

_BRIEFING = re.compile(r"<hook_context>.*?</hook_context>\s*", re.DOTALL)


class GeminiHooks(Dialect):
    hooks = {
        "SessionStart": Hook("start"),
        "BeforeAgent": Hook("prompt"),
        "BeforeTool": Hook("before_tool", takes_context=False),
        "AfterTool": Hook("after_tool"),
        "AfterAgent": Hook("stop", takes_context=False),
        # As "auto" it comes before every request to the model, whether or not anything is compressed.
        "PreCompress": Hook("compaction", "manual", takes_context=False),
        "SessionEnd": Hook("end", takes_context=False),
    }
    shell_tools, editing_tools = PartsReader.shell_tools, PartsReader.editing_tools
    # It takes an exit code above 1 for a denial.
    blocks_on_error = True

    def entry(self, command: str, hook: Hook) -> Json:
        handler = {"name": "naseem", "type": "command", "command": command, "timeout": hook.timeout * 1000}
        return {**self.matching(hook), "hooks": [handler]}

    def translated(self, sent: Json) -> Json:
        # Only `gemini -p` puts what the start hook gave ahead of the prompt.
        if briefing := _BRIEFING.match(sent.get("prompt", "")):
            return {"prompt": sent["prompt"][briefing.end() :], "source": "sdk"}
        if not (response := sent.get("tool_response")):
            return {}
        output, failed = command_output(text_of(response.get("llmContent")))
        error = response.get("error")
        reason = text_of(error.get("message") if isinstance(error, dict) else error)
        return {"tool_response": None, "error": output if failed else reason and (output or reason)}

    def denial(self, event: Event, reason: str) -> Json:
        return {"decision": "deny", "reason": reason}
