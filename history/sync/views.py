"""The Sync section of Settings."""

from pathlib import Path

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from core.web import Fields, Text, action, confirm, done
from history.sync import remotes, run
from history.sync.models import Remote


class Address(Fields):
    url = Text()


def sync_page(request: HttpRequest) -> HttpResponse:
    return render(
        request,
        "settings/sync.html",
        {"remotes": Remote.objects.all(), "syncing": "".join(run.syncing.copy())},
    )


@action
def add(request: HttpRequest) -> HttpResponse:
    remotes.add_remote("origin", Address.of(request)["url"], Path.home())
    return done("Added. Nothing is sent until you sync.")


@action
def remove(request: HttpRequest, name: str) -> HttpResponse:
    question = f"Stop syncing with {name}? The repository and this machine both keep what they have."
    confirm(request, question, "Remove")
    remotes.remove_remote(name)
    return done(f"Removed {name}.")


@action
def sync_now(request: HttpRequest, name: str) -> HttpResponse:
    return done(" ".join(run.sync(remotes.remotes_named(name)[0], {}).lines()))
