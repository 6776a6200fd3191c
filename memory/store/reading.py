"""Reading documents. Every read looks at the disk, and journals an outside edit when it finds one."""

import os
import shutil
import time
from contextlib import suppress
from itertools import chain
from pathlib import Path

from django.db import DatabaseError, transaction

from core import events
from core.errors import NaseemError, Unavailable
from core.files import read_bytes, write_atomically
from core.state import held
from memory.git import git_setup
from memory.git.checkout import PROJECT_FOLDER, Checkout
from memory.models import By, Change, EntryEdit, FileEdit, Project, Snapshot
from memory.store import git_changes, journal, layers, lineage, places
from memory.store.document import Document
from memory.store.entries import Entry
from memory.store.layers import Layers

# The longest that an editor is waited for, in seconds, between emptying a file and filling it again.
SAVING = 0.15

_seen: dict[str, Document] = held({})
# Projects that git has cleaned, whose other files and witness are still to be put back.
_put_back: dict[int | None, Project] = held({})


def read(key: str, project: Project | None = None) -> Document:
    """What a file serves. Never fails: one that cannot be used reads as empty, and its `problem` says why."""
    if places.is_layered(key):
        return read_layers(key, project)[places.is_private(key)]
    return _read_file(key, project)


def read_layers(key: str, project: Project | None = None) -> Layers:
    """What a project's shared and private files serve."""
    pair = Layers(*(_read_file(each, project) for each in places.layers_of(key)))
    if (project := project or places.project_of(key)) and git_setup.is_sheltering(project):
        with suppress(Unavailable, OSError, DatabaseError):
            _leave_shelter(project)
    # Not where the file is put back, since this reads the project's other files.
    if _put_back and (cleaned := _put_back.pop(places.project_id(key), None)):
        with journal.lock, suppress(Unavailable):
            prepare(cleaned)
    return layers.served(pair)


def _read_file(key: str, project: Project | None) -> Document:
    try:
        return read_strictly(key, project)
    except Unavailable as error:
        return Document(key, None, problem=str(error))
    except DatabaseError:
        # An outside edit cannot be journalled just now, as on a full disk. It is served all the same.
        return Document(key, read_bytes(places.path_of(key, project)))


def read_strictly(key: str, project: Project | None = None) -> Document:
    """The file as it is, with any entries that the private layer strikes out."""
    path = places.path_of(key, project)
    # Comparing the bytes costs microseconds, and unlike a timestamp it cannot miss a quick edit.
    known = _seen.get(key)
    content = read_bytes(path)
    if known and known.content == content:
        return known
    with journal.lock:
        known = _seen.get(key) or _from_snapshot(key) or _from_shelter(key)
        content = _once_saved(path) if known and known.content else read_bytes(path)
        if known and known.content == content:
            _seen[key] = known
            return known
        document = Document(key, content, like=known)
        if known is None:
            save_snapshot(document)
        elif places.is_layered(key) and (project := project or places.project_of(key)):
            document = _take_in_from_project(project, known, document)
        else:
            _take_in_edit(known, document)
        _seen[key] = document
        if document is not known and (known or document.sides):
            events.publish("changes")
    return document


def _once_saved(path: Path) -> bytes | None:
    """Editors save by emptying a file or moving it away first. That moment is not the person deleting it."""
    deadline = time.monotonic() + SAVING
    while not (content := read_bytes(path)) and time.monotonic() < deadline:
        try:
            touched = (path.parent if content is None else path).stat().st_mtime
        except OSError:
            break
        if time.time() - touched > SAVING:
            break
        time.sleep(0.005)
    return content


def read_all() -> list[Document]:
    # The private layer comes with the shared one.
    keys = (each for each in places.all_documents() if not places.is_private(each[0]))
    return [
        document
        for key, project in keys
        for document in (read_layers(key, project) if places.is_layered(key) else [read(key, project)])
    ]


def prepare(project: Project, *writing: str) -> None:
    """Make a project ready for these files of naseem/ to be written."""
    if is_cleaned := git_setup.lacks_witness(project):
        if git_setup.is_stashed(project, ()) and not git_setup.witness_was_stashed(project):
            os.makedirs(git_setup.shelter_of(project), exist_ok=True)
        # With the witness back, a file that git cleaned away would look deleted on purpose.
        for name in git_setup.SHARED_FILES:
            read_layers(places.key_in(project, name), project)
    git_setup.arrange(project, *writing)
    if git_setup.witness_was_stashed(project) or (is_cleaned and not git_setup.is_sheltering(project)):
        git_setup.place_witness(project)


def _leave_shelter(project: Project) -> None:
    """For the files that a stash has brought back, and for all once no stash holds any."""
    with journal.lock:
        is_over = not git_setup.is_stashed(project, os.listdir(git_setup.shelter_of(project)))
        files = (places.layers_of(places.key_in(project, name)) for name in git_setup.SHARED_FILES)
        for key in chain.from_iterable(files):
            document, sheltered = read_strictly(key, project), places.sheltered_path(key, project)
            if sheltered.exists() and is_over and places.path_of(key, project) == sheltered:
                git_setup.arrange(project, sheltered.name, leaving_shelter=True)
                write_atomically(
                    project.folder / PROJECT_FOLDER / sheltered.name, document.content or b"", 0o644
                )
            if places.path_of(key, project) != sheltered:
                sheltered.unlink(missing_ok=True)
        if is_over:
            shutil.rmtree(git_setup.shelter_of(project))
            git_setup.place_witness(project)


