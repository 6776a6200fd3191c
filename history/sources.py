"""Finds the transcripts on this machine that have something new."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import zstandard

from history.database import record
from history.transcript import open_transcript, stamp_of

SUFFIXES = (".jsonl", ".jsonl.zst")
UNREADABLE = (OSError, zstandard.ZstdError)
_FIRST_TIME = re.compile(rb'"timestamp": ?"([^"]+)')

# A file or folder, and the agent that writes there.
Place = tuple[str, str]


class Source(NamedTuple):
    path: str
    agent: str
    # About how many bytes are left to read.
    unread: int
    modified: float


def agent_homes(environment: Mapping[str, str]) -> tuple[Path, Path]:
    """Claude Code's and Codex's."""
    user = Path(environment.get("HOME") or Path.home())
    claude = Path(environment.get("CLAUDE_CONFIG_DIR") or user / ".claude").expanduser()
    codex = Path(environment.get("CODEX_HOME") or user / ".codex").expanduser()
    return claude, codex


def agent_folders(environment: Mapping[str, str]) -> list[Place]:
    claude, codex = agent_homes(environment)
    folders = {
        claude / "projects": "claude",
        codex / "sessions": "codex",
        codex / "archived_sessions": "codex",
    }
    return [(os.path.realpath(folder), agent) for folder, agent in folders.items()]


def changed_sources(places: Iterable[Place]) -> list[Source]:
    found = {}
    with record.reading() as db:
        for place, agent in places:
            for path in _transcripts(os.path.realpath(place), set()):
                with suppress(OSError):
                    status = os.stat(path)
                    row = db.execute("SELECT stamp, offset FROM sources WHERE path = ?", [os.fsencode(path)])
                    stamp, offset = row.fetchone() or ("", 0)
                    if stamp != stamp_of(status):
                        found[path] = Source(path, agent, abs(status.st_size - offset), status.st_mtime)
    return list(found.values())


def _transcripts(path: str, visited: set[str]) -> Iterator[str]:
    """Real paths, with links followed once. Of a file and its compressed twin, only the plain one."""
    if path.endswith(SUFFIXES) and os.path.isfile(path):
        if not (path.endswith(".zst") and os.path.exists(path.removesuffix(".zst"))):
            yield path
    elif path not in visited:
        visited.add(path)
        with suppress(OSError), os.scandir(path) as entries:
            for entry in entries:
                if entry.is_dir() or entry.name.endswith(SUFFIXES):
                    yield from _transcripts(
                        os.path.realpath(entry) if entry.is_symlink() else entry.path, visited
                    )


def originals_first(sources: list[Source]) -> list[Source]:
    """A copied message belongs to the conversation that is read first, so forks and resumes come later."""

    def order(source: Source) -> tuple[bool, bool, bytes, int]:
        head = b""
        with suppress(*UNREADABLE), open_transcript(Path(source.path)) as file:
            head = file.read(16_384)
        time = _FIRST_TIME.search(head)
        is_fork = b'"forkedFrom"' in head or re.search(rb'"forked_from_id": ?"', head) is not None
        is_subagent = os.path.basename(source.path).startswith("agent-")
        return is_subagent, is_fork, time[1] if time else b"", source.unread

    return sorted(sources, key=order) if len(sources) > 1 else sources


def files_with_bad_lines() -> list[tuple[str, int]]:
    with record.reading() as db:
        rows = db.execute("SELECT path, skipped_lines FROM sources WHERE skipped_lines ORDER BY 2 DESC")
        return [(os.fsdecode(path), count) for path, count in rows]
