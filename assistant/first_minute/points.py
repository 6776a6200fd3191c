"""What the daemon and the scan of old conversations say to each other."""

import subprocess
import sys

import msgspec

from core.errors import NaseemError, cause_in


class Occasion(msgspec.Struct, frozen=True):
    quote: str
    agent: str
    session: str
    message: str
    cwd: str
    at: float


class Point(msgspec.Struct):
    """A statement or a lesson, with each time it came up."""

    text: str
    # A statement's scope; for a lesson, where it came from, such as "denial".
    kind: str
    sure: bool
    occasions: list[Occasion]
    # For a lesson: what its repeats share, and where it applies.
    key: str = ""
    tool: str = ""
    everywhere: bool = False


def scan_apart(sessions: set[str]) -> list[Point]:
    command = [sys.executable, "-PE", "-m", "assistant.first_minute.scan"]
    done = subprocess.run(command, input=msgspec.json.encode(sessions), capture_output=True, check=False)
    if done.returncode:
        cause = cause_in(done.stderr)
        raise NaseemError(f"Earlier conversations could not be looked through ({cause}).")
    return msgspec.json.decode(done.stdout, type=list[Point])
