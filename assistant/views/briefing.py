"""What an agent would be told, and what agents were told."""

import os
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from agents.catalog import as_connected, connectable_agents
from agents.connections import connections
from assistant.briefing.compose import BUDGET_TOKENS, compose
from assistant.briefing.sections import Audience
from assistant.models import Receipt
from assistant.recall import telling
from core.web import Tick, action, done, page_of
from memory.views.choosing import chosen_project


def chosen_audience(request: HttpRequest) -> tuple[Audience, dict[str, Any]]:
    """With the context of assistant/_audience.html. Agents load different rule files, which are left out."""
    project, connected = chosen_project(request), connections()
    agents = sorted(connectable_agents(os.environ), key=lambda each: each.name not in connected)
    agent = next((each for each in agents if each.name == request.GET.get("agent")), agents[0])
    audience = Audience(
        project, agent=agent.name, environment={**os.environ, **as_connected(agent).environment}
    )
    return audience, {"chosen": project, "agents": agents, "agent": agent}


def preview(request: HttpRequest) -> HttpResponse:
    audience, choices = chosen_audience(request)
    project, briefing = audience.project, compose(audience)
    receipts, only_recalls = Receipt.objects.filter(project=project).order_by("-pk"), "recalls" in request.GET
    context = {
        **choices,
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
    return done(telling.mark_unhelpful(pk, Tick.of(request)["on"]))
