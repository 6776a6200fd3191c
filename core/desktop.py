"""Handing a file to the person's own editor."""

import shutil
import subprocess
import sys
from pathlib import Path

from core.errors import NaseemError


def open_file(path: Path) -> None:
    if not path.is_file():
        raise NaseemError(f"{path} does not exist yet. It appears with its first entry.")
    # The desktop would run a script rather than show it.
    if path.suffix != ".md":
        raise NaseemError(f"Only Markdown is opened from here. The file is {path}")
    opener = shutil.which("open" if sys.platform == "darwin" else "xdg-open")
    if opener is None:
        raise NaseemError(f"No program here opens files. The file is {path}")
    quiet = subprocess.DEVNULL
    subprocess.Popen([opener, path], stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)
