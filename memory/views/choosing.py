from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from memory.models import Project


def chosen_project(request: HttpRequest) -> Project | None:
    """The project named by the `project` field or parameter."""
    pk = request.POST.get("project") or request.GET.get("project") or ""
    return get_object_or_404(Project, pk=pk) if pk.isdecimal() else None
