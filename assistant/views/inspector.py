"""The Knowledge inspector: all that an agent in one project has, on one page."""

import os

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from agents import connections
from assistant.briefing.compose import BUDGET_TOKENS, compose
from assistant.briefing.sections import Audience
from assistant.tool_specs import TOOLS
from memory import facts
from memory.store import places, reading
from memory.store.entries import Entry
from memory.views.choosing import chosen_project
from skills import library
from skills.views.library import rows_of

SHOWN = 12


def inspector(request: HttpRequest) -> HttpResponse:
    project, query = chosen_project(request), request.GET.get("q", "").strip()
    words = query.casefold().split()
    briefing = compose(Audience(project, environment=os.environ))

    def has_words(text: str) -> bool:
        return all(word in text.casefold() for word in words)

    def group(title: str, entries: list[Entry]) -> list[dict[str, object]]:
        found = [entry for entry in entries if has_words(entry.text)] if words else entries
        shown = [(entry, entry.id in briefing.included) for entry in found[-SHOWN:]]
        return (
            [{"title": title, "total": len(found), "shown": shown, "more": len(found[:-SHOWN])}]
            if found
            else []
        )

    skills = library.search(query, [each for each in library.enabled_skills() if each.serves(project)])
    context = {
        "chosen": project,
        "briefing": briefing,
        "budget": BUDGET_TOKENS,
        "memory": [
            *group("The agent's profile", reading.read(places.AGENT).entries),
            *group("About you", reading.read(places.USER).entries),
            *group("True everywhere", facts.general_entries()),
            *group("This project", facts.project_entries(project)),
        ],
        "lessons": [
            *group("Everywhere", facts.general_entries(places.LESSONS)),
            *group("This project", facts.project_entries(project, places.LESSONS)),
        ],
        "skills": rows_of(skills[:SHOWN]),
        "more_skills": max(len(skills) - SHOWN, 0),
        "folders": connections.skills_folders().items(),
        "tools": [tool for tool in TOOLS if has_words(f"{tool.name} {tool.description}")],
    }
    return render(request, "assistant/inspector.html", context)
