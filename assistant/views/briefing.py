"""What an agent would be told, and what agents were told."""

import os

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from assistant.briefing.compose import BUDGET_TOKENS, compose
from assistant.briefing.sections import Audience
from assistant.models import Receipt
from assistant.recall import telling
from core.web import action, done, page_of
from memory.views.choosing import chosen_project


def preview(request: HttpRequest) -> HttpResponse:
    project = chosen_project(request)
    briefing = compose(Audience(project, environment=os.environ))
    receipts, only_recalls = Receipt.objects.filter(project=project).order_by("-pk"), "recalls" in request.GET
    context = {
        "chosen": project,
        "briefing": briefing,
        "left_out": dict(briefing.left_out),
        "budget": BUDGET_TOKENS,
        "page": page_of(request, receipts.exclude(subject="") if only_recalls else receipts, 10),
        "only_recalls": only_recalls,
        "unhelpful": telling.unhelpful_subjects(),
    }
    return render(request, "assistant/briefing.html", context)


@action
def unhelpful(request: HttpRequest, pk: int) -> HttpResponse:
    return done(telling.mark_unhelpful(pk, request.POST.get("on") == "true"))
