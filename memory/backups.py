"""Copies of all the Markdown, project files included, taken before proposals are applied."""

import shutil
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from memory.errors import NaseemError, Unavailable
from memory.files import read_bytes
from memory.home import home
from memory.models import By, Change
from memory.store import changes, places, reading
from memory.store.operations import Write

KEPT = 50
_NAME = "%Y-%m-%d_%H-%M-%S_%f"


@dataclass(frozen=True)
class Backup:
    name: str
    at: datetime
    keys: list[str]


def take_backup(also: set[str] | None = None) -> Path:
    """`also` names other files that are about to be overwritten, such as a skill's."""
    contents = {document.key: document.content for document in reading.read_all()}
    contents |= {key: read_bytes(places.path_of(key)) for key in also or () if not places.is_document(key)}
    folder = _root() / datetime.now().strftime(_NAME)
    # Written under another name first, so that a crash leaves no half backup to restore.
    unfinished = _root() / ".unfinished"
    try:
        shutil.rmtree(unfinished, ignore_errors=True)
        unfinished.mkdir(parents=True)
        for key, content in contents.items():
            if content is not None:
                (unfinished / key).parent.mkdir(parents=True, exist_ok=True)
                (unfinished / key).write_bytes(content)
        unfinished.rename(folder)
    except OSError as error:
        raise Unavailable(f"No backup could be made in {_root()}: {error.strerror}.") from error
    for old in _folders()[KEPT:]:
        shutil.rmtree(old)
    return folder


def list_backups() -> list[Backup]:
    return [
        Backup(
            folder.name,
            datetime.strptime(folder.name, _NAME).astimezone(),
            sorted(path.relative_to(folder).as_posix() for path in folder.rglob("[!.]*") if path.is_file()),
        )
        for folder in _folders()
    ]


def restore_backup(name: str) -> Change | None:
    """One change, so it can be undone. Files made since the backup stay."""
    backup = next((backup for backup in list_backups() if backup.name == name), None)
    if backup is None:
        raise NaseemError(f"There is no backup {name}.")
    reachable = [key for key in backup.keys if not (owner := places.project_of(key)) or owner.available]
    writes = [Write(key, read_bytes(_root() / name / key), verbatim=True) for key in reachable]
    return changes.apply(writes, by=By.YOU, summary=f"Restored the backup of {backup.at:%d %b %Y, %H:%M}")


def _root() -> Path:
    return home() / "memory-backups"


def _folders() -> list[Path]:
    return sorted(_root().glob("????-??-??_??-??-??_??????"), reverse=True)
