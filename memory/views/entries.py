"""Actions on one entry, in whichever document it stands."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from core.desktop import open_file
from core.errors import NaseemError, Stale
from core.web import action, done
from memory import facts
from memory.models import Change
from memory.store import places, reading
from memory.store.entries import Entry
from memory.views.choosing import chosen_project


@dataclass(frozen=True)
class Row:
    """What memory/_entries.html shows of an entry."""

    entry: Entry
    pinned: bool
    origin: Change | None


def rows_of(entries: Sequence[Entry]) -> list[Row]:
    pinned, origins = facts.pinned_ids(), facts.origins(entries)
    return [Row(entry, entry.id in pinned, origins.get(entry.id)) for entry in entries]


def newest_first(entries: Sequence[Entry], pinned: set[str]) -> list[Entry]:
    newest = entries[::-1]
    return sorted(newest, key=lambda entry: entry.id not in pinned)


def edit_form(request: HttpRequest, entry_id: str) -> HttpResponse:
    return _fragment(request, "memory/_entry_form.html", entry_id)


def move_menu(request: HttpRequest, entry_id: str) -> HttpResponse:
    return _fragment(request, "memory/_move_menu.html", entry_id)


def _fragment(request: HttpRequest, template: str, entry_id: str) -> HttpResponse:
    try:
        entry = reading.find_entry(entry_id)
    except NaseemError:
        return done("That entry has just changed.")
    return render(request, template, {"entry": entry, "current": places.project_id(entry.key)})


@action
def edit(request: HttpRequest, entry_id: str) -> HttpResponse:
    try:
        entry = reading.find_entry(entry_id)
    except NaseemError as error:
        raise Stale("This entry was changed elsewhere while you typed. Your text is still here.") from error
    return done(change=facts.edit_entry(entry, request.POST.get("text", "")))


@action
def delete(request: HttpRequest, entry_id: str) -> HttpResponse:
    return done(change=facts.forget_entry(reading.find_entry(entry_id)))


@action
def pin(request: HttpRequest, entry_id: str) -> HttpResponse:
    entry = reading.find_entry(entry_id)
    pinned = entry.id not in facts.pinned_ids()
    facts.set_pinned(entry, pinned)
    return done("Pinned: it goes first in every briefing." if pinned else "Unpinned.")


@action
def move(request: HttpRequest, entry_id: str) -> HttpResponse:
    return done(change=facts.move_entry(reading.find_entry(entry_id), chosen_project(request)))


@action
def open_in_editor(request: HttpRequest) -> HttpResponse:
    path = places.path_of(request.POST.get("key", ""))
    open_file(path)
    return done(f"Opened {path}")
