"""The Lessons page, and the page on which a lesson's stop rule is tried and set."""

from dataclasses import dataclass
from itertools import compress
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from core.errors import NaseemError
from core.text.spelling import forgiving
from core.web import Fields, Text, Tick, action, changed, done, go_to, page_of
from lessons import editing
from lessons.book import Lesson, distinct, documents_for
from lessons.chart import bars
from lessons.record import Record, origins_of, records_of
from lessons.stopping import preview
from lessons.stopping.stop_rule import CLAUSES, StopRule, rule_from
from memory import facts
from memory.caller import Caller
from memory.models import Change, Project
from memory.projects import listed_projects
from memory.views.choosing import chosen_project
from memory.views.entries import newest_first

PER_PAGE = 20
_LABELS = {
    "deny": "Deny every time",
    "allow": "Allow all the same",
    "pause": "Pause once a conversation",
    "allow_after": "Allow once the agent has run",
    "deny_edits": "Deny edits to",
    "pause_edits": "Pause edits to",
    "deny_tools": "Deny the tool",
    "pause_tools": "Pause the tool",
}
_ALWAYS_SHOWN = ("deny", "allow", "pause", "allow_after", "deny_edits")


class NewLesson(Fields):
    text = Text()
    tool = Text(max_length=200)


class TypedRule(Fields):
    typed = Text()

    def __init__(self, sent: dict[str, Any]) -> None:
        super().__init__(sent)
        self.fields.update({name: Text() for name in CLAUSES})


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
        return list(
            dict.fromkeys(
                [*map(str, (rule.avoid or (*rule.watch, *rule.about))), *rule.keep, *rule.watch_files]
            )
        )[:4]


def lessons(request: HttpRequest) -> HttpResponse:
    chosen, query = chosen_project(request), request.GET.get("q", "").strip()
    homes = [chosen, None] if chosen else [None, *listed_projects()]
    files = [(home, documents_for(home)[bool(home) :]) for home in homes]
    pinned = facts.pinned_ids()
    listed = [
        (home, entry)
        for home, documents in files
        for entry in newest_first(
            [each.entry for each in distinct(e for d in documents for e in d.entries)], pinned
        )
        if not (chosen and entry.owner and not facts.owned_by(entry.owner, chosen))
    ]
    if query:
        texts = [f"{entry.section} {entry.text}" for _, entry in listed]
        listed = list(compress(listed, map(forgiving(query, texts), texts)))
    page = page_of(request, listed, PER_PAGE)
    shown = [Lesson(entry) for _, entry in page]
    rows = [
        Row(lesson, home, record, lesson.entry.id in pinned, origin)
        for (home, _), lesson, record, origin in zip(
            page, shown, records_of(shown), origins_of(shown), strict=True
        )
    ]
    problems = [each.problem for home, documents in files if not home or home.available for each in documents]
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
    sent = NewLesson.of(request)
    added = editing.add_lesson(sent["text"], chosen_project(request), sent["tool"], Caller(is_person=True))
    return changed(added if isinstance(added, Change) else None, "That is already there.")


def stop_rule(request: HttpRequest, lesson_id: str) -> HttpResponse:
    """The form writes its fields to the address, so the examples follow what is typed."""
    try:
        lesson = editing.find_lesson(lesson_id)
    except NaseemError:
        return redirect("lessons")
    typed = {name: "\n".join(getattr(lesson.stop_rule, name)) for name in CLAUSES}
    shown = [name for name in _LABELS if typed[name] or name in _ALWAYS_SHOWN]
    if "typed" in request.GET:
        typed = {name: request.GET.get(name, "") for name in CLAUSES}
    line, problem = request.GET.get("command", ""), ""
    try:
        rule = rule_from({name: text.splitlines() for name, text in typed.items()})
    except NaseemError as error:
        rule, problem = StopRule(), str(error)
    context = {
        "lesson": lesson,
        "fields": [(name, _LABELS[name], typed[name]) for name in shown],
        "rule": rule,
        "problem": problem,
        "examples": preview.examples(lesson, rule) if rule else {},
        "command": line,
        "verdict": preview.tried(lesson, rule, line) if line.strip() and not problem else "",
    }
    return render(request, "lessons/stop_rule.html", context)


@action
def stop(request: HttpRequest, lesson_id: str) -> HttpResponse:
    """The switch alone turns it off. To go on it needs a rule, which the person is shown first."""
    lesson = editing.find_lesson(lesson_id)
    if not Tick.of(request)["on"]:
        return changed(editing.stop_first(lesson, None), "It is off already.")
    sent = TypedRule.of(request)
    if not sent["typed"]:
        return go_to(reverse("stop_rule", args=[lesson_id]))
    rule = rule_from({name: sent[name].splitlines() for name in CLAUSES})
    return go_to(reverse("lessons"), done("It is on, with this rule.", editing.stop_first(lesson, rule)))
