"""The hook passes an event through. Whatever is wrong it ends in time and says nothing."""

import _signal  # type: ignore[import-not-found]
import os
import time

from naseem_web.client import calling, wire

# These leave room for Python to start and stop within one second, or three when a conversation starts.
BUDGET = 0.65
MORE_AT_START = 1.85


def run_hook(arguments: list[str]) -> None:
    words = [part for argument in arguments for part in argument.split("=", argument.startswith("--"))]
    options = dict(zip(words[::2], words[1::2], strict=False))
    if "--home" in options:
        os.environ["NASEEM_HOME"] = options["--home"]
    folder, request = wire.data_folder(), b""
    _signal.signal(_signal.SIGALRM, _out_of_time)
    try:
        budget = _budget()
        _signal.setitimer(_signal.ITIMER_REAL, budget)
        with open(0, "rb", closefd=False) as stdin:
            event = stdin.read()
        request = wire.pack([options.get("--agent", "")], event)
        port = wire.current_port(folder)
        if b'essionStart"' in event:
            _signal.setitimer(_signal.ITIMER_REAL, budget + MORE_AT_START)
            reply = b"".join(calling.call(folder, "hook", request))
        elif port:
            reply = b"".join(wire.exchange(folder, port, "hook", request))
        else:
            raise wire.DaemonError
        _signal.setitimer(_signal.ITIMER_REAL, 0)
        wire.write_all(1, reply)
    except Exception:
        _signal.setitimer(_signal.ITIMER_REAL, 0)
        _leave_for_later(folder, request)


def _budget() -> float:
    asked = os.environ.get("NASEEM_HOOK_SECONDS", "")
    return int(asked) if asked in ("1", "2", "3", "4") else BUDGET


def _out_of_time(*_: object) -> None:
    raise wire.DaemonError


def _leave_for_later(folder: str, request: bytes) -> None:
    from naseem_web.client import lifecycle

    try:
        if request and b'"tool_name"' not in request:
            spool = lifecycle.make_folders(folder) + "/spool"
            name = f"{time.time_ns()}-{os.getpid()}"
            with open(f"{spool}/.{name}", "wb") as file:
                file.write(request)
            os.rename(f"{spool}/.{name}", f"{spool}/{name}")
        lifecycle.start_in_background(folder)
    except (OSError, wire.DaemonError):
        pass
