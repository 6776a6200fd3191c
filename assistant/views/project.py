"""A project's home: where work stopped, its memory, lessons and conversations, and what agents were told."""

from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.db.models import Count, Q, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone

from assistant.models import Receipt
from assistant.recall.handoff import latest_among
from assistant.recall.reach import conversations_of
from assistant.recall.telling import unhelpful_subjects
from core.errors import Unavailable
from core.text.excerpts import excerpt
from core.web import page_of
from history.conversations import conversations_in
from memory import facts
from memory.models import Project
from memory.store import places
from memory.views.entries import newest_first, rows_of

SHOWN = 5
WEEK = timedelta(days=7)


def home(request: HttpRequest, pk: int) -> HttpResponse:
    project, pinned = get_object_or_404(Project, pk=pk), facts.pinned_ids()
    page = page_of(request, newest_first(facts.project_entries(project), pinned))
    lessons = newest_first(facts.project_entries(project, places.LESSONS), pinned)
    this_week = Receipt.objects.filter(project=project, at__gte=timezone.now() - WEEK)
    context = {
        "project": project,
        "document": facts.main_document(facts.project_documents(project)),
        "page": page,
        "rows": rows_of(page),
        "lessons": lessons[:SHOWN],
        "lesson_count": len(lessons),
        "week": this_week.aggregate(
            briefings=Count("pk", filter=Q(subject="")),
            recalls=Count("pk", filter=~Q(subject="")),
            tokens=Sum("tokens"),
        ),
        "recalls": this_week.exclude(subject="").order_by("-pk")[:SHOWN],
        "unhelpful": unhelpful_subjects(),
    }
    # Memory stays within reach while History is damaged.
    with suppress(Unavailable):
        context |= _from_history(project)
    return render(request, "assistant/project.html", context)


def _from_history(project: Project) -> dict[str, Any]:
    numbers = conversations_of(project)
    latest = latest_among(numbers, however_slight=True)
    return {
        "latest": latest,
        "about": latest and excerpt(latest.about, 140),
        "stopped": latest and latest.stopped(420),
        "conversations": [(each, excerpt(each.title, 100)) for each in conversations_in(numbers[:SHOWN])],
        "conversation_count": len(numbers),
    }
