"""What the dashboard's views share.

A page is a plain GET. An action is a POST that answers with `done`: the browser shows the message,
fetches the page again and morphs it in place, just as it does on a live event.
"""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect, trigger_client_event

from core.errors import NaseemError
from core.text.excerpts import excerpt
from core.text.redaction import redact

Arguments = ParamSpec("Arguments")
Item = TypeVar("Item")
View = Callable[Concatenate[HttpRequest, Arguments], HttpResponse]


class Undoable(Protocol):
    pk: Any
    batch: Any
    summary: Any


def action(view: View[Arguments]) -> View[Arguments]:
    """POST only, and a NaseemError is shown to the person with their typing left in place."""

    @wraps(view)
    def guarded(request: HttpRequest, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> HttpResponse:
        try:
            return view(request, *args, **kwargs)
        except NaseemError as error:
            return _tell("failed", message=redact(str(error))[:1000])

    return require_POST(guarded)


def done(message: str = "", change: Undoable | None = None) -> HttpResponse:
    """With a change, the message comes with Undo, for its whole batch, and defaults to its summary."""
    undo = reverse("undo", args=[change.pk]) + "?all" * bool(change.batch) if change else None
    return _tell("done", message=excerpt(message or (change.summary if change else ""), 400), undo=undo)


def ask(question: str, button: str, url: str) -> HttpResponse:
    """Asks the person to confirm, then posts to `url`."""
    return _tell("ask", question=question, button=button, url=url)


def go_to(url: str) -> HttpResponse:
    return HttpResponseClientRedirect(url)


def page_of(request: HttpRequest, items: Sequence[Item] | QuerySet[Any], size: int = 40) -> Page[Any]:
    return Paginator(items, size).get_page(request.GET.get("page"))


def _tell(event: str, **details: str | None) -> HttpResponse:
    return trigger_client_event(HttpResponse(status=204), f"naseem:{event}", details)
