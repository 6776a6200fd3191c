"""Undo is another change. It works by entry, so later edits to other entries survive."""

import logging
from collections.abc import Iterator

from django.db.models import Q

from core import events
from core.errors import NaseemError, NeedsConfirmation, Unavailable
from core.files import read_bytes
from core.text.excerpts import excerpt
from memory.models import By, Change, EntryEdit, FileEdit
from memory.store import changes, journal, layers, places, reading
from memory.store.document import Document
from memory.store.entries import Entry
from memory.store.operations import (
    EntryOperation,
    Operation,
    Replace,
    Restore,
    Write,
    perform,
    removing,
    replacing,
)
from memory.store.routing import Reach

log = logging.getLogger(__name__)

LOOK_FOR_FOLDER_EVERY = 10.0


def undo(change_id: int, *, force: bool = False, by: str = By.YOU, whole_batch: bool = False) -> str:
    """Returns what happened, in words. Raises NeedsConfirmation when a later edit would be lost.

    `whole_batch` also takes back what was applied together with the change.
    """
    with journal.lock:
        change = Change.objects.filter(pk=change_id, complete=True).first()
        if change is None:
            raise NaseemError(f"There is no change {change_id}.")
        standing = Change.objects.filter(complete=True, undone=False).order_by("-pk")
        same = Q(batch=change.batch) if whole_batch and change.batch else Q(pk=change.pk)
        taken_back = list(standing.filter(same))
        if not taken_back:
            raise NaseemError(f"Change {change_id} is already undone.")
        change, ids = taken_back[0], [each.pk for each in taken_back]
        try:
            operations = _reversals(ids, force)
        except places.FolderMissing as error:
            Change.objects.filter(pk__in=ids).update(undo_waiting=True)
            events.publish("undo waiting")
            return f"{error} Undo waits, and completes when it is back."
        # It could bring back a skill that the person had switched off or deleted.
        if by == By.ASSISTANT and any(operation.key.startswith("skills/") for operation in operations):
            raise NaseemError("Undoing a change to skills is for the person. Run it in your own terminal.")

        def mark(reversal: Change | None) -> None:
            Change.objects.filter(undone_by__in=ids).update(undone=False, undone_by=None)
            Change.objects.filter(pk__in=ids).update(undone=True, undone_by=reversal, undo_waiting=False)
            if reversal:
                Change.objects.filter(pk=reversal.pk).update(undoes=change)

        what = change.summary if len(ids) == 1 else f"{len(ids)} changes that were applied together"
        summary = what.removeprefix("Undid: ") if change.undoes_id else f"Undid: {what}"
        if changes.apply(operations, by=by, summary=summary, then=mark, reach=Reach.EDITED) is None:
            mark(None)
            events.publish("changes")
        return summary


def complete_waiting_undos(hurry: bool) -> float | None:
    waiting = Change.objects.filter(undo_waiting=True).order_by("-pk")
    for change in waiting.all():
        projects = (places.project_of(key) for key in change.file_edits.values_list("key", flat=True))
        if any(project and not project.available for project in projects):
            continue
        try:
            undo(change.pk)
        except Unavailable:
            continue
        except NaseemError as error:
            # The person has to decide, so the row gets its Undo button back.
            log.warning("A waiting undo was not completed: %s", error)
            Change.objects.filter(pk=change.pk).update(undo_waiting=False)
            events.publish("changes")
    return LOOK_FOR_FOLDER_EVERY if waiting.exists() else None


def _reversals(change_ids: list[int], force: bool) -> list[Operation]:
    by_file: dict[str, list[FileEdit]] = {}
    for edit in FileEdit.objects.filter(change__in=change_ids).order_by("-pk"):
        by_file.setdefault(edit.key, []).append(edit)
    # The private layer first, since writing the shared one may add to it.
    by_file = dict(sorted(by_file.items(), key=lambda each: not places.is_private(each[0])))
    if any(map(places.is_layered, by_file)) and not _is_as_left(by_file):
        return list(_layered_reversals(change_ids, by_file, force))
    return [operation for key, edits in by_file.items() for operation in _file_reversal(key, edits, force)]


def _is_as_left(by_file: dict[str, list[FileEdit]]) -> bool:
    """Whether the project files among these can go back byte for byte."""
    return all(
        _bytes_without(edits, reading.read_strictly(key).content)[0]
        for key, edits in by_file.items()
        if places.is_layered(key)
    )


