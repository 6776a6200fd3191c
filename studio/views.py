"""The Studio tab of Settings: notes, policies and guests."""

from typing import cast

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django_htmx.http import trigger_client_event

from core.web import action, done, page_of
from memory.models import By
from memory.store import places, reading
from studio import guests, notes, policies
from studio.models import GuestLink


def studio(request: HttpRequest) -> HttpResponse:
    context = {
        "page": page_of(request, notes.all_notes(), notes.MOST_NOTES),
        "problem": reading.read(places.STUDIO).problem,
        "most": notes.MOST_NOTES,
        "kinds": notes.KINDS,
        "policies": policies.POLICIES,
        "links": GuestLink.objects.order_by("-pk"),
    }
    return render(request, "settings/studio.html", context)


@action
def add_note(request: HttpRequest) -> HttpResponse:
    kind, summary, detail = (request.POST.get(name, "") for name in ("kind", "summary", "detail"))
    change = notes.add_note(cast(notes.Kind, kind), summary, detail, By.YOU)
    return done("" if change else "That is already there.", change)


@action
def set_policy(request: HttpRequest, name: str) -> HttpResponse:
    policies.set_policy(name, request.POST.get("value", ""))
    return done("Saved.")


@action
def invite(request: HttpRequest) -> HttpResponse:
    link, path = guests.invite(request.POST.get("label", ""), "policies" in request.POST)
    shown = render(
        request, "settings/_guest_link.html", {"link": link, "url": request.build_absolute_uri(path)}
    )
    return trigger_client_event(shown, "naseem:done", {"message": ""})


@action
def grant(request: HttpRequest, pk: int) -> HttpResponse:
    guests.grant_policies(pk, request.POST.get("value") == "true")
    return done("Saved.")


@action
def revoke(request: HttpRequest, pk: int) -> HttpResponse:
    guests.revoke(pk)
    return done("Revoked. That link no longer opens.")
