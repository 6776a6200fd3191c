"""What the dashboard's views share.

A page is a plain GET. An action is a POST that answers with `done`: the browser shows the message,
fetches the page again and morphs it in place, just as it does on a live event.

An action names the state that it wants and the state that was seen, never "the other one" or "whatever
is there", so that a repeat or a second tab cannot make it do something else.
"""

import hashlib
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar, cast

from django import forms
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect, trigger_client_event

from core.errors import Conflict, NaseemError, Stale
from core.text.excerpts import excerpt
from core.text.line_merge import Keep, merge_lines
from core.text.redaction import redact

Arguments = ParamSpec("Arguments")
Item = TypeVar("Item")
View = Callable[Concatenate[HttpRequest, Arguments], HttpResponse]


class Undoable(Protocol):
    pk: Any
    batch: Any
    summary: Any


class Fields(forms.Form):
    """What an action is sent, in the body or in the address."""

    @classmethod
    def of(cls, request: HttpRequest) -> dict[str, Any]:
        """The clean values. Raises a NaseemError that names the first field that is wrong."""
        form = cls(request.GET.dict() | request.POST.dict())
        for name, errors in form.errors.items():
            raise NaseemError(f"{form[name].label}: {errors[0]}")
        return form.cleaned_data


class Text(forms.CharField):
    """May be empty: what it is passed to knows its limits, and words the refusal."""

    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, **options)


class Switch(Fields):
    value = forms.TypedChoiceField(
        choices=[("true", ""), ("false", "")], coerce=lambda value: value == "true"
    )


class Tick(Fields):
    """A switch or a box that sends nothing when it is off."""

    on = forms.BooleanField(required=False)


class Value(Fields):
    value = Text()


class Edited(Fields):
    """What memory/_editor.html sends: the text as it was shown, and as it is now."""

    key = forms.CharField(strip=False)
    base = Text(strip=False)
    text = Text(strip=False)


class _Seen(Fields):
    seen = Text()


class _Unconfirmed(Exception):
    def __init__(self, question: str, button: str) -> None:
        super().__init__(question)
        self.button = button


def action(view: View[Arguments]) -> View[Arguments]:
    """POST only, and a NaseemError is shown to the person with their typing left in place."""
    return require_POST(fragment(view))


def fragment(view: View[Arguments]) -> View[Arguments]:
    """For a part of a page that is fetched on demand, such as a menu. A NaseemError shows in its place."""

    @wraps(view)
    def guarded(request: HttpRequest, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> HttpResponse:
        try:
            return view(request, *args, **kwargs)
        except Conflict as conflict:
            return _offer_both(request, conflict)
        except _Unconfirmed as unconfirmed:
            return ask(str(unconfirmed), unconfirmed.button, f"{request.path}?confirmed")
        except NaseemError as error:
            return _tell("failed", message=redact(str(error))[:1000])

    return guarded


def done(message: str = "", change: Undoable | None = None, *, undo: str = "") -> HttpResponse:
    """With a change, the message comes with Undo, for its whole batch, and defaults to its summary.

    `undo` is the address of an action that takes back what was no change to a file.
    """
    if change and not undo:
        undo = reverse("undo", args=[change.pk]) + "?all" * bool(change.batch)
    message = excerpt(message or (change.summary if change else ""), 400)
    return _tell("done", message=message, undo=undo or None)


def changed(change: Undoable | None, otherwise: str = "Nothing needed changing.") -> HttpResponse:
    """Says what the journal says of it."""
    return done("" if change else otherwise, change)


def ask(question: str, button: str, url: str) -> HttpResponse:
    """Asks the person to confirm, then posts to `url`."""
    return _tell("ask", question=question, choices={button: url})


def confirm(request: HttpRequest, question: str, button: str) -> None:
    """Returns once the person has pressed `button`. Until then the action ends here, and asks."""
    if "confirmed" not in request.GET:
        raise _Unconfirmed(question, button)


def go_to(url: str, then: HttpResponse | None = None) -> HttpResponse:
    """`then` is a `done`, which the next page shows."""
    return HttpResponseClientRedirect(url, headers={"HX-Trigger": then["HX-Trigger"]} if then else None)


def require_seen(request: HttpRequest, now: object, what: str) -> None:
    """For an action on many things: its `seen` field says what the page showed of them."""
    if _Seen.of(request)["seen"] not in ("", str(now)):
        raise Stale(f"{what} changed just now, so nothing was done. Look again.")


def chosen_side(request: HttpRequest, conflict: Conflict) -> Keep:
    """The person's answer to this very conflict. Raises it while there is none."""
    keep = request.GET.get("keep")
    if keep not in ("mine", "theirs", "both") or request.GET.get("conflict") != _mark(conflict):
        raise conflict
    return cast(Keep, keep)


def merged(request: HttpRequest, edited: dict[str, Any], current: str) -> str:
    """What was typed in an editor, with whatever else has been done to its file meanwhile."""
    result = merge_lines(edited["base"], edited["text"], current)
    if not result.clashes:
        return result.text
    mine, theirs = ("\n".join(side) for side in zip(*result.clashes, strict=True))
    message = f"Conflict: these lines of {edited['key']} were changed elsewhere too. Nothing is saved yet."
    keep = chosen_side(request, Conflict(message, mine, theirs))
    return merge_lines(edited["base"], edited["text"], current, keep).text


def number_in(request: HttpRequest, name: str) -> int:
    """A page's number or the like, from the address. What is no such number counts as 1."""
    typed = request.GET.get(name, "")
    return max(int(typed), 1) if typed.isdecimal() and len(typed) < 9 else 1


def page_of(request: HttpRequest, items: Sequence[Item] | QuerySet[Any], size: int = 40) -> Page[Any]:
    return Paginator(items, size).get_page(request.GET.get("page"))


def _offer_both(request: HttpRequest, conflict: Conflict) -> HttpResponse:
    answers = ("theirs", "mine", "both") if conflict.mine and conflict.theirs else ("theirs", "mine")
    choices = {f"Keep {keep}": f"{request.path}?keep={keep}&conflict={_mark(conflict)}" for keep in answers}
    sides = {"Mine": conflict.mine, "Theirs": conflict.theirs}
    # The answer travels in a header, which has no room for a whole file.
    shown = {name: redact(text)[:1500] or "(removed)" for name, text in sides.items()}
    return _tell("ask", question=str(conflict), choices=choices, sides=shown)


def _mark(conflict: Conflict) -> str:
    return hashlib.sha256(conflict.theirs.encode(errors="replace")).hexdigest()[:12]


def _tell(event: str, **details: object) -> HttpResponse:
    return trigger_client_event(HttpResponse(status=204), f"naseem:{event}", details)
