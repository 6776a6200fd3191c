"""Importing from the dashboard, and the review of any proposal that writes a skill."""

from pathlib import Path

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from core.errors import NaseemError
from core.web import Fields, Text, action
from memory import proposals
from memory.models import Proposal
from memory.views.inbox import told_of
from skills import library
from skills.importing.proposing import KIND, import_skills
from skills.reviewing import review_of


class Source(Fields):
    source = Text()


class Verdict(Fields):
    choice = forms.ChoiceField(choices=Proposal.Choice)


def import_page(request: HttpRequest) -> HttpResponse:
    return render(request, "skills/import.html")


@action
def run_import(request: HttpRequest) -> HttpResponse:
    report = import_skills(Source.of(request)["source"], Path.home())
    explained = sorted(
        (each for each in report.skills if each.reason), key=lambda each: each.outcome != "refused"
    )
    waiting = [each for each in report.skills if each.proposal]
    context = {"report": report, "explained": explained, "waiting": waiting, "kind": KIND}
    return render(request, "skills/_report.html", context)


def review(request: HttpRequest, pk: int) -> HttpResponse:
    proposal = get_object_or_404(Proposal, pk=pk)
    try:
        reviewed = review_of(proposal)
    except NaseemError as error:
        raise Http404 from error
    following = proposals.pending().filter(kind=proposal.kind, pk__gt=pk).values_list("pk", flat=True).first()
    stays_on = reviewed.name in library.switched_on() and (reviewed.is_update or proposal.kind != KIND)
    context = {"proposal": proposal, "review": reviewed, "next": following, "stays_on": stays_on}
    return render(request, "skills/review.html", context)


@action
def settle(request: HttpRequest, pk: int) -> HttpResponse:
    approving = Verdict.of(request)["choice"] == Proposal.Choice.APPROVE
    settled = proposals.settle(approve=[pk]) if approving else proposals.settle(skip=[pk])
    return told_of(settled, settled.change.summary if settled.change else "")
