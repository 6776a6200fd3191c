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
    if "confirmed" not in request.GET and (effect := backups.effect_of_restoring(name)):
        return ask(f"{effect} You can undo it.", "Restore", f"{request.path}?confirmed")
    restored = backups.restore_backup(name)
    return done(str(restored), restored.change)
