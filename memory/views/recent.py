"""Recently filed, and the notes that were not."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, F, Max, Window
from django.db.models.functions import RowNumber
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from core.errors import NeedsConfirmation
from core.web import action, ask, done, page_of
from memory import diffs
from memory.filing.filer import keep_dropped
from memory.filing.outcomes import outcome_in_words
from memory.models import Change, EntryEdit, FileEdit, Note
from memory.store import places
from memory.store.undo import undo as undo_change

SHOWN_PER_CHANGE = 8
QUOTES_SHOWN = 4


@dataclass(frozen=True)
class Row:
    """What memory/_change.html shows of a change."""

    change: Change
    differences: list[diffs.Difference]
    # Whether the differences are entries, which say more than the summary does.
    by_entry: bool
    # On the newest standing change of an Apply: how many of its changes stand.
    applied_together: int
    # The other times that its point was made.
    retold: list[Note]

    @property
    def shown(self) -> list[diffs.Difference]:
        return self.differences[:SHOWN_PER_CHANGE]

    @property
    def has_more(self) -> bool:
        return len(self.differences) > SHOWN_PER_CHANGE


def rows_of(changes: Sequence[Change]) -> list[Row]:
    def first_few(model: type[EntryEdit] | type[FileEdit], *fields: str) -> list[Any]:
        place = Window(RowNumber(), partition_by=F("change"), order_by="pk")
        edits = model._default_manager.filter(change__in=changes).alias(place=place)
        return list(
            edits.filter(place__lte=SHOWN_PER_CHANGE + 1).order_by("pk").values_list("change", "key", *fields)
        )

    entries, files = defaultdict(list), defaultdict(list)
    for pk, key, before, after in first_few(EntryEdit, "before", "after"):
        entries[pk].append(diffs.Difference(key, before, after))
    for pk, key, before_hash, removed, inserted in first_few(FileEdit, "before_hash", "removed", "inserted"):
        if pk not in entries and ((before_hash and inserted) or places.is_document(key)):
            files[pk].append(diffs.of_bytes(key, removed, inserted))
    retold = defaultdict(list)
    for note in Note.objects.filter(change__in=changes, outcome=Note.Outcome.KNOWN).exclude(quote=""):
        retold[note.change_id].append(note)
    standing = Change.objects.filter(batch__in={c.batch for c in changes if c.batch}, undone=False)
    together = dict(standing.values("batch").annotate(last=Max("pk"), n=Count("pk")).values_list("last", "n"))
    return [
        Row(
            c,
            entries.get(c.pk) or files[c.pk],
            c.pk in entries,
            together.get(c.pk, 0),
            retold[c.pk][:QUOTES_SHOWN],
        )
        for c in changes
    ]


def recent(request: HttpRequest) -> HttpResponse:
    page = page_of(request, Change.objects.filter(complete=True).order_by("-pk"), 30)
    return render(request, "memory/recent.html", {"page": page, "rows": rows_of(list(page))})


def not_filed(request: HttpRequest) -> HttpResponse:
    notes = Note.objects.filter(outcome__in=[Note.Outcome.DROPPED, Note.Outcome.WAITING]).order_by("-pk")
    return render(request, "memory/not_filed.html", {"page": page_of(request, notes)})


@action
def undo(request: HttpRequest, pk: int) -> HttpResponse:
    try:
        return done(undo_change(pk, force="force" in request.GET, whole_batch="all" in request.GET))
    except NeedsConfirmation as error:
        return ask(str(error), "Undo anyway", f"{request.path}?force{'&all' * ('all' in request.GET)}")


@action
def keep(request: HttpRequest, pk: int) -> HttpResponse:
    note = keep_dropped(get_object_or_404(Note, pk=pk, outcome=Note.Outcome.DROPPED))
    return done("" if note.change else outcome_in_words(note), note.change)