def _layered_reversals(
    change_ids: list[int], by_file: dict[str, list[FileEdit]], force: bool
) -> Iterator[Operation]:
    """By entry, wherever it is now: git or the person may have moved it to the other layer."""
    for key, file_edits in by_file.items():
        if not places.is_layered(key):
            yield from _file_reversal(key, file_edits, force)
    keys = list(filter(places.is_layered, by_file))
    served: dict[str, Document] = {}
    for key in keys:
        reading.read_strictly(key)
        shared, private = reading.read_layers(key)
        if shared.content is None and private.content is None and not force:
            raise NeedsConfirmation(f"The file {places.label(key)} was deleted after this change.")
        served[key] = shared.showing(shared.entries + private.entries)
    edits = list(EntryEdit.objects.filter(change__in=change_ids, key__in=keys).order_by("-change", "pk"))
    if not edits:
        raise NaseemError(
            f"{places.label(keys[0])} has changed since, and this change touched no entry to take back."
        )
    moved = {(e.change_id, e.before_id) for e in edits if not e.after} & {
        (e.change_id, e.after_id) for e in edits if not e.before
    }
    for edit in edits:
        document = served[edit.key]
        if (edit.change_id, edit.after_id or edit.before_id) in moved:
            if (entry := document.by_id.get(edit.after_id)) and entry.key == edit.key:
                yield from layers.moving_between(entry)
            continue
        for operation in _entry_reversal(edit, document, force):
            yield operation
            served |= {
                key: _after(operation, served[key]) for key in places.layers_of(edit.key) if key in served
            }


def _after(operation: EntryOperation, view: Document) -> Document:
    """What is served once a reversal is done, for the older changes of a batch to go by."""
    old = operation.old if isinstance(operation, Replace) else operation.text
    found = view.find(old, operation.section)
    entries = [entry for entry in view.entries if entry is not found]
    if isinstance(operation, Replace | Restore):
        text = operation.new if isinstance(operation, Replace) else operation.text
        entries.append(Entry(operation.key, text, 0, 0, "item", operation.section or "", ""))
    return view.showing(entries)


def _file_reversal(key: str, edits: list[FileEdit], force: bool) -> Iterator[Operation]:
    """`edits` come newest first."""
    document = reading.read_strictly(key) if places.is_document(key) else None
    content = document.content if document else read_bytes(places.path_of(key))
    current, name, oldest = journal.digest(content), places.label(key), edits[-1]
    if current == oldest.before_hash and content is not None:
        return
    exact, before = _bytes_without(edits, content)
    if not exact:
        if content is None and not force:
            raise NeedsConfirmation(f"The file {name} was deleted after this change.")
        if document:
            yield from _entry_reversals(edits, document, force)
            return
        if not force:
            raise NeedsConfirmation(f"{name} has changed since. Undoing discards that later edit.")
        before = journal.content_before(oldest, content)
    yield Write(key, before, expect=current, verbatim=True, executable=oldest.executable)


def _bytes_without(edits: list[FileEdit], content: bytes | None) -> tuple[bool, bytes | None]:
    """The file as it was before these edits, when all that happened to it since cancels out.

    So changes that are undone one by one, in any order, end in the very bytes that they started from.
    """
    if len(edits) == 1 and journal.digest(content) == edits[0].after_hash:
        as_it_was = True, journal.content_before(edits[0], content)
    else:
        as_it_was = False, None
    to_pass = {edit.change_id for edit in edits}
    history = FileEdit.objects.filter(key=edits[0].key).select_related("change").order_by("-pk")
    for edit in history.iterator(chunk_size=50):
        if journal.digest(content) != edit.after_hash:
            break
        if edit.change_id in to_pass:
            to_pass.remove(edit.change_id)
        elif edit.change.undoes_id:
            cancelled = FileEdit.objects.filter(key=edit.key, change__undone_by=edit.change_id)
            if not (more := set(cancelled.values_list("change", flat=True))):
                break
            to_pass |= more
        else:
            break
        content = journal.content_before(edit, content)
        if not to_pass:
            return True, content
    return as_it_was


def _entry_reversals(edits: list[FileEdit], document: Document, force: bool) -> Iterator[Operation]:
    for edit in edits:
        entry_edits = EntryEdit.objects.filter(change=edit.change_id, key=edit.key).order_by("pk")
        if not entry_edits:
            name = places.label(edit.key)
            raise NaseemError(f"{name} has changed since, and this change touched no entry to take back.")
        operations = [op for each in entry_edits for op in _entry_reversal(each, document, force)]
        yield from operations
        if edit is not edits[-1]:
            for operation in operations:
                document = perform(operation, document)


def _entry_reversal(edit: EntryEdit, document: Document, force: bool) -> Iterator[EntryOperation]:
    entry = document.find(edit.after, edit.section) or document.by_id.get(edit.after_id)
    if edit.after and entry is None:
        entry = _what_it_became(edit, document)
        if not force:
            now = f"now reads “{excerpt(entry.text)}”" if entry else "has been moved or removed"
            raise NeedsConfirmation(f"“{excerpt(edit.after)}” has changed since: it {now}.")
    restored = bool(edit.before) and document.find(edit.before, edit.section) is not None
    if entry and edit.before and not restored:
        yield replacing(entry, edit.before)
    elif entry:
        yield removing(entry)
    elif edit.before and not restored:
        yield Restore(edit.key, edit.before, edit.before_lines, edit.section, edit.followed)


def _what_it_became(edit: EntryEdit, document: Document) -> Entry | None:
    later = EntryEdit.objects.filter(before_id=edit.after_id, pk__gt=edit.pk).order_by("pk")
    successor = later.exclude(after="").first()
    if successor is None:
        return None
    return document.by_id.get(successor.after_id) or _what_it_became(successor, document)
