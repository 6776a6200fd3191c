"""Undo is another change. It works by entry, so later edits to other entries survive."""

import logging
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

import msgspec
from django.db.models import Q

from core import events
from core.errors import NaseemError, NeedsConfirmation, Unavailable
from core.files import read_bytes
from memory.models import By, Change, EntryEdit, FileEdit, Note, Proposal
from memory.store import changes, journal, layers, lineage, places, reading
from memory.store.document import Document
from memory.store.entries import Entry
from memory.store.operations import Operation, Restore, Write, removing, replacing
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
            reversal = _Reversal(ids, force)
            operations = list(reversal.operations())
        except places.FolderMissing as error:
            Change.objects.filter(pk__in=ids).update(undo_waiting=True)
            events.publish("undo waiting")
            return f"{error} Undo waits, and completes when it is back."
        # It could bring back a skill that the person had switched off or deleted.
        if by == By.ASSISTANT and any(operation.key.startswith("skills/") for operation in operations):
            raise NaseemError("Undoing a change to skills is for the person. Run it in your own terminal.")

        def mark(made: Change | None) -> None:
            redone = list(Change.objects.filter(undone_by__in=ids).values_list("pk", flat=True))
            Change.objects.filter(pk__in=redone).update(undone=False, undone_by=None)
            Change.objects.filter(pk__in=ids).update(undone=True, undone_by=made, undo_waiting=False)
            _put_back_what_led_to(ids, redone)
            if made:
                Change.objects.filter(pk=made.pk).update(undoes=change)

        what = change.summary if len(ids) == 1 else f"{len(ids)} changes that were applied together"
        summary = what.removeprefix("Undid: ") if what.startswith("Undid: ") else f"Undid: {what}"
        # Where entries have changed since, only the edits that are really made can say what happened.
        summary = "" if reversal.departs else summary
        made = changes.apply(operations, by=by, summary=summary, then=mark, reach=reversal.reach(by))
        if made is None:
            mark(None)
            events.publish("changes")
        events.publish("proposals")
        return made.summary if made else "Nothing was left to undo, so no file has changed."


def _put_back_what_led_to(undone: list[int], redone: list[int]) -> None:
    """An approved proposal returns to the Inbox, and a kept note to those that were dropped."""
    applied, pending = Proposal.State.APPLIED, Proposal.State.PENDING
    Proposal.objects.filter(change__in=undone, state=applied).update(state=pending, choice="", lapses_at=None)
    Proposal.objects.filter(change__in=redone, state=pending).update(state=applied)
    kept = Note.objects.filter(rescued=True)
    kept.filter(change__in=undone).update(
        outcome=Note.Outcome.DROPPED, reason="You kept it, then undid that."
    )
    kept.filter(change__in=redone).update(outcome=Note.Outcome.ADDED, reason="")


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


