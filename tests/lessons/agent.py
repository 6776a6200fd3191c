"""The parts of an agent's behaviour that lessons care about."""

import uuid
from datetime import UTC, datetime

from tests.history import lines

REJECTED = "The user doesn't want to proceed with this tool use."
NO_PYTHON = [("python app.py", "python: command not found", True), ("python3 app.py", "ok")]


def about_to_run(conversation, command, tool="Bash", **fields):
    given = {"command": command} if isinstance(command, str) else command
    reply = conversation.hook("PreToolUse", tool_name=tool, tool_input=given, **fields)
    return reply.get("hookSpecificOutput", {})


def deny(conversation, command, reason=""):
    """A whole turn, in which the person refuses a command."""
    call = uuid.uuid4().hex
    said = f" To tell you how to proceed, the user said:\n{reason}" if reason else ""
    if conversation.agent == "claude":
        entries = [
            lines.user("Get on with it."),
            lines.call(call, "Bash", command=command),
            lines.result(call, REJECTED + said, error=True),
        ]
        place = {"sessionId": conversation.session, "cwd": str(conversation.cwd)}
    else:
        conversation.write("Get on with it.")
        entries = [
            lines.item(
                "function_call", name="exec_command", arguments=f'{{"cmd": "{command}"}}', call_id=call
            ),
            lines.item("function_call_output", call_id=call, output="exec command rejected by user"),
        ]
        place = {}
    conversation.prompt("Get on with it.")
    now = {"timestamp": datetime.now(UTC).isoformat()}
    lines.write(conversation.path, *(entry | place | now for entry in entries))
    conversation.hook("Stop")
    conversation.naseem("wait")


def texts(naseem, cwd):
    return [lesson["text"] for lesson in naseem.json("lessons", cwd=cwd)]


def proposed(naseem, kind):
    return [each for each in naseem.json("inbox") if each["kind"] == kind]
