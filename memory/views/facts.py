"""The Memory page: profiles, general facts and each project's."""

from collections import defaultdict
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from core.errors import Stale
from core.web import action, done, page_of
from memory import facts, profiles
from memory.diffs import Difference
from memory.projects import all_projects
from memory.search import search_documents
from memory.store import places, reading
from memory.store.journal import digest
from memory.tidy.older import older_entries
from memory.views.choosing import chosen_project
from memory.views.entries import newest_first, rows_of

SHOWN_PER_PROJECT = 3


def memory(request: HttpRequest) -> HttpResponse:
    pinned = facts.pinned_ids()
    if query := request.GET.get("q", "").strip():
        page = page_of(request, search_documents(query))
        hits = [(hit, hit.entry.id in pinned) for hit in page]
        return render(request, "memory/search.html", {"query": query, "page": page, "hits": hits})
    general = reading.read(places.MEMORY)
    page = page_of(request, newest_first(general.entries, pinned), 25)
    both = ((p, [e for each in facts.project_documents(p) for e in each.entries]) for p in all_projects())
    documents = [(p, facts.main_document(p).showing(entries)) for p, entries in both]
    latest = [entry for _, document in documents for entry in document.entries[-SHOWN_PER_PROJECT:]]
    rows = defaultdict(list)
    for row in rows_of([*page, *reversed(latest)]):
        rows[places.layers_of(row.entry.key)[0]].append(row)
    context = {
        "editors": [editor_for(key) for key in profiles.PROFILES],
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
    return {
        "key": key,
        "text": document.text,
        "version": digest(document.content),
        "problem": document.problem,
    }


@action
def save(request: HttpRequest) -> HttpResponse:
    key, typed = request.POST.get("key", ""), request.POST.get("text", "")
    if not places.is_document(key):
        raise Http404
    try:
        return done("Saved.", profiles.save_document(key, typed, request.POST.get("version", "")))
    except Stale:
        theirs = editor_for(key)
        conflict = Difference(key, theirs["text"].replace("\r\n", "\n"), typed.replace("\r\n", "\n"))
        return render(
            request, "memory/_editor.html", {"editor": {**theirs, "text": typed, "conflict": conflict}}
        )


@action
def add(request: HttpRequest) -> HttpResponse:
    change = facts.add_fact(request.POST.get("text", ""), chosen_project(request))
    return done("" if change else "That is already there.", change)
