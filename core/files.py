"""Reading and replacing files so that a crash never leaves half of one."""

import os
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from core.errors import Unavailable

MAX_FILE_BYTES = 20 * 2**20
STAGED_PREFIX = ".naseem-staged-"


def read_bytes(path: Path) -> bytes | None:
    """The file's content, or None when there is no such file."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise Unavailable(f"{path} is larger than the limit of {MAX_FILE_BYTES // 2**20} MB.")
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise Unavailable(f"{path} cannot be read: {error.strerror}.") from error


def write_atomically(path: Path, content: bytes, mode: int = 0o600) -> None:
    with staged(path, content, mode) as ready:
        put_in_place(ready, path)


@contextmanager
def staged(path: Path, content: bytes, mode: int = 0o600) -> Iterator[Path]:
    """A flushed sibling of `path` holding `content`. `mode` is for a new file; an old one keeps its own."""
    target = path.resolve()
    sibling = None
    try:
        if target.exists():
            mode = stat.S_IMODE(target.stat().st_mode)
        # A rename would go through a read-only file, and root through a read-only folder.
        if not mode & next(filter(Path.exists, target.parents)).stat().st_mode & 0o200:
            raise Unavailable(f"{path} cannot be written: it or its folder is read-only.")
        target.parent.mkdir(parents=True, exist_ok=True)
        descriptor, name = tempfile.mkstemp(dir=target.parent, prefix=STAGED_PREFIX)
        sibling = Path(name)
        with open(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fchmod(descriptor, mode)
            os.fsync(descriptor)
        yield sibling
    except OSError as error:
        raise Unavailable(f"{path} cannot be written: {error.strerror}.") from error
    finally:
        if sibling:
            sibling.unlink(missing_ok=True)


def put_in_place(sibling: Path, path: Path) -> None:
    sibling.replace(path.resolve())
    folder = os.open(sibling.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
