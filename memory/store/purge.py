"""Forgetting for good: out of the journal, notes and proposals as well as the file."""

import hashlib
from collections.abc import Callable
from datetime import datetime

from django.db import connection, transaction
from django.db.models import Q

from core import events
from memory.models import Change, EntryEdit, FileEdit, Note, Proposal, Purged
from memory.store import journal

# Upper rooms add a function that clears their own records of an entry, or of the words it came from.
erasers: list[Callable[[str], None]] = []
# The same for what they derived from a conversation that is purged.
session_erasers: list[Callable[[str], None]] = []

STILL_HELD = (
    "Earlier git commits, synced copies, memory-backups and your agent's own transcript may still hold it."
)


def fingerprint(text: str) -> str:
    return hashlib.sha256(" ".join(text.casefold().split()).rstrip(".").encode()).hexdigest()


def purged_at(text: str) -> datetime | None:
    return Purged.objects.filter(digest=fingerprint(text)).values_list("at", flat=True).first()


def purge_text(text: str) -> None:
    """Call once the entry is out of its file. Its earlier wordings go too."""
    with journal.lock, transaction.atomic():
        for wording in _wordings(text):
            Purged.objects.update_or_create(digest=fingerprint(wording))
            _erase(wording)
    _overwrite_freed_pages()


def purge_session(session: str) -> None:
    """Drop a conversation's words. Entries filed from it stay, without their quote."""
    for eraser in session_erasers:
        eraser(session)
    with transaction.atomic():
        Note.objects.filter(session=session).delete()
        quoting = Q(details__quotes__icontains=f'"{session}"')
        Proposal.objects.filter(Q(session=session) | quoting).delete()
        Change.objects.filter(session=session).update(quote="", session="", message="")
    _overwrite_freed_pages()


def _wordings(text: str) -> set[str]:
    wordings, fresh = {text}, {text}
    while fresh:
        earlier = EntryEdit.objects.filter(after__in=fresh).exclude(before="")
        fresh = set(earlier.values_list("before", flat=True)) - wordings
        wordings |= fresh
    return wordings


def _erase(text: str) -> None:
    edits = EntryEdit.objects.filter(Q(before=text) | Q(after=text))
    touched = list(edits.values_list("change", flat=True))
    notes = Note.objects.filter(Q(change__in=touched) | Q(text=text))
    sources = (notes, Change.objects.filter(pk__in=touched))
    quotes = {quote for rows in sources for quote in rows.exclude(quote="").values_list("quote", flat=True)}
    notes.delete()
    edits.delete()
    EntryEdit.objects.filter(followed=text).update(followed="")
    # A change that also touched other entries stays, and can still be undone entry by entry.
    Change.objects.filter(pk__in=touched, entry_edits=None).delete()
    Change.objects.filter(pk__in=touched).update(
        summary="Changed entries, one of them since purged", quote=""
    )
    start = max(text.encode().splitlines(), key=len)
    holding = "instr({}, %s)"
    spans = FileEdit.objects.extra(
        where=[f"{holding.format('removed')} OR {holding.format('inserted')}"], params=[start] * 2
    )
    for blanked in (spans, FileEdit.objects.filter(change__in=touched)):
        blanked.update(before_hash="purged", after_hash="purged", removed=b"", inserted=b"")
    Proposal.objects.extra(where=[holding.format("operations")], params=[start]).delete()
    for eraser in erasers:
        for words in sorted({text, *quotes}, key=len, reverse=True):
            eraser(words)


def _overwrite_freed_pages() -> None:
    """secure_delete has zeroed the rows; the write-ahead log holds them until it is emptied."""
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    events.publish("changes")
