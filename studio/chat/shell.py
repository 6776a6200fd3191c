"""Running one command, with bounded time and output, and nothing left running after it."""

import os
import select
import shutil
import subprocess
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import IO

from core.llm.setup import VARIABLES
from core.text.redaction import redact

KEPT_CHARACTERS = 6000
# Far more is held than is kept, so that a secret at a cut is masked whole.
HELD_BYTES = 64_000
LOOK_EVERY_SECONDS = 0.1

# When the daemon's end of standard input closes, even by a crash, the watcher kills the whole process group.
_WATCHED = 'exec 3<&0 </dev/null; { read _ <&3; kill -KILL 0; } >/dev/null 2>&1 & "$0" -c "$1" 3<&-'
_UNATTENDED = {
    "GIT_TERMINAL_PROMPT": "0",
    "PAGER": "cat",
    "GIT_PAGER": "cat",
    "NO_COLOR": "1",
    "TERM": "dumb",
}


class _Output:
    def __init__(self) -> None:
        self.held = bytearray()

    def read_from(self, pipe: IO[bytes], wait: float) -> bool:
        """False when nothing came."""
        chunk = os.read(pipe.fileno(), HELD_BYTES) if select.select([pipe], [], [], wait)[0] else None
        if chunk == b"":
            # The command has closed its output, and a closed pipe is always ready.
            time.sleep(wait / 10)
        self.held += chunk or b""
        del self.held[HELD_BYTES:-HELD_BYTES]
        return bool(chunk)

    def __str__(self) -> str:
        text = redact(self.held.decode(errors="replace")).rstrip()
        if len(text) <= 2 * KEPT_CHARACTERS:
            return text
        return f"{text[:KEPT_CHARACTERS]}\n[… the middle is left out …]\n{text[-KEPT_CHARACTERS:]}"


def run_command(
    command: str, folder: Path, extra: Mapping[str, str], seconds: float, watch: Callable[[str], None]
) -> tuple[int | None, str]:
    """The exit status, or None when time ran out, and the masked output.

    `watch` gets the output so far, several times a second, and ends the command by raising.
    """
    environment = {name: value for name, value in os.environ.items() if name not in VARIABLES}
    output, started = _Output(), time.monotonic()
    watched_at = started
    with subprocess.Popen(
        ["/bin/sh", "-c", _WATCHED, shutil.which("bash") or "/bin/sh", command],
        cwd=folder,
        env={**environment, **_UNATTENDED, **extra},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    ) as process:
        assert process.stdout
        while (status := process.poll()) is None and time.monotonic() < started + seconds:
            output.read_from(process.stdout, LOOK_EVERY_SECONDS)
            if time.monotonic() > watched_at + LOOK_EVERY_SECONDS:
                watch(str(output))
                watched_at = time.monotonic()
        # What is still in the pipe. A child in the background may go on writing, hence the bound.
        for _ in range(20):
            if not output.read_from(process.stdout, 0):
                break
    return status, str(output)
