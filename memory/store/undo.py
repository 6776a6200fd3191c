"""Undo is another change. It works by entry, so later edits to other entries survive."""

import logging
from collections.abc import Iterator

from memory import events
from memory.errors import NaseemError, NeedsConfirmation, Unavailable
from memory.files import read_bytes
from memory.models import By, Change, EntryEdit, FileEdit
from memory.store import changes, journal, places, reading
from memory.store.document import Document
from memory.store.entries import Entry
from memory.store.operations import Operation, Restore, Write, excerpt, removing, replacing

log = logging.getLogger(__name__)

LOOK_FOR_FOLDER_EVERY = 10.0


def undo(change_id: int, *, force: bool = False, by: str = By.YOU) -> str:
    """Returns what happened, in words. Raises NeedsConfirmation when a later edit would be lost."""
    with journal.lock:
        change = Change.objects.filter(pk=change_id, complete=True).first()
        if change is None:
            raise NaseemError(f"There is no change {change_id}.")
        if change.undone:
            raise NaseemError(f"Change {change_id} is already undone.")
        try:
            operations = [op for edit in change.file_edits.all() for op in _reversal(change, edit, force)]
        except places.FolderMissing as error:
            Change.objects.filter(pk=change.pk).update(undo_waiting=True)
            events.publish("undo waiting")
            return f"{error} Undo waits, and completes when it is back."

        def mark(reversal: Change | None) -> None:
            Change.objects.filter(pk=change.pk).update(undone=True, undo_waiting=False)
            if change.undoes_id:
                Change.objects.filter(pk=change.undoes_id).update(undone=False)
            if reversal:
                Change.objects.filter(pk=reversal.pk).update(undoes=change)

        summary = change.summary.removeprefix("Undid: ") if change.undoes_id else f"Undid: {change.summary}"
        if changes.apply(operations, by=by, summary=summary, then=mark) is None:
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


def _reversal(change: Change, edit: FileEdit, force: bool) -> Iterator[Operation]:
    document = reading.read_strictly(edit.key) if places.is_document(edit.key) else None
    content = document.content if document else read_bytes(places.path_of(edit.key))
    current = journal.digest(content)
    name = places.label(edit.key)
    if current == edit.before_hash and content is not None:
        return
    if current != edit.after_hash:
        if content is None and not force:
            raise NeedsConfirmation(f"The file {name} was deleted after this change.")
        edits = list(change.entry_edits.filter(key=edit.key).order_by("pk"))
        if document and edits:
            for entry_edit in edits:
                yield from _entry_reversal(entry_edit, document, force)
            return
        if document:
            raise NaseemError(f"{name} has changed since, and this change touched no entry to take back.")
        if not force:
            raise NeedsConfirmation(f"{name} has changed since. Undoing discards that later edit.")
    before = journal.content_before(edit, content)
    yield Write(edit.key, before, expect=current, verbatim=True, executable=edit.executable)


def _entry_reversal(edit: EntryEdit, document: Document, force: bool) -> Iterator[Operation]:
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
