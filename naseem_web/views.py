"""The frame of the dashboard: sidebar, home and general settings."""

import os
from collections import Counter
from functools import cache
from typing import Any

from django.conf import settings as django_settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import cache_control
from django.views.static import serve

from assistant.connect.views import is_first_run
from core import config, health, meaning
from core.home import home
from core.web import Switch, Value, action, done
from memory import choices, privacy, proposals, purging
from memory.projects import all_projects, listed_projects


def sidebar(request: HttpRequest) -> dict[str, Any]:
    """Each value is a function, so that a fragment without the sidebar makes none of its queries."""

    def shared_names() -> set[str]:
        return {
            name for name, count in Counter(project.name for project in all_projects()).items() if count > 1
        }

    return {
        "projects": listed_projects,
        "projects_by_id": cache(lambda: {project.pk: project for project in all_projects()}),
        "shared_names": cache(shared_names),
        "inbox_count": cache(proposals.pending().count),
        "paused": cache(privacy.paused),
        "warnings": lambda: health.warnings(os.environ),
        "settings": config.settings,
        "last_purge": lambda: max(choices.saved().purged.values(), default=""),
    }


def start(request: HttpRequest) -> HttpResponse:
    return redirect("welcome" if is_first_run() else "recent")


def general_settings(request: HttpRequest) -> HttpResponse:
    return render(request, "settings/general.html", {"data_folder": home(), "embeddings": meaning.ready()})


@action
def change_setting(request: HttpRequest, name: str) -> HttpResponse:
    config.change_setting(name, Value.of(request)["value"])
    return done("Saved.")


@action
def switch_pause(request: HttpRequest) -> HttpResponse:
    if Switch.of(request)["value"]:
        privacy.pause()
        return done("Off the record.")
    privacy.resume()
    return done("Back on the record.")


@action
def purge_draft(request: HttpRequest) -> HttpResponse:
    return JsonResponse(purging.without_purged(request.POST.dict()))


@cache_control(private=True, max_age=300)
def static_file(request: HttpRequest, path: str) -> HttpResponseBase:
    return serve(request, path, document_root=str(django_settings.STATIC_FOLDER))
