"""Listing, reading, searching and editing files, never outside the project's folder.

Text is masked whole before any of it is cut, since half a secret is no longer recognised as one.
"""

import difflib
import os
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from core.errors import NaseemError
from core.files import read_bytes, write_atomically
from core.home import home
from core.text.redaction import PLACEHOLDER, has_placeholder, redact_keeping_lines
from memory.git.git_setup import PRIVATE_FILES, SHARED_FILES
from memory.projects import PROJECT_FOLDER
from skills.library import text_of
from skills.review.plan import LINES_A_CALL, MAX_SOURCE_BYTES, paths_under

MOST_LISTED = 300
MOST_MATCHES = 80
READ_CHARACTERS = 30_000
LINE_CHARACTERS = 2000
MATCH_CHARACTERS = 240
SEARCH_SECONDS = 10.0
MASKED = "holds a [redacted: …] placeholder, which stands for a secret that you cannot see"

_MEMORY_FILES = {f"{PROJECT_FOLDER}/{name}" for name in (*SHARED_FILES, *PRIVATE_FILES)}


@dataclass(frozen=True)
class Edit:
    path: Path
    # From the project's root, with links followed.
    name: str
    before: str
    after: str

    @property
    def diff(self) -> str:
        old, new = _masked_lines(self.before), _masked_lines(self.after)
        lines = list(difflib.unified_diff(old, new, lineterm=""))[2:]
        return "\n".join(lines) or "Only a masked secret or a line ending changes."

    def write(self) -> None:
        write_atomically(self.path, self.after.encode(), mode=0o644)


def inside(root: Path, path: str) -> Path:
    if "\0" in path:
        raise NaseemError("That is not a path.")
    real = Path(os.path.realpath(root / path))
    if not real.is_relative_to(root):
        raise NaseemError(f"{path} is outside the project.")
    if real.is_relative_to(home()):
        raise NaseemError(f"{path} is in Naseem's data folder.")
    return real


def list_files(root: Path, path: str = ".") -> str:
    names = _files_at(root, path)
    if len(names) > MOST_LISTED:
        depth = len(inside(root, path).relative_to(root).parts) + 1
        tops = Counter("/".join(name.split("/")[:depth]) + "/" * (name.count("/") >= depth) for name in names)
        names = [f"{top} ({count} files)" if top.endswith("/") else top for top, count in tops.items()]
    more = [f"and {len(names) - MOST_LISTED} more"] * (len(names) > MOST_LISTED)
    return "\n".join(names[:MOST_LISTED] + more) or "No files."


def read_file(root: Path, path: str, line: int = 1) -> str:
    lines = _masked_lines(_text(inside(root, path), path))
    shown: list[str] = []
    room, first = READ_CHARACTERS, max(line, 1)
    for number, text in enumerate(lines[first - 1 :], first):
        if len(shown) == LINES_A_CALL or room < 0:
            return "\n".join([*shown, f"({len(lines)} lines in all. Go on with line={number}.)"])
        shown.append(f"{number}\t{text[:LINE_CHARACTERS]}" + "…" * (len(text) > LINE_CHARACTERS))
        room -= len(shown[-1])
    return "\n".join(shown) or f"{path} has {len(lines)} lines."


def search_files(root: Path, text: str, path: str = ".", glob: str = "*") -> str:
    """Plain text only: a runaway regular expression would hold up the whole daemon."""
    if not (wanted := text.lower()):
        raise NaseemError("Give the text to look for.")
    deadline, matches = time.monotonic() + SEARCH_SECONDS, list[str]()
    for name in _files_at(root, path):
        if len(matches) > MOST_MATCHES or time.monotonic() > deadline:
            break
        if fnmatch(name, glob) or fnmatch(os.path.basename(name), glob.removeprefix("**/")):
            matches += _matches(root, name, wanted)
    if len(matches) > MOST_MATCHES or time.monotonic() > deadline:
        matches[MOST_MATCHES:] = ["The search stopped early. Narrow it with path or glob."]
    return "\n".join(matches) or "Nothing found."


def plan_edit(root: Path, path: str, new: str, old: str = "") -> Edit:
    """Checks an edit and works out the new text. It writes nothing."""
    real = inside(root, path)
    name = real.relative_to(root).as_posix()
    if name.lower() in _MEMORY_FILES:
        raise NaseemError(f"{name} is Naseem's memory. Change it with the note and forget tools.")
    before = _text(real, path) if old or os.path.exists(real) else ""
    if before.count("\r\n") * 2 > before.count("\n"):
        old, new = (each.replace("\r\n", "\n").replace("\n", "\r\n") for each in (old, new))
    if not old and before.strip():
        raise NaseemError(f"{name} exists. Give the text to replace as `old`.")
    if old and (count := before.count(old)) != 1:
        if has_placeholder(old) and not count:
            raise NaseemError(f"Refused: `old` {MASKED}. Edit around it.")
        raise NaseemError(f"`old` must be in {name} exactly once, and is there {count} times.")
    after = before.replace(old, new) if old else new
    if len(PLACEHOLDER.findall(after)) > len(PLACEHOLDER.findall(before)):
        raise NaseemError(f"Refused: the new text {MASKED}. Edit around it.")
    return Edit(real, name, before, after)


def _files_at(root: Path, path: str) -> list[str]:
    start = inside(root, path)
    if os.path.isfile(start):
        return [start.relative_to(root).as_posix()]
    if not os.path.isdir(start):
        raise NaseemError(f"There is no {path} in the project.")
    found = (start / name for name in paths_under(start) if name)
    data = home()
    return sorted(str(each.relative_to(root)) for each in found if not each.is_relative_to(data))


def _matches(root: Path, name: str, wanted: str) -> list[str]:
    found = []
    with suppress(NaseemError, OSError):
        real = inside(root, name)
        if real.stat().st_size <= MAX_SOURCE_BYTES and wanted in (text := _text(real, name)).lower():
            for number, line in enumerate(_masked_lines(text), 1):
                if (at := line.lower().find(wanted)) >= 0:
                    start = max(at - MATCH_CHARACTERS // 2, 0)
                    found.append(f"{name}:{number}: {line[start : start + MATCH_CHARACTERS].strip()}")
    return found


def _text(real: Path, path: str) -> str:
    if not os.path.isfile(real):
        raise NaseemError(f"{path} is a folder." if os.path.isdir(real) else f"There is no file {path}.")
    if (text := text_of(read_bytes(real) or b"")) is None:
        raise NaseemError(f"{path} is not UTF-8 text.")
    return text


def _masked_lines(text: str) -> list[str]:
    masked = redact_keeping_lines(text.removeprefix("\ufeff").replace("\r\n", "\n"))
    return masked.removesuffix("\n").split("\n") if masked else []
