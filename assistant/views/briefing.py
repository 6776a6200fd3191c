"""What an agent would be told, and what agents were told."""

import os

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from assistant.briefing.compose import BUDGET_TOKENS, compose
from assistant.briefing.sections import Audience
from assistant.models import Receipt
from core.web import page_of
from memory.views.choosing import chosen_project


def preview(request: HttpRequest) -> HttpResponse:
    project = chosen_project(request)
    briefing = compose(Audience(project, environment=os.environ))
    context = {
        "chosen": project,
        "briefing": briefing,
        "left_out": dict(briefing.left_out),
        "budget": BUDGET_TOKENS,
        "page": page_of(request, Receipt.objects.filter(project=project).order_by("-pk"), 10),
    }
    return render(request, "assistant/briefing.html", context)
