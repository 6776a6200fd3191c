"""Copies of all the Markdown, project files included, taken before proposals are applied."""

import shutil
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import msgspec

from core.errors import NaseemError, Unavailable
from core.files import read_bytes
from core.home import home
from memory.git.identity import has_lineage
from memory.models import By, Change, Project
from memory.projects import all_projects, project_for
from memory.store import changes, journal, places, reading
from memory.store.operations import Write

KEPT = 50
RESTORED = "Restored the backup of"
MANIFEST = "backup.json"
_NAME = "%Y-%m-%d_%H-%M-%S_%f"


class ProjectIdentity(msgspec.Struct):
    """What a project is known by. Its number means another project in a new database."""

    path: str
    creation_stamp: str = msgspec.field(default="", name="birthmark")
    origin: str = ""
    first_commit: str = ""


class Manifest(msgspec.Struct):
    reason: str = ""
    # For each copy, the file that it was made from.
    files: dict[str, str] = {}
    # Files that were about to be created, which a restore takes away again.
    absent: list[str] = []
    # By the number in their files' keys.
    projects: dict[int, ProjectIdentity] = {}


@dataclass(frozen=True)
class Backup:
    name: str
    at: datetime
    reason: str
    files: dict[str, str]
    absent: list[str]
    projects: dict[int, ProjectIdentity]

    @property
    def when(self) -> str:
        return f"{self.at:%-d %b %Y, %H:%M:%S}"

    @property
    def paths(self) -> str:
        return "\n".join(self.files.values())


@dataclass(frozen=True)
class Restored:
    change: Change | None
    left_out: list[str]

    def __str__(self) -> str:
        outcome = f"{self.change.summary}." if self.change else "The files are already as in that backup."
        return " ".join([outcome, *(f"Left out: {reason}" for reason in self.left_out)])


def take_backup(about_to_change: set[str], reason: str) -> Path:
    """Copies every document, and any other file in `about_to_change`, such as a skill's."""
    manifest, contents = Manifest(reason), {}
    for key, project in {**dict.fromkeys(about_to_change), **dict(places.all_documents())}.items():
        try:
            path = places.path_of(key, project)
            content = read_bytes(path)
        except NaseemError:
            # What cannot be read cannot be changed either.
            continue
        if project:
            manifest.projects[project.pk] = ProjectIdentity(
                project.path, project.creation_stamp, project.origin, project.first_commit
            )
        if content is not None:
            contents[key], manifest.files[key] = content, str(path)
        elif about_to_change.intersection(places.layers_of(key)):
            manifest.absent.append(key)
    contents[MANIFEST] = msgspec.json.format(msgspec.json.encode(manifest))
    folder = backups_folder() / datetime.now().strftime(_NAME)
    # Written under another name first, so that a crash leaves no half backup to restore.
    unfinished = backups_folder() / ".unfinished"
    try:
        shutil.rmtree(unfinished, ignore_errors=True)
        for key, content in contents.items():
            (unfinished / key).parent.mkdir(parents=True, exist_ok=True)
            (unfinished / key).write_bytes(content)
        unfinished.rename(folder)
    except OSError as error:
        raise Unavailable(f"No backup could be made in {backups_folder()}: {error.strerror}.") from error
    for old in _folders()[KEPT:]:
        shutil.rmtree(old, ignore_errors=True)
    return folder


def list_backups() -> list[Backup]:
    """Newest first. A folder without a readable manifest is not one of ours."""
    found = []
    for folder in _folders():
        try:
            manifest = msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Manifest)
            at = datetime.strptime(folder.name, _NAME).astimezone()
        except (OSError, ValueError, msgspec.DecodeError):
            continue
        found.append(
            Backup(folder.name, at, manifest.reason, manifest.files, manifest.absent, manifest.projects)
        )
    return found


def restore_backup(name: str) -> Restored:
    """One change, so it can be undone. Other files that were made since the backup stay."""
    with journal.lock:
        backup = _named(name)
        writes, left_out = _writes_of(backup)
        return Restored(changes.apply(writes, by=By.YOU, summary=f"{RESTORED} {backup.when}"), left_out)


def effect_of_restoring(name: str) -> str:
    """What a restore would change, in words. Empty when the files are already as in the backup."""
    with journal.lock:
        drafts = changes.plan(_writes_of(_named(name))[0])
    edits = [edit for d in drafts if d.old and d.new for edit in journal.entry_edits(d.old, d.new)]
    counts = {
        "Entries that go": sum(bool(edit.before) for edit in edits),
        "Entries that come back": sum(bool(edit.after) for edit in edits),
        "Files that are deleted": sum(draft.after is None for draft in drafts),
    }
    names = ", ".join(places.label(draft.key) for draft in drafts[:4]) + " and more" * (len(drafts) > 4)
    return names and " ".join(
        [f"This changes {names}.", *(f"{what}: {n}." for what, n in counts.items() if n)]
    )


def _named(name: str) -> Backup:
    if backup := next((backup for backup in list_backups() if backup.name == name), None):
        return backup
    raise NaseemError(f"There is no backup {name}. `naseem backups` lists them.")


def _writes_of(backup: Backup) -> tuple[list[Write], list[str]]:
    """The writes that restore the backup, and the reason for each file that is left out."""
    writes, left_out = [], []
    # The private layer first, since writing the shared one may add to it.
    for key in sorted((*backup.files, *backup.absent), key=lambda key: not places.is_private(key)):
        try:
            writes.append(_writing_back(backup, key))
        except Unavailable as error:
            left_out.append(str(error))
    return writes, list(dict.fromkeys(left_out))


def key_now(backup: Backup, key: str) -> str:
    """What a key in the backup is called today: its project may have another number since."""
    number = places.project_id(key)
    return key.replace(f"@{number}", f"@{_project_now(backup, number).pk}", 1) if number else key


def _writing_back(backup: Backup, key: str) -> Write:
    target = key_now(backup, key)
    places.path_of(target)
    for layer in filter(places.is_document, places.layers_of(target)):
        reading.read_strictly(layer)
    content = read_bytes(backups_folder() / backup.name / key)
    if content is None and key in backup.files:
        raise Unavailable(f"The copy of {places.label(target)} is missing from the backup.")
    return Write(target, content, verbatim=True)


def _project_now(backup: Backup, number: int) -> Project:
    # A backup of release 0.1.0 says only where each file was.
    paths = (
        Path(path).parent.parent for key, path in backup.files.items() if places.project_id(key) == number
    )
    owner = backup.projects.get(number) or ProjectIdentity(str(next(paths, "")))
    here = project_for(owner.path)
    for project in all_projects():
        if owner.creation_stamp and project.creation_stamp == owner.creation_stamp:
            return project
    if here and owner.path in (here.path, *here.other_paths):
        is_same = not owner.creation_stamp or has_lineage(here.folder, owner.origin, owner.first_commit)
        if is_same:
            return here
    raise Unavailable(f"The project that was at {owner.path or 'an unknown place'} cannot be found.")


def backups_folder() -> Path:
    return home() / "memory-backups"


def _folders() -> list[Path]:
    return sorted(backups_folder().glob("????-??-??_??-??-??_??????"), reverse=True)
