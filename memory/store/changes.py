"""The one way that a document or a skill is written: whole or not at all, and always in the journal."""

import os
import uuid
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from django.db import transaction

from core import events
from core.errors import NaseemError, Stale, Unavailable
from core.files import STAGED_PREFIX, put_in_place, read_bytes, staged, write_atomically
from core.home import home
from core.text.redaction import redact
from memory.git import git_setup
from memory.models import Change, EntryEdit, FileEdit
from memory.projects import PROJECT_FOLDER, set_removed
from memory.store import journal, layers, lineage, places, reading, replaced_files
from memory.store.document import Document
from memory.store.journal import Source
from memory.store.layers import Layers
from memory.store.operations import Add, Operation, Write, perform
from memory.store.routing import Reach, Router

ATTEMPTS_AGAINST_AN_EDITOR = 20
# Enough to take in the last change, or the last batch of them.
LATEST_FILE_EDITS = 2000


@dataclass
class PlannedFile:
    key: str
    path: Path
    before: bytes | None
    after: bytes | None
    old: Document | None = None
    new: Document | None = None
    executable: bool = False


@dataclass(frozen=True)
class Request:
    """The arguments of `apply`."""

    operations: Sequence[Operation]
    summary: str = ""
    source: Source | None = None
    then: Callable[[Change], None] | None = None
    reach: Reach = Reach.FILED


# None: the files already say this.
Outcome = Change | NaseemError | None


@dataclass(frozen=True)
class _Step:
    change: Change
    file_edits: list[FileEdit]
    entry_edits: list[EntryEdit]
    then: Callable[[Change], None] | None


class _Overtaken(Exception):
    """Someone saved the file between our reading and replacing it."""


def apply(
    operations: Sequence[Operation],
    *,
    by: str,
    summary: str = "",
    source: Source | None = None,
    then: Callable[[Change], None] | None = None,
    reach: Reach = Reach.FILED,
) -> Change | None:
    """Make one change; None when the files already say this. Never call it inside a transaction.

    `then` runs in the transaction that completes the change, so a crash keeps both or neither.
    An operation on a project's memory or lessons lands in whichever layer `reach` and git allow.
    """
    (outcome,) = apply_together([Request(operations, summary, source, then, reach)], by=by)
    if isinstance(outcome, NaseemError):
        raise outcome
    return outcome


