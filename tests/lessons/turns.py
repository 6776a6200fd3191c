"""Turns, written briefly. A call is "command" when it worked, and (command, output) when it failed."""

from agents.turn import ToolCall, Turn

CWD = "/projects/shop"
RED = "FAILED tests/test_cart.py::test_total - AssertionError\n1 failed, 4 passed"
REFUSED = "OperationalError: connection to server failed: Connection refused\n12 failed"
HOOK = "PreToolUse:Bash hook error: [guard.sh]: refused by policy"


def call(spec):
    if isinstance(spec, ToolCall):
        return spec
    command, output = (spec, "") if isinstance(spec, str) else spec
    outcome = "ok" if isinstance(spec, str) else "failed"
    return ToolCall(name="Bash", input=command, command=command, output=output, outcome=outcome)


def turn(*calls, human="Get on with it.", agent="claude"):
    return Turn(agent=agent, session="s", id="m1", cwd=CWD, human=human, calls=[*map(call, calls)])


def denied(command, feedback=""):
    return ToolCall(name="Bash", command=command, outcome="denied", feedback=feedback)


def piped(command, output):
    return ToolCall(name="Bash", command=command, output=output)


def blocked(command, output=HOOK):
    return ToolCall(name="Bash", command=command, outcome="blocked", output=output)


def edit(path="cart.py", **fields):
    return ToolCall(name="Edit", edited=(f"{CWD}/{path}",), **fields)


def missing(command):
    return command, f"bash: {command.split()[0]}: command not found"
