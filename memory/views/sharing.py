"""Sharing a project's memory through git."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from core.errors import NaseemError
from core.web import Fields, Text, Tick, action, changed, confirm, done, go_to, page_of
from memory.models import Project
from memory.store.layers import in_context
from memory.team import sharing
from memory.team.sensitive import sensitivity


class Previewed(Fields):
    version = Text()


def preview(request: HttpRequest, pk: int) -> HttpResponse:
    project = get_object_or_404(Project, pk=pk)
    try:
        seen = sharing.preview(project)
        context = {"preview": seen, "page": page_of(request, seen.shared, 100)}
    except NaseemError as error:
        return render(request, "memory/share.html", {"project": project, "problem": str(error)})
    return render(request, "memory/share.html", {"project": project, **context})


@action
def share_project(request: HttpRequest, pk: int) -> HttpResponse:
    sharing.share_project(get_object_or_404(Project, pk=pk), Previewed.of(request)["version"] or "none")
    return go_to(reverse("project", args=[pk]), done("Shared. Commit the naseem/ folder when you are ready."))


@action
def keep_out_of_git(request: HttpRequest, pk: int) -> HttpResponse:
    """The switch in the project's menu. Turning it off only leads to the preview."""
    project = get_object_or_404(Project, pk=pk)
    if Tick.of(request)["on"]:
        return done(sharing.keep_out_of_git(project))
    return go_to(reverse("share_preview", args=[pk]))


@action
def share_entry(request: HttpRequest, entry_id: str) -> HttpResponse:
    entry = sharing.entry_named(entry_id)
    if about := sensitivity(in_context(entry)):
        question = f"This seems to be about {about}. Once it is committed, git's history keeps it for good."
        confirm(request, question, "Share anyway")
    return changed(sharing.share_entry(entry))


@action
def keep_private(request: HttpRequest, entry_id: str) -> HttpResponse:
    return changed(sharing.keep_entry_private(sharing.entry_named(entry_id)), "It stays private.")
