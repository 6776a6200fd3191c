"""A project's page and menu."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from core import events
from core.web import action, done, go_to
from memory.models import Project
from memory.projects import add_project


def menu(request: HttpRequest, pk: int) -> HttpResponse:
    project = get_object_or_404(Project, pk=pk)
    return render(request, "memory/_project_menu.html", {"project": project})


@action
def switch(request: HttpRequest, pk: int, name: str) -> HttpResponse:
    get_object_or_404(Project, pk=pk)
    on = request.POST.get("on") == "true"
    if name not in ("learn_lessons", "keep_history", "recall"):
        raise Http404
    Project.objects.filter(pk=pk).update(**{name: on})
    events.publish("projects")
    return done("Saved.")


@action
def add(request: HttpRequest) -> HttpResponse:
    return go_to(reverse("project", args=[add_project(request.POST.get("path", "").strip()).pk]))