class _Reversal:
    """Takes each file back byte for byte where it can, and otherwise each entry, wherever it is now."""

    def __init__(self, change_ids: list[int], force: bool) -> None:
        self.force = force
        # Whether what it does differs from simply taking the changes back.
        self.departs = False
        self.files: dict[str, list[FileEdit]] = {}
        for edit in FileEdit.objects.filter(change__in=change_ids).order_by("-pk"):
            self.files.setdefault(edit.key, []).append(edit)
        # Reading journals what an editor has done meanwhile, which the lineage needs.
        self.contents = {key: _content_of(key) for key in self.files}
        self.edits = list(EntryEdit.objects.filter(change__in=change_ids).order_by("-change", "pk"))
        self.exact = self._exact_contents()
        # By id, the lines that are served once the operations so far are done.
        self.served: dict[str, list[Entry]] = {}

    def operations(self) -> Iterator[Operation]:
        # The private layer first, since writing the shared one may add to it.
        for key in sorted(self.files, key=lambda key: not places.is_private(key)):
            yield from self._whole_file(key)
        if all(edit.key in self.exact for edit in self.edits):
            return
        for document in reading.read_all():
            for entry in document.entries:
                self.served.setdefault(entry.id, []).append(entry)
        for _, edits in groupby(self.edits, key=lambda edit: edit.change_id):
            for went, came in lineage.pairs(list(edits)):
                yield from self._entry(went, came)

    def reach(self, by: str) -> Reach:
        """A file may have been private when the change was made, and be in git's sight now."""
        crossed_layers = any(
            places.is_private(key) and places.layers_of(key)[0] in self.files for key in self.files
        )
        return Reach.EDITED if crossed_layers and by == By.YOU else Reach.UNDONE

    def _exact_contents(self) -> dict[str, bytes | None]:
        found = {key: _bytes_without(edits, self.contents[key]) for key, edits in self.files.items()}
        # Git or the person may have moved an entry to the other layer, so the two stand or fall together.
        unsure = {
            layer
            for key, (exact, content) in found.items()
            if not (exact and self._only_takes_back(key, content))
            for layer in places.layers_of(key)
        }
        return {key: content for key, (_, content) in found.items() if key not in unsure}

    def _only_takes_back(self, key: str, earlier: bytes | None) -> bool:
        """Whether going back to `earlier` would undo these edits and nothing else.

        An Undo in between may have done more or less than cancel its own change.
        """
        if not places.is_document(key) or journal.digest(self.contents[key]) == self.files[key][0].after_hash:
            return True
        now = reading.read_strictly(key)
        lines = Counter(entry.id for entry in now.entries)
        lines.update(edit.before_id for edit in self.edits if edit.key == key and edit.before)
        lines.subtract(edit.after_id for edit in self.edits if edit.key == key and edit.after)
        return lines == Counter(entry.id for entry in Document(key, earlier, like=now).entries)

    def _whole_file(self, key: str) -> Iterator[Write]:
        content, name, oldest = self.contents[key], places.label(key), self.files[key][-1]
        current, layer_keys = journal.digest(content), places.layers_of(key)
        if key in self.exact:
            yield Write(key, self.exact[key], expect=current, verbatim=True, executable=oldest.executable)
            return
        if current == oldest.before_hash and content is not None:
            return
        if all(_content_of(layer) is None for layer in layer_keys):
            self._confirm(f"The file {name} was deleted after this change.")
        if not places.is_document(key):
            self._confirm(f"{name} has changed since. Undoing discards that later edit.")
            before = journal.content_before(oldest, content)
            yield Write(key, before, expect=current, verbatim=True, executable=oldest.executable)
        elif not any(edit.key in layer_keys for edit in self.edits):
            raise NaseemError(f"{name} has changed since, and this change touched no entry to take back.")

    def _entry(self, went: EntryEdit | None, came: EntryEdit | None) -> Iterator[Operation]:
        """`went` took the entry from a place and `came` put it in one. A rewording is both."""
        if came and came.key in self.exact:
            came = None
        entry = self._as_it_is_now(came) if came else None
        if went and came and went.before_id == came.after_id:
            # It only changed layers.
            if entry and entry.key == came.key != went.key:
                yield from layers.moving_between(entry)
            return
        if went and entry and entry.id == went.before_id:
            return
        if went and went.key in self.exact:
            went = None
        elif went and len(self.served.get(went.before_id, ())) >= went.before_copies:
            # It is back already.
            went, self.departs = None, True
        yield from self._swap(entry, went, is_rewording=went is came)

    def _swap(self, entry: Entry | None, went: EntryEdit | None, is_rewording: bool) -> Iterator[Operation]:
        """Takes `entry` out, and puts back what `went` removed."""
        if entry:
            self.served[entry.id].remove(entry)
        if went and entry and is_rewording:
            self._serve(msgspec.structs.replace(entry, text=went.before))
            yield replacing(entry, went.before)
            return
        if entry:
            yield removing(entry)
        if went:
            self._serve(Entry(went.key, went.before, 0, 0, "item", went.section, went.owner))
            yield Restore(went.key, went.before, went.before_lines, went.section, went.followed)

    def _as_it_is_now(self, came: EntryEdit) -> Entry | None:
        """The entry that the edit wrote, wherever it is now. Asks first if it has changed since."""
        entry = lineage.follow(
            came.after_id, lambda id: next(reversed(self.served.get(id, ())), None), came.pk
        )
        if entry is None or entry.id != came.after_id:
            self._confirm(str(lineage.changed(came.after, entry)))
            self.departs = True
        return entry

    def _serve(self, entry: Entry) -> None:
        self.served.setdefault(entry.id, []).append(entry)

    def _confirm(self, question: str) -> None:
        if not self.force:
            raise NeedsConfirmation(question)


def _content_of(key: str) -> bytes | None:
    return reading.read_strictly(key).content if places.is_document(key) else read_bytes(places.path_of(key))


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
