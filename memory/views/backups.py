"""The Backups tab of Settings."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from core.web import action, ask, done
from memory import backups


def listing(request: HttpRequest) -> HttpResponse:
    context = {"backups": backups.list_backups(), "folder": backups.backups_folder(), "kept": backups.KEPT}
    return render(request, "settings/backups.html", context)


@action
def restore(request: HttpRequest, name: str) -> HttpResponse:
    if "confirmed" not in request.GET:
        question = "Put these files back as they were? What was filed since goes, and Undo brings it back."
        return ask(question, "Restore", f"{request.path}?confirmed")
    restored = backups.restore_backup(name)
    return done(str(restored), restored.change)
