"""Pulls and exports the data folder's Markdown: profiles, memory, lessons, personas and the like."""

from django.db import transaction

from core.errors import Unavailable
from core.text.redaction import redact_counting, redact_strictly
from history.sync import conflicts
from history.sync.exchange import DOCUMENT, Exchange
from history.sync.mirror import Blob
from memory import profiles
from memory.models import By, Change, Purged
from memory.store import changes, journal, places, purge, reading
from memory.store.document import Document
from memory.store.merge import Clash, merge
from memory.store.operations import Write
from memory.store.pieces import canonical


def pull(exchange: Exchange) -> set[str]:
    """Merge in the remote's changes. Returns the files that could not be, which must not be exported."""
    remote, theirs, stuck = exchange.remote, exchange.theirs(DOCUMENT), set()
    for key in sorted({*theirs, *filter(DOCUMENT.fullmatch, remote.bases)}):
        file = theirs.get(key)
        if file and not exchange.can_read(file):
            stuck.add(key)
        elif (sha := file.sha if file else "") != remote.bases.get(key, ""):
            try:
                _pull(exchange, key, sha)
            except Unavailable as error:
                exchange.warn(f"{key} was not synced: {error}")
                stuck.add(key)
    return stuck


def export(exchange: Exchange, stuck: set[str]) -> None:
    here = [key for key, project in places.all_documents() if project is None]
    for key in sorted({*here, "skills/on.md", *exchange.theirs(DOCUMENT)} - stuck):
        document = reading.read(key)
        if document.problem:
            exchange.warn(f"{key} was not synced: {document.problem}")
            continue
        if not DOCUMENT.fullmatch(key) or not key.isprintable() or redact_strictly(key) != key:
            exchange.warn(f"{redact_strictly(key)!r} was not synced, because of its name.")
            continue
        text, counts = redact_counting(canonical(document.text), strict=True)
        blob = None if document.content is None else Blob(text.encode())
        if (sha := blob.sha if blob else "") != exchange.remote.bases.get(key, ""):
            exchange.outgoing[key], exchange.outgoing_bases[key] = blob, sha
            exchange.report.exported_files.append(key)
            exchange.report.redacted.update(counts)


def _pull(exchange: Exchange, key: str, sha: str) -> None:
    remote = exchange.remote
    here = reading.read_strictly(key)
    theirs = _version(exchange, key, sha, like=here)
    # With no shared past, what every new data folder starts with is nobody's edit.
    first = Document(key, profiles.first_content(key))
    base = _version(exchange, key, remote.bases[key], like=here) if key in remote.bases else first

    with journal.lock:
        ours = reading.read_strictly(key)
        if ours.content is None and key not in remote.bases:
            ours = first
        text, clashes = _merged(base, ours, theirs, first)
        before = reading.read_strictly(key).content
        content = (
            None if text is None else before if before and text == canonical(ours.text) else ours.encode(text)
        )

        def finish(_change: Change | None) -> None:
            remote.set_base(key, sha)
            if clashes:
                merged = Document(key, content, like=ours)
                for clash in clashes:
                    exchange.report.conflicts += conflicts.raise_conflict(merged, clash, sha)

        # Verbatim, because the only secrets in it are those that the person typed there.
        write = Write(key, content, expect=journal.digest(before), verbatim=True)
        if changes.apply([write], by=By.SYNC, then=finish):
            exchange.report.pulled_files.append(key)
        else:
            with transaction.atomic():
                finish(None)


def _version(exchange: Exchange, key: str, sha: str, like: Document) -> Document:
    if not sha:
        return Document(key, None)
    try:
        text = exchange.read(sha).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise Unavailable("the remote's copy is not UTF-8 text.") from error
    return Document(key, redact_strictly(canonical(text)).encode(), like=like)


def _merged(
    base: Document, ours: Document, theirs: Document, first: Document
) -> tuple[str | None, list[Clash]]:
    """The file's new text; None when it is to go."""
    if ours.content is None or theirs.content is None:
        remaining = theirs if ours.content is None else ours
        if remaining.content is None or redact_strictly(canonical(remaining.text)) == base.text:
            return None, []
        # One side deleted the file and the other edited it. Half a persona would be of no use.
        if ours.key.startswith("personas/"):
            return canonical(remaining.text), []
        ours, theirs = (first, theirs) if ours.content is None else (ours, first)
    purged = set(Purged.objects.values_list("digest", flat=True))
    return merge(
        base,
        ours,
        theirs,
        one_value_a_label=ours.key in profiles.PROFILES or ours.key.startswith("personas/"),
        refuses=lambda words: purge.fingerprint(words) in purged,
        rolls=lambda heading: ours.key == places.STUDIO or heading == profiles.PERSONA_SUMMARY,
    )
