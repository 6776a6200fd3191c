"""Purging an entry, and what a purge does to the journal, notes, proposals and backups."""

import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from core.errors import NaseemError
from core.files import read_bytes, write_atomically
from core.home import home
from core.text.traces import Traces
from memory import models, proposals
from memory.backups import backups_folder, key_now, list_backups
from memory.models import By, Change, EntryEdit, FileEdit, Note, Proposal, Purged
from memory.projects import all_projects
from memory.store import changes, journal, places, purge, reading
from memory.store.document import Document
from memory.store.entries import Entry
from memory.store.operations import removing
from memory.store.purge import Purge, strike


def join() -> None:
    purge.join(Change, FileEdit, EntryEdit, Note, Proposal, erase=_erase_journal)
    purge.join("memory-backups", erase=_erase_backups)
    # A snapshot is its file as last seen.
    purge.join(models.Snapshot, "*.md", "folders", "personas", "skills", erase=_name_what_stays)
    purge.holds_no_words(
        models.Project, models.Pin, models.Withheld, Purged, models.Pause, models.OffRecordSession
    )


def purge_entry(key: str, text: str, *, for_good: bool = True) -> Purge:
    """Call once the entry is out of its file. Its earlier wordings go too, wherever it has stood.

    `for_good` also stops old words from filing it again.
    """
    entries = _lineage(key, text)
    wordings = {text for _, text in entries}
    touching = Change.objects.filter(pk__in=_edits_of(entries).values("change"))
    notes = Note.objects.filter(change__in=touching)
    # The quote of a change that filed several entries is also the others'.
    own = touching.exclude(entry_edits__in=EntryEdit.objects.exclude(pk__in=_edits_of(entries)))
    quotes = {row.quote for row in (*own, *notes.filter(change__in=own))}
    parts = {line.strip() for wording in wordings for line in _parts(wording)}

    homes = {places.project_id(key) for key, _ in entries}
    twins = {places.project_id(each.key) for each in _live_entries() if each.text in wordings}
    others = set() if None in homes else {project.pk for project in all_projects()} - homes
    if for_good:
        for wording in wordings:
            for project_id in homes:
                digest = purge.fingerprint(wording, project_id)
                Purged.objects.update_or_create(digest=digest, defaults={"at": timezone.now()})
    spared = (twins - {places.project_id(key)}) | others
    return purge.run(Purge(Traces(wordings | quotes | parts), entries, spared=spared))


def without_purged(texts: dict[str, str]) -> dict[str, str]:
    """For texts that were out of a purge's reach at the time, such as a browser's drafts."""
    digests = set(Purged.objects.values_list("digest", flat=True))
    homes = [None, *(project.pk for project in all_projects())]
    pieces = set(texts.values())
    for text in texts.values():
        pieces.update(re.split(r"\n|(?<=[.!?]) ", text))
        pieces.update(entry.text for entry in Document(places.MEMORY, text.encode()).entries)
    purged = [each for each in pieces if any(purge.fingerprint(each, pk) in digests for pk in homes)]
    return dict(Traces(purged).struck(texts))


def take_out(purge: Purge, derived: list[Entry]) -> None:
    """For a store's `widen`: entries that only retell what is being purged go with it."""
    if derived:
        changes.apply([removing(entry) for entry in derived], by=By.YOU)
    purge.entries |= {(entry.key, entry.text) for entry in derived}


def _parts(wording: str) -> list[str]:
    """Other stores show a labelled entry without its label, and a long one by its first line."""
    first = wording.partition("\n")[0]
    label, _, value = first.partition(": ")
    return [part for part in (first, value if len(label.split()) == 1 else "") if len(part.split()) > 2]


def _live_entries() -> Iterator[Entry]:
    return (entry for document in reading.read_all() for entry in document.entries)


def _lineage(key: str, text: str) -> set[tuple[str, str]]:
    found, fresh = {(key, text)}, [(key, text)]
    while fresh:
        key, text = fresh.pop()
        arrivals = EntryEdit.objects.filter(key__in=places.layers_of(key), after=text)
        earlier = set(arrivals.exclude(before="").values_list("key", "before"))
        moved = EntryEdit.objects.filter(change__in=arrivals.values("change"), before=text, after="")
        for old_key, old in (earlier | set(moved.values_list("key", "before"))) - found:
            # A wording that is back in its file is an entry in its own right.
            if not reading.read(old_key).find(old):
                found.add((old_key, old))
                fresh.append((old_key, old))
    return {(layer, text) for key, text in found for layer in places.layers_of(key)}


def _edits_of(entries: set[tuple[str, str]]) -> QuerySet[EntryEdit]:
    texts = {text for _, text in entries}
    rows = EntryEdit.objects.filter(Q(before__in=texts) | Q(after__in=texts))
    ids = [row.pk for row in rows if {(row.key, row.before), (row.key, row.after)} & entries]
    return EntryEdit.objects.filter(pk__in=ids)


def _erase_journal(purge: Purge) -> None:
    with journal.lock, transaction.atomic():
        _erase_conversations(purge.sessions)
        if purge.entries:
            _erase_proposals(purge)
            _erase_edits(purge)
            _erase_mentions(purge)


