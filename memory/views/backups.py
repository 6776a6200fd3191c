"""The Backups tab of Settings."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from core.web import action, confirm, done
from memory import backups


def listing(request: HttpRequest) -> HttpResponse:
    context = {"backups": backups.list_backups(), "folder": backups.backups_folder(), "kept": backups.KEPT}
    return render(request, "settings/backups.html", context)


@action
def restore(request: HttpRequest, name: str) -> HttpResponse:
    if effect := backups.effect_of_restoring(name):
        confirm(request, f"{effect} You can undo it.", "Restore")
    restored = backups.restore_backup(name)
    return done(str(restored), restored.change)
