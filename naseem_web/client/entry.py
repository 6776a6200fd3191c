"""The `naseem` command."""

import os
import sys

# A project on PYTHONPATH may have a `memory.py`, or a `signal.py`. Python's own and ours come first.
if _added := os.environ.get("PYTHONPATH"):
    _foreign = set(map(os.path.abspath, _added.split(os.pathsep)))
    sys.path.sort(key=_foreign.__contains__)

from naseem_web.client import calling, wire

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


def run_in_daemon(arguments: list[str]) -> int:
    stdin = sys.stdin.buffer.read() if "-" in arguments else b""
    folder = wire.data_folder()
    calling.ready_port(folder)
    for frame in calling.call(folder, "run", wire.pack(arguments, stdin), as_person=True):
        if frame[:1] == b"x":
            return int(frame[1:])
        wire.write_all(1 if frame[:1] == b"o" else 2, frame[1:])
    raise wire.DaemonError("The daemon stopped before it finished. Run the command again.")
