"""The Knowledge inspector: all that an agent in one project has, on one page."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from agents import connections
from assistant.briefing.compose import BUDGET_TOKENS, compose
from assistant.tool_specs import TOOLS
from assistant.views.briefing import chosen_audience
from core.text.spelling import forgiving
from memory import facts
from memory.store import places, reading
from memory.store.entries import Entry
from skills import library
from skills.views.library import rows_of

SHOWN = 12


def inspector(request: HttpRequest) -> HttpResponse:
    audience, choices = chosen_audience(request)
    project, query, briefing = audience.project, request.GET.get("q", "").strip(), compose(audience)
    in_memory = reverse("memory", query={"q": query} if query else None)
    in_project = reverse("project", args=[project.pk]) if project and not query else in_memory
    in_lessons = reverse("lessons", query={"project": project.pk if project else "", "q": query})

    def group(title: str, entries: list[Entry], url: str) -> list[dict[str, object]]:
        has_words = forgiving(query, [entry.text for entry in entries])
        found = [entry for entry in entries if has_words(entry.text)] if query else entries
        shown = [(entry, entry.id in briefing.included) for entry in found[-SHOWN:]]
        return (
            [{"title": title, "total": len(found), "shown": shown, "url": url, "more": len(found[:-SHOWN])}]
            if found
            else []
        )

    skills = library.search(query, [each for each in library.enabled_skills() if each.serves(project)])
    context = {
        **choices,
        "briefing": briefing,
        "budget": BUDGET_TOKENS,
        "memory": [
            *group("The agent's profile", reading.read(places.AGENT).entries, in_memory),
            *group("About you", reading.read(places.USER).entries, in_memory),
            *group("True everywhere", facts.general_entries(), in_memory),
            *group("This project", facts.project_entries(project), in_project),
        ],
        "lessons": [
            *group("Everywhere", facts.general_entries(places.LESSONS), in_lessons),
            *group("This project", facts.project_entries(project, places.LESSONS), in_lessons),
        ],
        "skills": rows_of(skills[:SHOWN]),
        "more_skills": max(len(skills) - SHOWN, 0),
        "folders": connections.skills_folders().items(),
        "tools": [tool for tool in TOOLS if forgiving(query, ())(f"{tool.name} {tool.description}")],
    }
    return render(request, "assistant/inspector.html", context)
