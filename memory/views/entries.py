"""Actions on one entry, in whichever document it stands."""

from collections.abc import Sequence
from dataclasses import dataclass

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from core.desktop import open_file
from core.errors import Conflict, Stale
from core.web import Fields, Text, action, changed, chosen_side, done, fragment
from memory import disputes, facts
from memory.filing.merging import scope_of
from memory.models import By, Change, Scope
from memory.store import changes, journal, layers, lineage, places
from memory.store.entries import Entry
from memory.store.operations import Add
from memory.store.routing import Reach
from memory.views.choosing import Place, menu_of_places


class Pinning(Fields):
    value = forms.ChoiceField(choices=[("true", "Pin"), ("false", "Unpin")], required=False)


class File(Fields):
    key = forms.CharField()


class Words(Fields):
    text = Text()


@dataclass(frozen=True)
class Row:
    """What memory/_entries.html shows of an entry."""

    entry: Entry
    pinned: bool
    origin: Change | None
    disputed: bool


def rows_of(entries: Sequence[Entry]) -> list[Row]:
    pinned, origins, disputed = facts.pinned_ids(), facts.origins(entries), disputes.warnings()
    return [Row(entry, entry.id in pinned, origins.get(entry.id), entry.id in disputed) for entry in entries]


def newest_first(entries: Sequence[Entry], pinned: set[str]) -> list[Entry]:
    newest = entries[::-1]
    return sorted(newest, key=lambda entry: entry.id not in pinned)


@fragment
def edit_form(request: HttpRequest, row: str) -> HttpResponse:
    """A draft may be for an entry that has changed since. Saving it then offers both."""
    try:
        text = facts.entry_seen_as(row).text
    except Stale:
        departure = lineage.last_departure(row.partition("-")[0])
        text = departure.before if departure else ""
    return render(request, "memory/_entry_form.html", {"row": row, "text": text})


@fragment
def move_menu(request: HttpRequest, row: str) -> HttpResponse:
    entry = facts.entry_seen_as(row)
    here = Scope.GENERAL if entry.key == places.LESSONS and not entry.owner else scope_of(entry)
    scopes = [scope for scope in facts.scopes_for(entry) if scope != here]
    url = reverse("move_entry", args=[row])
    return menu_of_places(request, "Move it to", url, scopes, places.project_id(entry.key))


@action
def edit(request: HttpRequest, row: str) -> HttpResponse:
    text = Words.of(request)["text"]
    with journal.lock:
        try:
            entry = facts.entry_seen_as(row)
        except Stale:
            return changed(_edit_what_it_became(request, row.partition("-")[0], text))
        return changed(facts.edit_entry(entry, text))


def _edit_what_it_became(request: HttpRequest, entry_id: str, text: str) -> Change | None:
    now, was = facts.entry_now(entry_id), lineage.last_departure(entry_id)
    if now and (now.id == entry_id or (was and now.text in (was.before, text))):
        return facts.edit_entry(now, text)
    message = "Conflict: this entry was changed elsewhere while you typed. Nothing is saved yet."
    keep = chosen_side(request, Conflict(message, text, now.text if now else ""))
    if keep == "theirs":
        return None
    if now and keep == "mine":
        return facts.edit_entry(now, text)
    if now:
        addition = Add(now.key, text, layers.heading(now))
    else:
        addition = Add(was.key, text, was.section) if was else Add(places.MEMORY, text)
    return changes.apply([addition], by=By.YOU, reach=Reach.EDITED)


@action
def delete(request: HttpRequest, row: str) -> HttpResponse:
    with journal.lock:
        return changed(facts.delete_line(facts.entry_seen_as(row)))


@action
def pin(request: HttpRequest, row: str) -> HttpResponse:
    pinned = Pinning.of(request)["value"] != "false"
    with journal.lock:
        facts.set_pinned(facts.entry_seen_as(row), pinned)
    message = "Pinned: when there is no room for everything, it is kept first." if pinned else "Unpinned."
    return done(message, undo=f"{request.path}?value={'false' if pinned else 'true'}")


@action
def move(request: HttpRequest, row: str) -> HttpResponse:
    place = Place.of(request)
    with journal.lock:
        change = facts.move_entry(facts.entry_seen_as(row), place["project"], place["scope"])
    return changed(change, "It is there already.")


@action
def open_in_editor(request: HttpRequest) -> HttpResponse:
    path = places.path_of(File.of(request)["key"])
    open_file(path)
    return done(f"Opened {path}")
