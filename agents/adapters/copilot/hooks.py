from agents.adapters.copilot.reader import CopilotReader, command_output
from agents.hooks import COMMON_HOOKS, Dialect, Event, Hook, Json
from agents.readers.content import text_of


class CopilotHooks(Dialect):
    """Under these names, and not its own in camel case, it says which event it sends."""

    hooks = {
        **{name: hook for name, hook in COMMON_HOOKS.items() if hook.moment != "subagent"},
        # A command that fails is a success to it.
        "PostToolUse": Hook("after_tool"),
        "PreCompact": Hook("compaction", takes_context=False),
    }
    shell_tools = {"Bash", *CopilotReader.shell_tools}
    editing_tools = {"Edit", "Write", *CopilotReader.editing_tools}
    shows_notices = False
    blocks_on_error = True
    skeleton = {"version": 1}

    def entry(self, command: str, hook: Hook) -> Json:
        return {"type": "command", "command": command, "timeout": hook.timeout}

    def translated(self, sent: Json) -> Json:
        output, failed = command_output(text_of(sent.get("tool_result", {}).get("text_result_for_llm")))
        return {"error": output} if failed else {}

    def answer(self, event: Event, context: str, notice: str) -> Json:
        return {"additionalContext": context} if context else {}

    def denial(self, event: Event, reason: str) -> Json:
        return {"permissionDecision": "deny", "permissionDecisionReason": reason}
