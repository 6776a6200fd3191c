"""Recently filed, and the notes that were not."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, F, Max, Window
from django.db.models.functions import RowNumber
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from core.errors import NeedsConfirmation, Stale
from core.web import action, ask, done, page_of
from memory import diffs, proposals
from memory.filing.filer import keep_dropped
from memory.filing.outcomes import outcome_in_words
from memory.models import Change, EntryEdit, FileEdit, Note, Scope
from memory.store import journal, places
from memory.store.undo import undo as undo_change
from memory.views.choosing import Place, menu_of_places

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
        """Nothing for a move, of which the summary says all."""
        match self.differences:
            case [one, other] if (one.before, one.after) == (other.after, other.before):
                return []
        return self.differences[:SHOWN_PER_CHANGE]

    @property
    def quote_adds_nothing(self) -> bool:
        said = self.change.quote.casefold().strip(" .!")
        return any(said == each.after.casefold().strip(" .!") for each in self.differences)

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
    for pk, *edit in first_few(EntryEdit, "before", "after", "section"):
        entries[pk].append(diffs.Difference(*edit))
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
    if "all" in request.GET:
        return undoing(request, lambda force: proposals.undo_together(pk, force=force))
    return undoing(request, lambda force: undo_change(pk, force=force))


def undoing(request: HttpRequest, take_back: Callable[[bool], str]) -> HttpResponse:
    """Asks first where a later edit would be lost."""
    try:
        return done(take_back("force" in request.GET))
    except NeedsConfirmation as error:
        return ask(str(error), "Undo anyway", f"{request.path}?force{'&all' * ('all' in request.GET)}")


def keep_menu(request: HttpRequest, pk: int) -> HttpResponse:
    return menu_of_places(request, "Keep it in", reverse("keep_note", args=[pk]), list(Scope))


@action
def keep(request: HttpRequest, pk: int) -> HttpResponse:
    place = Place.of(request)
    with journal.lock:
        note = get_object_or_404(Note, pk=pk)
        if note.outcome != Note.Outcome.DROPPED:
            raise Stale("That note has been kept already.")
        note.project = place["project"] or note.project
        note.asked_scope = Scope.PROJECT if place["project"] else place["scope"] or note.asked_scope
        note.change = None
        keep_dropped(note)
    was_filed = note.outcome in (Note.Outcome.ADDED, Note.Outcome.REPLACED)
    return done(change=note.change) if was_filed else done(outcome_in_words(note))
