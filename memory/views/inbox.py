"""The Inbox: approve or skip each proposal, then Apply."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from django.db.models import Count, Max, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from core.errors import NaseemError
from core.web import action, done, page_of
from memory import diffs, proposals
from memory.models import Proposal

SHOWN_PER_PROPOSAL = 12


@dataclass(frozen=True)
class Row:
    proposal: Proposal

    @property
    def kind(self) -> proposals.Kind:
        return proposals.kind_named(self.proposal.kind)

    @cached_property
    def differences(self) -> list[diffs.Difference]:
        return list(diffs.of_operations(proposals.operations_of(self.proposal)))

    @property
    def first(self) -> list[diffs.Difference]:
        return self.differences[:SHOWN_PER_PROPOSAL]

    @property
    def rest(self) -> list[diffs.Difference]:
        return self.differences[SHOWN_PER_PROPOSAL:]


def inbox(request: HttpRequest) -> HttpResponse:
    page = page_of(request, _filtered(request), 25)
    kinds: Counter[str] = Counter()
    choices: Counter[str] = Counter()
    newest = 0
    groups = proposals.pending().order_by().values_list("kind", "choice").annotate(Count("pk"), Max("pk"))
    for kind, choice, count, last in groups:
        newest = max(newest, last)
        kinds[kind] += count
        choices[choice] += count
    context = {
        "page": page,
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
    for word in request.GET.get("q", "").split()[:10]:
        found = found.filter(Q(summary__icontains=word) | Q(reason__icontains=word))
    return found


@action
def mark(request: HttpRequest) -> HttpResponse:
    """Each field is a proposal's id, with its choice."""
    chosen = {pk: request.POST[pk] for pk in request.POST if pk.isdecimal()}
    for choice in set(chosen.values()):
        ids = [pk for pk in chosen if chosen[pk] == choice]
        proposals.mark(proposals.pending().filter(pk__in=ids), str(choice))
    return done()


@action
def mark_all(request: HttpRequest, newest: int) -> HttpResponse:
    """Not those that came after the page was shown."""
    proposals.mark(_filtered(request).filter(pk__lte=newest), request.POST.get("choice", ""))
    return done()


@action
def apply(request: HttpRequest) -> HttpResponse:
    settled = proposals.apply_marked()
    if settled.refused and not settled.applied:
        raise NaseemError(str(settled))
    return done(str(settled), settled.change)
