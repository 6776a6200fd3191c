from agents.adapters.codex.tools import read_output
from agents.hooks import COMMON_HOOKS, Dialect, Hook, Json


class CodexHooks(Dialect):
    hooks = {**COMMON_HOOKS, "PostToolUse": Hook("after_tool", "Bash")}
    shell_tools = ("Bash", "shell", "exec", "exec_command", "shell_command")
    editing_tools = ("apply_patch",)
    notes_while_planning = True

    def translated(self, sent: Json) -> Json:
        """It reports every command, mostly with nothing to say whether it failed."""
        if sent.get("tool_response") is None or isinstance(sent["tool_response"], dict):
            return {}
        output = read_output(sent["tool_response"])
        code = {None: None, "failed": 1}.get(output.outcome, 0)
        return {"tool_response": {"output": output.text, "exit_code": code}}
