"""Reading documents. Every read looks at the disk, and journals an outside edit when it finds one."""

from pathlib import Path

from django.db import transaction

from core import events
from core.errors import NaseemError, Unavailable
from core.files import read_bytes
from memory.models import By, Change, EntryEdit, Project, Snapshot
from memory.store import journal, places
from memory.store.document import Document
from memory.store.entries import Entry

_seen: dict[str, Document] = {}


def read(key: str, project: Project | None = None) -> Document:
    """Never fails: a file that cannot be used reads as empty, and its `problem` says why."""
    try:
        return read_strictly(key, project)
    except Unavailable as error:
        return Document(key, None, problem=str(error))


def read_strictly(key: str, project: Project | None = None) -> Document:
    path = places.path_of(key, project)
    # Comparing the bytes costs microseconds, and unlike a timestamp it cannot miss a quick edit.
    known = _seen.get(key)
    if known and known.content == read_bytes(path):
        return known
    with journal.lock:
        content = read_bytes(path)
        known = _seen.get(key) or _from_snapshot(key)
        if known and known.content == content:
            _seen[key] = known
            return known
        document = Document(key, content, like=known)
        with transaction.atomic():
            if known:
                _record_outside_edit(known, document, path)
            save_snapshot(document)
        if known:
            events.publish("changes")
        _seen[key] = document
    return document


def read_all() -> list[Document]:
    return [read(key, project) for key, project in places.all_documents()]


def find_entry(entry_id: str) -> Entry:
    for key, project in places.all_documents():
        if entry := read(key, project).by_id.get(entry_id):
            return entry
    raise NaseemError(f"There is no entry {entry_id}. It may have been edited or removed since.")


def save_snapshot(document: Document) -> None:
    if not Snapshot.objects.filter(key=document.key).update(content=document.content):
        Snapshot.objects.create(key=document.key, content=document.content)


def mark_seen(document: Document) -> None:
    _seen[document.key] = document


def _from_snapshot(key: str) -> Document | None:
    if snapshot := Snapshot.objects.filter(key=key).first():
        return Document(key, None if snapshot.content is None else bytes(snapshot.content))
    return None


def _record_outside_edit(before: Document, after: Document, path: Path) -> None:
    edits = journal.entry_edits(before, after)
    deleted = after.content is None
    change = Change.objects.create(
        by=By.GIT if _written_by_git(after.key, path) else By.YOU,
        summary=f"Deleted {places.label(after.key)}" if deleted else journal.describe(edits, [after.key]),
        outside=True,
        complete=True,
    )
    file_edit = journal.file_edit(after.key, before.content, after.content)
    file_edit.change = change
    file_edit.save()
    for edit in edits:
        edit.change = change
    EntryEdit.objects.bulk_create(edits)
    journal.carry_pins(edits)


def _written_by_git(key: str, path: Path) -> bool:
    """A checkout, pull or reset writes its reflog line just after the files."""
    reflog = path.parent.parent / ".git" / "logs" / "HEAD"
    if not key.startswith("@") or not reflog.is_file() or not path.exists():
        return False
    just_after = 0 <= reflog.stat().st_mtime - path.stat().st_mtime < 2
    return just_after and b"\tcommit" not in reflog.read_bytes().rstrip().rpartition(b"\n")[2]
