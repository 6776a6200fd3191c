from agents.hooks import COMMON_HOOKS, Dialect, Hook, Json
from agents.readers.content import text_of
from agents.readers.gemini_parts import PartsReader, command_output


class QwenHooks(Dialect):
    hooks = {**COMMON_HOOKS, "PostToolUseFailure": Hook("after_tool", "run_shell_command")}
    shell_tools, editing_tools = PartsReader.shell_tools, PartsReader.editing_tools

    def entry(self, command: str, hook: Hook) -> Json:
        """Older versions count in milliseconds, and newer ones still do from 1,000 up."""
        handler = {"name": "naseem", "type": "command", "command": command, "timeout": hook.timeout * 1000}
        return {**self.matching(hook), "hooks": [handler]}

    def translated(self, sent: Json) -> Json:
        """Its `prompt` may be a machine's. What it does not vouch for is left to the transcript."""
        return {
            "prompt": sent.get("submitted_prompt") or "",
            "error": command_output(text_of(sent.get("error")))[0],
        }