def conflicted() -> list[Document]:
    marked = Snapshot.objects.extra(where=["instr(content, %s)"], params=[b"<<<<<<<"])
    return [document for key in marked.values_list("key", flat=True) if (document := read(key)).sides]


def entries_with(entry_id: str) -> list[Entry]:
    """An entry and its copies. Reads every document, so that the journal then knows of all outside edits."""
    holder = next((document for document in read_all() if entry_id in document.by_id), None)
    if holder is None:
        return []
    last = holder.by_id[entry_id]
    return [each for each in holder.entries if each.text == last.text and each.id == entry_id]


def find_entry(entry_id: str) -> Entry:
    if copies := entries_with(entry_id):
        return copies[-1]
    raise NaseemError(f"There is no entry {entry_id}. It may have been edited or removed since.")


def save_snapshot(document: Document) -> None:
    fields = {"content": document.content, "modified": _modified(document.key)}
    if not Snapshot.objects.filter(key=document.key).update(**fields):
        Snapshot.objects.create(key=document.key, **fields)


def mark_seen(document: Document) -> None:
    _seen[document.key] = document


def _from_snapshot(key: str) -> Document | None:
    if snapshot := Snapshot.objects.filter(key=key).first():
        return Document(key, None if snapshot.content is None else bytes(snapshot.content))
    return None


def _from_shelter(key: str) -> Document | None:
    project = places.project_of(key) if places.is_layered(key) else None
    content = read_bytes(places.sheltered_path(key, project)) if project and not project.loose else None
    return None if content is None else Document(key, content)


def _take_in_from_project(project: Project, before: Document, after: Document) -> Document:
    """Returns the file as it is afterwards."""
    key = after.key
    if not (checkout := Checkout.of(project)):
        _take_in_edit(before, after)
        return after
    was_modified = Snapshot.objects.filter(key=key).values_list("modified", flat=True).first() or 0
    changed = git_changes.ChangedFile(project, checkout, before, after, was_modified, _modified(key))
    if changed.was_cleaned():
        if git_setup.is_stashed(project, [changed.name]):
            write_atomically(places.sheltered_path(key, project), before.content or b"", 0o644)
        else:
            _put(project, before)
            _put_back[project.pk] = project
            events.publish("files")
        return before
    if (revived := changed.revived()).content != after.content:
        write_atomically(places.path_of(key, project), revived.content or b"", 0o644)
        after = changed.after = revived
    if places.is_private(key):
        _take_in_edit(before, after)
        return after
    private = read_strictly(places.layers_of(key)[1], project)
    by_git = changed.is_by_git()
    kept = git_changes.tidied(after, changed.keeping(private) if by_git else private)
    # Written first: after a crash the shared file is then met again, with nothing missing.
    if kept.content != private.content:
        _put(project, kept)
    was, now = Layers(before, private), Layers(after, kept)
    if not by_git and (kept is private or layers.marks_served(was) != layers.marks_served(now)):
        _take_in_edit(before, after)
        return after
    with transaction.atomic():
        if edits := changed.news(was, now):
            # Git has the bytes, so Undo goes by entry.
            files = [
                FileEdit(key=each, before_hash="git", after_hash="git", offset=0)
                for each in {e.key for e in edits}
            ]
            _record(By.GIT, journal.describe(edits, [key]), files, edits)
        save_snapshot(after)
    return after


def _put(project: Project, document: Document) -> None:
    """Write what only keeps memory as it was, and so is no change."""
    git_setup.arrange(project, places.name_on_disk(document.key))
    write_atomically(places.path_of(document.key, project), document.content or b"", 0o644)
    save_snapshot(document)
    mark_seen(document)


def _take_in_edit(before: Document, after: Document) -> None:
    if after.content == before.content:
        return
    edits = journal.as_served(journal.entry_edits(before, after))
    deleted = after.content is None
    summary = f"Deleted {places.label(after.key)}" if deleted else journal.describe(edits, [after.key])
    with transaction.atomic():
        _record(By.YOU, summary, [journal.file_edit(after.key, before.content, after.content)], edits)
        save_snapshot(after)


def _record(by: str, summary: str, files: list[FileEdit], edits: list[EntryEdit]) -> None:
    change = Change.objects.create(by=by, summary=summary, outside=True, complete=True)
    for file in files:
        file.change = change
    for edit in edits:
        edit.change = change
    FileEdit.objects.bulk_create(files)
    EntryEdit.objects.bulk_create(edits)
    lineage.carry_marks(edits)


def _modified(key: str) -> int:
    try:
        return places.path_of(key).stat().st_mtime_ns
    except (OSError, Unavailable):
        return 0
