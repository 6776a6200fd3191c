"""Choosing a project or a scope."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from core.web import Fields
from memory.models import Project, Scope

_SCOPES = {
    Scope.GENERAL: "Everywhere",
    Scope.USER: "About you",
    Scope.PRINCIPLE: "The assistant's principles",
}


class Place(Fields):
    """What the menu of places sends: a project, or else a scope."""

    project = forms.ModelChoiceField(Project.objects.all(), required=False)
    scope = forms.ChoiceField(choices=_SCOPES, required=False)


def chosen_project(request: HttpRequest) -> Project | None:
    """The project named by the `project` field or parameter."""
    pk = request.POST.get("project") or request.GET.get("project") or ""
    return get_object_or_404(Project, pk=pk) if pk.isdecimal() else None


def menu_of_places(
    request: HttpRequest, title: str, url: str, scopes: list[Scope], current: int | None = None
) -> HttpResponse:
    """Every project but the `current` one, and these scopes."""
    shown = [(scope, label) for scope, label in _SCOPES.items() if scope in scopes]
    context = {"title": title, "url": url, "scopes": shown, "current": current}
    return render(request, "memory/_move_menu.html", context)
