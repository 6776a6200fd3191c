"""The Inbox: approve or skip each proposal, then Apply."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from django import forms
from django.db.models import Count, Max, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from core.errors import NaseemError
from core.web import Fields, action, done, page_of, require_seen
from memory import diffs, proposals
from memory.models import Proposal
from memory.store import journal, places
from memory.store.routing import Reach
from memory.views.recent import undoing

SHOWN_PER_PROPOSAL = 12


class Marked(Fields):
    choice = forms.ChoiceField(choices=Proposal.Choice, required=False)


class Marks(Fields):
    """Each field is named by a proposal's id, and holds its choice."""

    def __init__(self, sent: dict[str, str]) -> None:
        super().__init__(sent)
        self.fields = {pk: Marked.base_fields["choice"] for pk in sent if pk.isdecimal()}


@dataclass(frozen=True)
class Row:
    proposal: Proposal

    @property
    def kind(self) -> proposals.Kind:
        return proposals.kind_named(self.proposal.kind)

    @cached_property
    def differences(self) -> list[diffs.Difference]:
        found = diffs.of_operations(proposals.operations_of(self.proposal))
        # Of sharing, what matters is what git would see.
        return [
            each for each in found if not (self.kind.reach is Reach.SHARED and places.is_private(each.key))
        ]

    @property
    def diff_says_it(self) -> bool:
        """Whether the summary only quotes what the diff shows."""
        if self.kind.template or "headline" in self.proposal.details or len(self.differences) != 1:
            return False
        (only,) = self.differences
        return (only.after or only.before)[:30] in self.proposal.summary

    @property
    def first(self) -> list[diffs.Difference]:
        return self.differences[:SHOWN_PER_PROPOSAL]

    @property
    def rest(self) -> list[diffs.Difference]:
        return self.differences[SHOWN_PER_PROPOSAL:]


def inbox(request: HttpRequest) -> HttpResponse:
    found = _filtered(request)
    page = page_of(request, found, 25)
    # Marks arrive while the page is made. Each row is read once, so that Apply's count agrees with it.
    kinds = Counter(proposal.kind for proposal in page)
    choices = Counter(proposal.choice for proposal in page)
    shown = [proposal.pk for proposal in page]
    newest = max(shown, default=0)
    others = proposals.pending().exclude(pk__in=shown)
    groups = others.order_by().values_list("kind", "choice").annotate(Count("pk"), Max("pk"))
    for kind, choice, count, last in groups:
        newest = max(newest, last)
        kinds[kind] += count
        choices[choice] += count
    # The kind that is filtered by stays in the list, so that the page says why it is empty.
    if kind := request.GET.get("kind"):
        kinds[kind] += 0
    context = {
        "page": page,
        "total": kinds.total(),
        "approvable": found.exclude(kind__in=proposals.kinds_to_review()).count(),
        "tidied": request.GET.get("tidy", ""),
        "newest": newest,
        "rows": [Row(proposal) for proposal in page],
        "kinds": [(proposals.kind_named(name), count) for name, count in sorted(kinds.items())],
        "approved": choices[Proposal.Choice.APPROVE],
        "skipped": choices[Proposal.Choice.SKIP],
    }
    return render(request, "memory/inbox.html", context)


def _filtered(request: HttpRequest) -> QuerySet[Proposal]:
    found = proposals.pending()
    if kind := request.GET.get("kind"):
        found = found.filter(kind=kind)
    if subject := request.GET.get("tidy"):
        found = found.filter(details__tidy=subject)
    for word in request.GET.get("q", "").split()[:10]:
        found = found.filter(Q(summary__icontains=word) | Q(reason__icontains=word))
    return found


@action
def mark(request: HttpRequest) -> HttpResponse:
    chosen = Marks.of(request)
    for choice in set(chosen.values()):
        ids = [pk for pk in chosen if chosen[pk] == choice]
        proposals.mark(proposals.pending().filter(pk__in=ids), choice)
    return done()


@action
def mark_all(request: HttpRequest, newest: int) -> HttpResponse:
    """Not those that came after the page was shown."""
    found, choice = _filtered(request).filter(pk__lte=newest), Marked.of(request)["choice"]
    to_review = found.filter(kind__in=proposals.kinds_to_review()).exclude(choice=choice)
    if choice != Proposal.Choice.APPROVE or not (left := to_review.count()):
        proposals.mark(found, choice)
        return done()
    proposals.mark(found.exclude(kind__in=proposals.kinds_to_review()), choice)
    return done(f"Left unmarked: {left}. A skill, or an entry to share, is approved once you have read it.")


@action
def apply(request: HttpRequest) -> HttpResponse:
    with journal.lock:
        marked = (proposals.pending().filter(choice=choice).count() for choice in Proposal.Choice)
        require_seen(request, " ".join(map(str, marked)), "The marks")
        return told_of(proposals.apply_marked())


def told_of(settled: proposals.Settled, message: str = "") -> HttpResponse:
    if settled.refused and not (settled.applied or settled.skipped):
        raise NaseemError(str(settled))
    undo_url = reverse("undo_settling", args=[settled.batch]) if settled.can_be_undone else ""
    return done(message or str(settled), undo=undo_url)


@action
def undo(request: HttpRequest, batch: str) -> HttpResponse:
    return undoing(request, lambda force: proposals.unsettle(batch, force=force))


def skipped(request: HttpRequest) -> HttpResponse:
    page = page_of(request, proposals.skipped().order_by("-pk"), 25)
    return render(request, "memory/skipped.html", {"page": page, "rows": [Row(each) for each in page]})


@action
def put_back(request: HttpRequest, pk: int) -> HttpResponse:
    get_object_or_404(Proposal, pk=pk)
    return done(proposals.put_back([pk]))
