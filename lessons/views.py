"""The Lessons page."""

from dataclasses import dataclass

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from core.text.words import fold
from core.web import action, done, page_of
from lessons import editing
from lessons.book import Lesson
from lessons.chart import bars
from lessons.record import Record, origins_of, records_of
from memory import facts
from memory.caller import Caller
from memory.models import Change, Project
from memory.projects import all_projects
from memory.store import places, reading
from memory.views.choosing import chosen_project
from memory.views.entries import newest_first

PER_PAGE = 20


@dataclass(frozen=True)
class Row:
    lesson: Lesson
    project: Project | None
    record: Record
    pinned: bool
    origin: Change | None

    @property
    def chart(self) -> dict[str, str]:
        return bars(self.record)

    @property
    def triggers(self) -> list[str]:
        rule = self.lesson.rule
        return list(dict.fromkeys([*map(str, (*rule.avoid, *rule.watch)), *rule.keep, *rule.watch_files]))[:4]


def lessons(request: HttpRequest) -> HttpResponse:
    chosen, query = chosen_project(request), request.GET.get("q", "").strip()
    homes = [chosen, None] if chosen else [None, *all_projects()]
    documents = [(home, reading.read(places.key_in(home, places.LESSONS), home)) for home in homes]
    pinned, words = facts.pinned_ids(), fold(query).split()
    listed = [
        (home, entry)
        for home, document in documents
        for entry in newest_first(document.entries, pinned)
        if not (chosen and entry.owner and not facts.owned_by(entry.owner, chosen))
        and all(word in fold(f"{entry.section} {entry.text}") for word in words)
    ]
    page = page_of(request, listed, PER_PAGE)
    shown = [Lesson(entry) for _, entry in page]
    rows = [
        Row(lesson, home, record, lesson.entry.id in pinned, origin)
        for (home, _), lesson, record, origin in zip(
            page, shown, records_of(shown), origins_of(shown), strict=True
        )
    ]
    problems = [document.problem for home, document in documents if not home or home.available]
    context = {
        "page": page,
        "rows": rows,
        "chosen": chosen,
        "query": query,
        "problems": filter(None, problems),
    }
    return render(request, "lessons/lessons.html", context)


@action
def add(request: HttpRequest) -> HttpResponse:
    text, tool = request.POST.get("text", ""), request.POST.get("tool", "")
    project = chosen_project(request)
    added = editing.add_lesson(text, project, tool, Caller(is_person=True))
    return done(change=added) if isinstance(added, Change) else done("That is already there.")


@action
def stop(request: HttpRequest, lesson_id: str) -> HttpResponse:
    return done(change=editing.stop_first(lesson_id, on=request.POST.get("on") == "true"))
