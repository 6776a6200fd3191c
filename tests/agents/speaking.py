"""Each agent's hook events as it sends them, and its replies as it reads them."""

import json
import uuid

from agents.catalog import kinds


class Speaker:
    """The common dialect. A method returns what the model is told."""

    shell = "Bash"
    # By moment, where the agent's documents or its recorded events differ from Claude Code's.
    names = {}
    _common = {
        "start": "SessionStart",
        "prompt": "UserPromptSubmit",
        "before": "PreToolUse",
        "failed": "PostToolUseFailure",
        "stop": "Stop",
    }

    def __init__(self, naseem, agent, cwd, route=None):
        self.naseem, self.agent, self.cwd, self.route = naseem, agent, str(cwd), route or agent
        self.session = str(uuid.uuid4())

    def envelope(self, name):
        return {"hook_event_name": name, "session_id": self.session, "cwd": self.cwd}

    def send(self, moment, **fields):
        name = (self._common | self.names)[moment]
        assert name in kinds()[self.agent].dialect.hooks or self.agent == "vscode", "It is not installed."
        sent = json.dumps(self.envelope(name) | fields)
        return json.loads(self.naseem("hook", "--agent", self.route, stdin=sent) or "{}")

    def context(self, reply):
        return reply.get("hookSpecificOutput", {}).get("additionalContext", "")

    def reason(self, reply):
        decision = reply.get("hookSpecificOutput", {})
        return decision.get("permissionDecision") == "deny" and decision["permissionDecisionReason"]

    def failure(self, output):
        return {"error": f"Exit code 1\n{output}"}

    def start(self):
        return self.context(self.send("start", source="startup"))

    def prompt(self, text):
        return self.context(self.send("prompt", prompt=text))

    def before(self, command):
        return self.send("before", tool_name=self.shell, tool_input={"command": command})

    def fail(self, command, output):
        call = {"tool_name": self.shell, "tool_input": {"command": command}}
        return self.context(self.before(command)) + self.context(
            self.send("failed", **call, **self.failure(output))
        )

    def stop(self):
        assert not self.context(self.send("stop"))
        self.naseem("wait")


class Codex(Speaker):
    names = {"failed": "PostToolUse"}

    def failure(self, output):
        return {"tool_response": output}


class Gemini(Speaker):
    shell = "run_shell_command"
    names = {"prompt": "BeforeAgent", "before": "BeforeTool", "failed": "AfterTool", "stop": "AfterAgent"}

    def context(self, reply):
        takes_none = reply.get("hookSpecificOutput", {}).get("hookEventName") == "BeforeTool"
        return "" if takes_none else super().context(reply)

    def reason(self, reply):
        return reply.get("decision") == "deny" and reply["reason"]

    def failure(self, output):
        content = f"<untrusted_context>\nOutput: {output}\nExit Code: 1\n</untrusted_context>"
        return {"tool_response": {"llmContent": content, "returnDisplay": output}}


class Qwen(Speaker):
    shell = "run_shell_command"

    def prompt(self, text):
        return self.context(self.send("prompt", prompt=text, submitted_prompt=text))

    def failure(self, output):
        return {"error": f"Directory: (root)\nOutput (stdout and stderr combined): {output}\nExit Code: 1"}


class Copilot(Speaker):
    names = {"failed": "PostToolUse"}

    def context(self, reply):
        return reply.get("additionalContext", "")

    def reason(self, reply):
        return super().reason({"hookSpecificOutput": reply})

    def failure(self, output):
        text = f"{output}\n<shellId: 1 completed with exit code 1>"
        return {"tool_result": {"result_type": "success", "text_result_for_llm": text}}


class Cursor(Speaker):
    shell = "Shell"
    names = {
        "start": "sessionStart",
        "prompt": "beforeSubmitPrompt",
        "before": "preToolUse",
        "failed": "postToolUse",
        "stop": "stop",
    }

    def envelope(self, name):
        place = {"conversation_id": self.session, "workspace_roots": [self.cwd], "transcript_path": None}
        return {"hook_event_name": name, "cursor_version": "3.1.0", **place}

    def send(self, moment, **fields):
        reply = super().send(moment, **fields)
        assert moment in ("start", "failed") or "additional_context" not in reply
        return reply

    def context(self, reply):
        return reply.get("additional_context", "")

    def reason(self, reply):
        return reply.get("permission") == "deny" and reply["agent_message"]

    def failure(self, output):
        return {"tool_output": json.dumps({"exitCode": 1, "stdout": output})}


class VsCode(Speaker):
    shell = "run_in_terminal"
    names = {"failed": "PostToolUse"}

    def envelope(self, name):
        return {"hookEventName": name, "sessionId": self.session, "cwd": self.cwd}

    def failure(self, output):
        return {"tool_response": {"output": output}}


class Plugin(Speaker):
    shell = "bash"


class Toy(Speaker):
    names = {"start": "hello", "prompt": "asked", "before": "may", "failed": "did", "stop": "done"}


_SPEAKERS = {"codex": Codex, "gemini": Gemini, "qwen": Qwen, "copilot": Copilot, "cursor": Cursor, "toy": Toy}
_SPEAKERS |= {"vscode": VsCode, "opencode": Plugin, "pi": Plugin}


def speaker(naseem, agent, cwd, route=None):
    return _SPEAKERS.get(agent, Speaker)(naseem, agent, cwd, route)
