"""The `naseem` command."""

import os
import sys

# A project on PYTHONPATH may have a `memory.py`, or a `signal.py`. Python's own and ours come first.
if _added := os.environ.get("PYTHONPATH"):
    _foreign = set(map(os.path.abspath, _added.split(os.pathsep)))
    sys.path.sort(key=_foreign.__contains__)

from naseem_web.client import wire

# Everything else is parsed and run by the daemon.
LOCAL_COMMANDS = ("serve", "start", "stop", "open", "mcp", "service", "demo")


def main() -> int:
    arguments = sys.argv[1:]
    options = arguments[: arguments.index("--")] if "--" in arguments else arguments
    wants_help = "--help" in options or "_NASEEM_COMPLETE" in os.environ
    if arguments[:1] == ["hook"] and not wants_help:
        from naseem_web.client.hook import run_hook

        run_hook(arguments[1:])
        # Nothing is buffered, and tidying the interpreter away is a sixth of the whole process's time.
        os._exit(0)
    try:
        if wants_help or not arguments or arguments[0] in LOCAL_COMMANDS or arguments[0].startswith("-"):
            from naseem_web.client.local import run_locally

            return run_locally(arguments)
        os._exit(run_in_daemon(arguments))
    except wire.DaemonError as error:
        print(f"naseem: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return 141


def in_agent_shell() -> bool:
    if any(os.environ.get(name) for name in wire.AGENT_SHELL_MARKS):
        return True
    # Claude Code's editor extensions set this in the person's own terminals too. Its tools have no terminal.
    return bool(os.environ.get("CLAUDECODE")) and not any(map(os.isatty, (0, 1, 2)))


def run_in_daemon(arguments: list[str]) -> int:
    stdin = sys.stdin.buffer.read() if "-" in arguments else b""
    request = wire.pack(arguments, stdin)
    for frame in wire.call(wire.data_folder(), "run", request, as_person=not in_agent_shell()):
        if frame[:1] == b"x":
            return int(frame[1:])
        wire.write_all(1 if frame[:1] == b"o" else 2, frame[1:])
    raise wire.DaemonError("The daemon stopped before it finished. Run the command again.")
