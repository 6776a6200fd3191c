"""The Lessons page."""

from dataclasses import dataclass

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from lessons import editing
from lessons.book import Lesson
from lessons.chart import bars
from lessons.record import Record, records_of, wordings
from memory import facts
from memory.caller import Caller
from memory.judgement.words import fold
from memory.models import Change, EntryEdit, Project
from memory.projects import all_projects
from memory.store import places, reading
from memory.views.entries import newest_first
from memory.web import action, chosen_project, done, page_of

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
            page, shown, records_of(shown), _origins(shown), strict=True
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


def _origins(shown: list[Lesson]) -> list[Change | None]:
    """The change that first wrote each, whose evidence outlives edits and moves."""
    firsts = [wordings(lesson)[-1] for lesson in shown]
    added = EntryEdit.objects.filter(key__endswith=places.LESSONS, after__in=firsts, change__undone=False)
    edits = list(added.select_related("change").order_by("-pk"))
    moved = set(
        EntryEdit.objects.filter(change__in=[e.change_id for e in edits]).values_list(
            "change", "before", "key"
        )
    )
    return [_first_written(lesson, text, edits, moved) for lesson, text in zip(shown, firsts, strict=True)]


def _first_written(
    lesson: Lesson, text: str, edits: list[EntryEdit], moved: set[tuple[int, str, str]]
) -> Change | None:
    key = lesson.entry.key
    for edit in edits:
        if (edit.after, edit.key) == (text, key) and not edit.before.startswith(text):
            came_from = next(
                (k for change, before, k in moved if (change, before) == (edit.change_id, text)), ""
            )
            if not came_from:
                return edit.change
            key = came_from
    return None


@action
def add(request: HttpRequest) -> HttpResponse:
    text, tool = request.POST.get("text", ""), request.POST.get("tool", "")
    project = chosen_project(request)
    added = editing.add_lesson(text, project, tool, Caller(is_person=True))
    return done(change=added) if isinstance(added, Change) else done("That is already there.")


@action
def stop(request: HttpRequest, lesson_id: str) -> HttpResponse:
    return done(change=editing.stop_first(lesson_id, on=request.POST.get("on") == "true"))