def _erase_conversations(sessions: set[str]) -> None:
    """Entries filed from them stay, without their quote."""
    for session in sessions:
        Note.objects.filter(session=session).delete()
        Proposal.objects.filter(Q(session=session) | Q(details__quotes__icontains=f'"{session}"')).delete()
        Change.objects.filter(session=session).update(quote="", session="", message="")


def _holds(purge: Purge, key: str, text: str) -> bool:
    if not purge.reaches(places.project_id(key)):
        return False
    # A very short entry is known only as a whole line of its own file.
    lines = {text, *(line.lstrip("-*+ ") for line in text.splitlines())}
    return purge.words.are_in(text) or any((key, line) in purge.entries for line in lines)


def _erase_proposals(purge: Purge) -> None:
    for proposal in Proposal.objects.all():
        operations = proposals.operations_of(proposal)
        named = [
            (each.key, _text(getattr(each, name))) for each in operations for name in each.__struct_fields__
        ]
        if any(_holds(purge, key, text) for key, text in named):
            proposal.delete()
        elif all(purge.reaches(places.project_id(each.key)) for each in operations):
            strike(purge, Proposal.objects.filter(pk=proposal.pk), ("summary", "reason", "quote", "details"))


def _text(value: object) -> str:
    return bytes(value).decode(errors="replace") if isinstance(value, bytes | memoryview) else str(value)


def _erase_edits(purge: Purge) -> None:
    touched = set()
    for edit in _edits_of(purge.entries):
        touched.add(edit.change_id)
        if (edit.key, edit.after) in purge.entries:
            edit.after = edit.after_id = ""
        if (edit.key, edit.before) in purge.entries:
            edit.before = edit.before_id = edit.before_lines = ""
        edit.save() if edit.before or edit.after else edit.delete()
    # A change that also touched other entries stays, and can still be undone entry by entry.
    emptied = Change.objects.filter(pk__in=touched, entry_edits=None)
    Note.objects.filter(change__in=emptied).delete()
    emptied.delete()
    Change.objects.filter(pk__in=touched).update(
        summary="Changed entries, one of them since purged", quote=""
    )
    spans = FileEdit.objects.values_list("pk", "change", "key", "removed", "inserted")
    for pk, change, key, *contents in list(spans):
        if change in touched or any(_holds(purge, key, _text(content)) for content in contents):
            blank = {"before_hash": "purged", "after_hash": "purged", "removed": b"", "inserted": b""}
            FileEdit.objects.filter(pk=pk).update(**blank)


def _erase_mentions(purge: Purge) -> None:
    """Rows about other entries, which name this one as their neighbour or once held its words."""
    live = {(entry.key, entry.text) for entry in _live_entries()}
    for edit in EntryEdit.objects.all():
        if _holds(purge, edit.key, edit.followed):
            EntryEdit.objects.filter(pk=edit.pk).update(followed="")
        held = f"{edit.before}\n{edit.after}"
        if (edit.key, edit.after) not in live and purge.words and _holds(purge, edit.key, held):
            edit.delete()
    gone = {text for _, text in purge.entries}
    for note in Note.objects.all():
        if purge.reaches(note.project_id) and (note.text in gone or purge.words.are_in(note.text)):
            note.delete()
    strike(purge, Note.objects.all(), ("quote", "reason", "replaces"), "project")
    edited = FileEdit.objects.values_list("change", "key")
    elsewhere = {change for change, key in edited if not purge.reaches(places.project_id(key))}
    strike(purge, Change.objects.exclude(pk__in=elsewhere), ("summary", "quote"))


def _erase_backups(purge: Purge) -> None:
    """Each backup stays, and restores all else."""
    if not purge.entries:
        return
    with journal.lock:
        shutil.rmtree(backups_folder() / ".unfinished", ignore_errors=True)
        for backup in list_backups():
            for name in backup.files:
                path = backups_folder() / backup.name / name
                text = (read_bytes(path) or b"").decode(errors="surrogateescape")
                # What belongs to a project that cannot be found is treated as belonging to none.
                key = places.file_name(name)
                with suppress(NaseemError):
                    key = key_now(backup, name)
                if (kept := _without_entries(purge, key, text)) != text:
                    write_atomically(path, kept.encode(errors="surrogateescape"))


def _without_entries(purge: Purge, key: str, text: str) -> str:
    if not purge.reaches(places.project_id(key)):
        return text
    gone = {gone for _, gone in purge.entries}
    if places.is_document(key) and any(each.partition("\n")[0][-30:] in text for each in gone):
        with suppress(NaseemError):
            document = Document(key, text.encode(errors="surrogateescape"))
            while entry := next((each for each in document.entries if each.text in gone), None):
                document = document.remove(entry)
            text = (document.content or b"").decode()
    return str(purge.words.struck(text))


def _name_what_stays(purge: Purge) -> None:
    """Other entries and skills are the person's, so they are named and left alone."""
    if not purge.words:
        return
    for entry in _live_entries():
        if purge.words.are_in(entry.text):
            purge.remarks.append(f"The entry {entry.id} in {places.label(entry.key)} says it too, and stays.")
    for path in filter(Path.is_file, (home() / "skills").glob("*/**/*")):
        with suppress(NaseemError):
            if purge.words.are_in(_text(read_bytes(path))):
                purge.remarks.append(f"{path} says it too, and stays.")
