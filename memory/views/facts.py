"""The Memory page: profiles, general facts and each project's."""

from collections import defaultdict
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from core.web import Edited, action, changed, done, merged, page_of
from memory import facts, profiles
from memory.models import Change
from memory.projects import all_projects, listed_projects
from memory.search import search_documents
from memory.store import journal, places, reading
from memory.tidy.project_headings import older_entries
from memory.views.choosing import chosen_project
from memory.views.entries import Words, newest_first, rows_of

SHOWN_PER_PROJECT = 3
SHOWN_PER_PROFILE = 20


def memory(request: HttpRequest) -> HttpResponse:
    pinned = facts.pinned_ids()
    if query := request.GET.get("q", "").strip():
        removed = {project.pk for project in all_projects() if project.removed}
        found = [hit for hit in search_documents(query) if places.project_id(hit.entry.key) not in removed]
        page = page_of(request, found)
        hits = [(hit, hit.entry.id in pinned) for hit in page]
        return render(request, "memory/search.html", {"query": query, "page": page, "hits": hits})
    general = reading.read(places.MEMORY)
    page = page_of(request, newest_first(general.entries, pinned), 25)
    layered = ((project, facts.project_documents(project)) for project in listed_projects())
    documents = [
        (p, facts.main_document(pair).showing(pair[0].entries + pair[1].entries)) for p, pair in layered
    ]
    latest = [entry for _, document in documents for entry in document.entries[-SHOWN_PER_PROJECT:]]
    in_profiles = [e for key in profiles.PROFILES for e in reading.read(key).entries[-SHOWN_PER_PROFILE:]]
    rows = defaultdict(list)
    for row in rows_of([*page, *reversed(latest), *in_profiles]):
        rows[places.layers_of(row.entry.key)[0]].append(row)
    context = {
        "profiles": [(editor_for(key), rows[key]) for key in profiles.PROFILES],
        "general": general,
        "page": page,
        "rows": rows[places.MEMORY],
        "has_older": bool(older_entries()),
        "in_projects": [
            (p, doc, rows[places.key_in(p, places.MEMORY)])
            for p, doc in documents
            if doc.entries or doc.problem
        ],
    }
    return render(request, "memory/memory.html", context)


def editor_for(key: str) -> dict[str, Any]:
    """The context of memory/_editor.html."""
    document = reading.read(key)
    return {"key": key, "text": document.text.replace("\r\n", "\n"), "problem": document.problem}


@action
def save(request: HttpRequest) -> HttpResponse:
    edited = Edited.of(request)
    if not places.is_document(edited["key"]):
        raise Http404
    with journal.lock:
        document = reading.read_strictly(edited["key"])
        text = merged(request, edited, document.text)
        change = profiles.save_document(document.key, text, journal.digest(document.content))
    return saved(edited, text, change)


def saved(edited: dict[str, Any], text: str, change: Change | None) -> HttpResponse:
    if change is None:
        return done(f"{edited['key']} already says this.")
    as_typed = text.splitlines() == edited["text"].splitlines()
    return done("Saved." if as_typed else "Saved, together with what was changed elsewhere.", change)


@action
def add(request: HttpRequest) -> HttpResponse:
    change = facts.add_fact(Words.of(request)["text"], chosen_project(request))
    return changed(change, "That is already there.")
