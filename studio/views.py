"""The Studio tab of Settings: notes, policies and guests."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django_htmx.http import trigger_client_event

from core.web import Fields, Switch, Text, Value, action, changed, done, page_of
from memory.models import By
from memory.store import places, reading
from studio import guests, notes, policies
from studio.models import GuestLink


class NewNote(Fields):
    kind = forms.ChoiceField(choices=[(kind, kind) for kind in notes.KINDS])
    summary = Text()
    detail = Text()


class Guest(Fields):
    label = Text()
    policies = forms.BooleanField(required=False)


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
    sent = NewNote.of(request)
    return changed(
        notes.add_note(sent["kind"], sent["summary"], sent["detail"], By.YOU), "That is already there."
    )


@action
def set_policy(request: HttpRequest, name: str) -> HttpResponse:
    policies.set_policy(name, Value.of(request)["value"])
    return done("Saved.")


@action
def invite(request: HttpRequest) -> HttpResponse:
    sent = Guest.of(request)
    link, path = guests.invite(sent["label"], sent["policies"])
    shown = render(
        request, "settings/_guest_link.html", {"link": link, "url": request.build_absolute_uri(path)}
    )
    return trigger_client_event(shown, "naseem:done", {"message": ""})


@action
def grant(request: HttpRequest, pk: int) -> HttpResponse:
    guests.grant_policies(get_object_or_404(GuestLink, pk=pk).pk, Switch.of(request)["value"])
    return done("Saved.")


@action
def revoke(request: HttpRequest, pk: int) -> HttpResponse:
    guests.revoke(pk)
    return done("Revoked. That link no longer opens.")
