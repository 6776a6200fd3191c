"""A project's page and menu."""

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from core import events
from core.web import Fields, Switch, action, done, go_to
from memory.models import Project
from memory.projects import add_project, set_removed

_SWITCHES = {"learn_lessons": "Learning lessons", "keep_history": "Keeping conversations", "recall": "Recall"}


class Folder(Fields):
    path = forms.CharField(label="Folder", max_length=4096)


def menu(request: HttpRequest, pk: int) -> HttpResponse:
    project = get_object_or_404(Project, pk=pk)
    return render(request, "memory/_project_menu.html", {"project": project})


@action
def switch(request: HttpRequest, pk: int, name: str) -> HttpResponse:
    project, on = get_object_or_404(Project, pk=pk), Switch.of(request)["value"]
    if name not in _SWITCHES:
        raise Http404
    Project.objects.filter(pk=pk).update(**{name: on})
    events.publish("projects")
    return done(f"{_SWITCHES[name]} is {'on' if on else 'off'} in {project.name}.")


@action
def add(request: HttpRequest) -> HttpResponse:
    return go_to(reverse("project", args=[add_project(Folder.of(request)["path"]).pk]))


@action
def remove(request: HttpRequest, pk: int) -> HttpResponse:
    project, removed = get_object_or_404(Project, pk=pk), Switch.of(request)["value"]
    set_removed(project, removed)
    if not removed:
        return done(f"{project.name} is back.")
    message = f"Removed {project.name} from Naseem's lists. Its files and conversations stay."
    answer = done(message, undo=f"{request.path}?value=false")
    is_open = reverse("project", args=[pk]) in request.headers.get("HX-Current-URL", "")
    return go_to(reverse("memory"), answer) if is_open else answer
