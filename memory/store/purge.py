"""Forgetting for good. Every table, and every file of the data folder, belongs to a store that joins here.

A package joins at wiring: with `join_table` for a plain table, `holds_no_words` for one of ids, counts
and digests, and `join` for anything else. A test fails for a table or a file that has not joined.
"""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.db import connection, models, transaction

from core import events
from core.state import held
from core.text.traces import Traces
from memory.models import Purged
from memory.store import places

OUT_OF_REACH = (
    "Your agent's own transcript, earlier git commits, exports and a sync remote's history may still hold it."
)


@dataclass
class Purge:
    """What is to go: an entry's words, or conversations and commits."""

    words: Traces = field(default_factory=Traces)
    # Entries that are out of their files, as (key, text). They go from the journal and the backups.
    entries: set[tuple[str, str]] = field(default_factory=set)
    sessions: set[str] = field(default_factory=set)
    commits: set[str] = field(default_factory=set)
    # Projects, with None for what belongs to none, in which the same words are another matter.
    spared: set[int | None] = field(default_factory=set)
    # For the person: what else changed, and what still holds the words.
    remarks: list[str] = field(default_factory=list)

    def reaches(self, project_id: int | None) -> bool:
        return project_id not in self.spared

    def __str__(self) -> str:
        return " ".join([*dict.fromkeys(self.remarks), OUT_OF_REACH])


Step = Callable[[Purge], None]


@dataclass(frozen=True)
class Store:
    # Tables by name, and the data folder's files by pattern.
    holds: tuple[str, ...]
    erase: Step | None = None
    # Runs before anything is erased, to add what was derived from the rest.
    widen: Step | None = None


stores: list[Store] = held([])
Holder = type[models.Model] | str


def join(*holds: Holder, erase: Step | None = None, widen: Step | None = None) -> None:
    names = (each if isinstance(each, str) else each._meta.db_table for each in holds)
    stores.append(Store(tuple(names), erase, widen))


def holds_no_words(*holds: Holder) -> None:
    join(*holds)


def join_table(model: type[models.Model], *texts: str, session: str = "", project: str = "") -> None:
    """A purged conversation's rows are deleted, and a purged entry is struck out of the fields `texts`."""

    def erase(purge: Purge) -> None:
        rows = model._default_manager.all()
        if session:
            rows.filter(**{f"{session}__in": purge.sessions}).delete()
        strike(purge, rows, texts, project)

    join(model, erase=erase)


def strike(purge: Purge, rows: models.QuerySet[Any], texts: Iterable[str], project: str = "") -> None:
    """`project` names the field that holds each row's project id."""
    if not purge.words:
        return
    with transaction.atomic():
        for row in list(rows.values("pk", *texts, *filter(None, [project]))):
            changed = {name: new for name in texts if (new := purge.words.struck(row[name])) != row[name]}
            if changed and purge.reaches(row.get(project)):
                rows.model._default_manager.filter(pk=row["pk"]).update(**changed)


def run(purge: Purge) -> Purge:
    """Memory's own stores go last, so that a purge which is cut short can be asked for again."""
    for store in stores:
        if store.widen:
            store.widen(purge)
    for store in reversed(stores):
        if store.erase:
            store.erase(purge)
    empty_log()
    for topic in ("changes", "privacy"):
        events.publish(topic)
    return purge


def empty_log() -> None:
    """secure_delete zeroes deleted rows, but the write-ahead log holds them until it is emptied."""
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def fingerprint(text: str, project_id: int | None = None) -> str:
    words = " ".join(text.casefold().split()).rstrip(".")
    # Not by its number, which a new database would give to another project.
    if project := places.project_of(f"@{project_id}/") if project_id else None:
        words = f"{project.creation_stamp or project.path}\n{words}"
    return hashlib.sha256(words.encode()).hexdigest()


def purged_at(text: str, key: str = "") -> datetime | None:
    """When these words were purged from general memory, or from the project whose file `key` names."""
    digests = {fingerprint(text), fingerprint(text, places.project_id(key))}
    return Purged.objects.filter(digest__in=digests).order_by("at").values_list("at", flat=True).last()
