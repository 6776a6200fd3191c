"""The History page: activity and conversations, or the hits of a search."""

from contextlib import suppress
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from agents.services import services
from core.errors import NaseemError
from core.text.excerpts import excerpt
from core.web import number_in, page_of
from history import scope
from history.conversations import agents_with_conversations, conversations_in, newest_numbers
from history.incoming import sweep
from history.search.filters import CONVERSATION, ROLE_CHOICES, Filters, between
from history.search.hits import MessageMatch, search_history
from memory.views.choosing import chosen_project

HITS = 30
# How deep each search goes. A deeper one may rank differently, so it only adds to what the last one found.
DEPTHS = (HITS + 1, 10 * HITS + 1, 100 * HITS)


def history(request: HttpRequest) -> HttpResponse:
    asked, chosen = request.GET, chosen_project(request)
    since = until = None
    # A date that is still being typed filters nothing.
    with suppress(NaseemError):
        since, until = between(asked.get("since", ""), asked.get("until", ""))
    in_view = scope.seen_from(chosen, everywhere=chosen is None)
    roles = ROLE_CHOICES["all"] if asked.get("tools") else CONVERSATION
    filters = Filters(in_view, roles, asked.get("agent", ""), since, until)
    query = asked.get("q", "")
    context = _hits(request, query, filters) if query.strip() else _conversations(request, filters)
    context |= {
        "chosen": chosen,
        "agents": agents_with_conversations(),
        "services": " or ".join(kind.title for kind in services()),
        "importing": sweep.imports.running,
        "filtered": any(asked.values()),
    }
    return render(request, "history/history.html", context)


def _hits(request: HttpRequest, query: str, filters: Filters) -> dict[str, Any]:
    wanted = HITS * number_in(request, "page")
    found: dict[str, MessageMatch] = {}
    for depth in DEPTHS:
        hits, elsewhere = search_history(query, filters, depth, as_typed=True)
        found |= {hit.id: hit for hit in hits}
        if len(hits) < depth or len(found) > wanted:
            break
    page = page_of(request, list(found.values()), HITS)
    rows = [(hit, excerpt(hit.found.title, 60), scope.project_of(hit.found.cwd)) for hit in page]
    return {"hits": rows, "elsewhere": elsewhere, "page": page, "open_ended": len(hits) == depth}


def _conversations(request: HttpRequest, filters: Filters) -> dict[str, Any]:
    numbers = newest_numbers(
        scope.folders_in_view(filters.folder), filters.agent, filters.since, filters.until
    )
    if not numbers:
        return {}
    from history.activity import activity

    page = page_of(request, numbers, 30)
    rows = [
        (each, excerpt(each.title, 120), scope.project_of(each.cwd)) for each in conversations_in(list(page))
    ]
    return {"page": page, "conversations": rows, "activity": activity(filters)}