def apply_together(requests: Sequence[Request], *, by: str, batch: str = "") -> list[Outcome]:
    """A change for each request, with each file written once. One that is refused does not stop the rest."""
    batch = batch or (uuid.uuid4().hex if len(requests) > 1 else "")
    with journal.lock:
        try:
            for _ in range(ATTEMPTS_AGAINST_AN_EDITOR):
                with suppress(_Overtaken):
                    return _attempt(requests, by, batch)
            raise Unavailable("The file keeps changing while Naseem writes to it.")
        except Unavailable as error:
            if len(requests) == 1:
                return [error]
            # Halving finds the requests that need the file which cannot be written.
            halves = requests[: len(requests) // 2], requests[len(requests) // 2 :]
            return [outcome for half in halves for outcome in apply_together(half, by=by, batch=batch)]


def _attempt(requests: Sequence[Request], by: str, batch: str) -> list[Outcome]:
    files: dict[str, PlannedFile] = {}
    steps: list[_Step] = []
    outcomes: list[Outcome] = []
    router = Router()
    for request in requests:
        try:
            drafts = plan(request.operations, files, router, request.reach)
        except NaseemError as error:
            outcomes.append(error)
            continue
        if drafts:
            steps.append(_step(request, drafts, by, batch))
        outcomes.append(steps[-1].change if drafts else None)
        for draft in drafts:
            first = files.get(draft.key, draft)
            files[draft.key] = replace(draft, before=first.before, old=first.old)
    if steps:
        _commit(steps, _in_writing_order(files.values()))
        events.publish("changes")
    return outcomes


def plan(
    operations: Iterable[Operation],
    unwritten: Mapping[str, PlannedFile] | None = None,
    router: Router | None = None,
    reach: Reach = Reach.FILED,
) -> list[PlannedFile]:
    """What each file would become. Writes nothing; raises Stale when an operation no longer fits."""
    drafts: dict[str, PlannedFile] = {}
    router = router or Router()
    for operation in operations:
        keys = places.layers_of(operation.key)
        for key in keys:
            if key not in drafts:
                last = (unwritten or {}).get(key)
                drafts[key] = replace(last, before=last.after, old=last.new) if last else _open_draft(key)
        draft = drafts[operation.key]
        documents = [new for key in keys if (new := drafts[key].new)]
        if isinstance(operation, Write):
            _overwrite(draft, operation)
            is_shared_layer = len(keys) > 1 and operation.key == keys[0]
            results = (
                [*router.overwrite(Layers(*documents), draft.new, reach)]
                if is_shared_layer and draft.new
                else []
            )
        elif len(documents) > 1:
            results = [*router.perform(Layers(*documents), operation, reach)]
        elif documents:
            results = [perform(operation, layers.started(documents[0]))]
        else:
            raise NaseemError(f"{operation.key} has no entries.")
        for document in results:
            drafts[document.key].new, drafts[document.key].after = document, document.content
    return _in_writing_order(drafts.values())


def _in_writing_order(drafts: Iterable[PlannedFile]) -> list[PlannedFile]:
    changed = [draft for draft in drafts if draft.after != draft.before]
    # Files that grow go first, so that an entry on the move is never in neither.
    return sorted(changed, key=lambda draft: len(draft.after or b"") < len(draft.before or b""))


def roll_back_unfinished() -> None:
    """At start-up: take back what a crash left half done. Its note or proposal is still waiting."""
    with ExitStack() as recovery:
        for key in set(FileEdit.objects.order_by("-pk").values_list("key", flat=True)[:LATEST_FILE_EDITS]):
            with suppress(NaseemError, OSError):
                replaced_files.watch_those_left_by_a_crash(key, places.path_of(key), recovery)
        for change in Change.objects.filter(complete=False).order_by("-pk"):
            _roll_back(change)
        rescue_late_entries()


def _open_draft(key: str) -> PlannedFile:
    path = places.path_of(key)
    if places.is_document(key):
        document = reading.read_strictly(key)
        return PlannedFile(key, path, document.content, document.content, document, document)
    content = read_bytes(path)
    return PlannedFile(
        key, path, content, content, executable=content is not None and os.access(path, os.X_OK)
    )


def _overwrite(draft: PlannedFile, write: Write) -> None:
    if write.expect is not None and write.expect != journal.digest(draft.after):
        raise Stale(f"{places.label(draft.key)} has changed since.")
    content = write.content
    if content and not write.verbatim:
        content = redact(content.decode(errors="surrogateescape")).encode(errors="surrogateescape")
    draft.after = content
    draft.executable |= write.executable
    if draft.new:
        draft.new = Document(draft.key, content, like=draft.new)


def _prepare_projects(drafts: list[PlannedFile]) -> None:
    for draft in drafts:
        if (
            draft.after is not None
            and places.is_layered(draft.key)
            and (project := places.project_of(draft.key))
        ):
            reading.prepare(project, draft.path.name)
            if places.path_of(draft.key) != draft.path:
                raise _Overtaken
            if project.removed:
                set_removed(project, False)


def _commit(steps: list[_Step], drafts: list[PlannedFile]) -> None:
    _prepare_projects(drafts)
    _journal(steps)
    with ExitStack() as stack:
        try:
            _replace_files(drafts, stack)
            with transaction.atomic():
                Change.objects.filter(pk__in=[step.change.pk for step in steps]).update(complete=True)
                for document in (draft.new for draft in drafts if draft.new):
                    reading.save_snapshot(document)
                lineage.carry_marks([edit for step in steps for edit in step.entry_edits])
                for step in steps:
                    step.change.complete = True
                    if step.then:
                        step.then(step.change)
        except Exception:
            stack.close()
            for step in reversed(steps):
                _roll_back(step.change)
            raise
        for document in (draft.new for draft in drafts if draft.new):
            reading.mark_seen(document)
        rescue_late_entries()


def _step(request: Request, drafts: list[PlannedFile], by: str, batch: str) -> _Step:
    edits = [e for d in drafts if d.old and d.new for e in journal.entry_edits(d.old, d.new)]
    edits = journal.as_served(edits)
    summary = redact(request.summary) or journal.describe(edits, [draft.key for draft in drafts])
    change = Change(by=by, summary=summary, batch=batch, **(request.source or Source()).fields())
    file_edits = [journal.file_edit(draft.key, draft.before, draft.after) for draft in drafts]
    for file_edit, draft in zip(file_edits, drafts, strict=True):
        file_edit.change, file_edit.executable = change, draft.executable
    for edit in edits:
        edit.change = change
    return _Step(change, file_edits, edits, request.then)


def _journal(steps: list[_Step]) -> None:
    with transaction.atomic():
        Change.objects.bulk_create(step.change for step in steps)
        FileEdit.objects.bulk_create(edit for step in steps for edit in step.file_edits)
        EntryEdit.objects.bulk_create(edit for step in steps for edit in step.entry_edits)


def _replace_files(drafts: list[PlannedFile], stack: ExitStack) -> None:
    siblings = {
        draft.key: stack.enter_context(staged(draft.path, draft.after, _mode(draft.key, draft.executable)))
        for draft in drafts
        if draft.after is not None
    }
    for draft in drafts:
        if read_bytes(draft.path) != draft.before:
            raise _Overtaken
        if draft.old and draft.before is not None:
            replaced_files.watch(draft.old, draft.path)
        if draft.after is None:
            _delete(draft.path)
        else:
            if draft.old and draft.before is not None:
                replaced_files.give_second_name(draft.path, draft.before, stack)
            put_in_place(siblings[draft.key], draft.path)


def rescue_late_entries(_hurry: bool = False) -> float | None:
    """Also a job, for an editor that was slower than the change."""
    with journal.lock:
        for edit in list(replaced_files.late_entries()):
            with suppress(NaseemError):
                if not reading.read(edit.key).find(edit.after):
                    apply([Add(edit.key, edit.after, edit.section)], by="you", reach=Reach.EDITED)
        return replaced_files.WATCHED_SECONDS if replaced_files.any_watched() else None


def _roll_back(change: Change) -> None:
    for edit in change.file_edits.order_by("-pk"):
        # A file that is out of reach or was edited since stays as it is, and counts as an outside edit.
        with suppress(NaseemError):
            path = places.path_of(edit.key)
            for leftover in path.resolve().parent.glob(f"{STAGED_PREFIX}*"):
                if not leftover.name.startswith(replaced_files.SECOND_NAME):
                    leftover.unlink()
            content = read_bytes(path)
            if journal.digest(content) == edit.after_hash:
                if (before := journal.content_before(edit, content)) is None:
                    _delete(path)
                else:
                    write_atomically(path, before, _mode(edit.key, edit.executable))
    change.delete()


def _mode(key: str, executable: bool) -> int:
    """Project files are shared like the rest of the project; the data folder's are private."""
    return 0o644 if key.startswith("@") else 0o700 if executable else 0o600


def _delete(path: Path) -> None:
    try:
        path.unlink()
    except OSError as error:
        raise Unavailable(f"{path} cannot be removed: {error.strerror}.") from error
    # Folders that only this file needed go with it.
    with suppress(OSError, Unavailable):
        if path.parent.name == PROJECT_FOLDER:
            git_setup.clear_up(path.parent)
        for folder in path.parents:
            if folder != home() and (folder.is_relative_to(home()) or folder.name == PROJECT_FOLDER):
                folder.rmdir()
            if folder == home() or not folder.is_relative_to(home()):
                break
