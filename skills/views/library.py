"""The Skills view and one skill's page."""

from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from core.config import settings
from core.errors import Stale
from core.files import read_bytes
from core.web import action, done, page_of
from memory import proposals
from memory.diffs import Difference
from memory.models import FileEdit
from memory.store.journal import digest
from skills import editing, library, links, matching, runs
from skills.importing.proposing import origin_of
from skills.library import Skill
from skills.manifest import FILE_NAME
from skills.models import Run
from skills.upkeep import RECOMMENDED

# A longer file is shown as plain text: rendering Markdown is slow.
RENDERED_CHARACTERS = 30_000


@dataclass(frozen=True)
class Row:
    """What skills/_row.html shows of a skill."""

    skill: Skill
    on: bool
    used: str

    @property
    def recommended(self) -> bool:
        return self.skill.name in RECOMMENDED

    @property
    def problems(self) -> list[str]:
        return links.problems_of(self.skill)


def rows_of(chosen: list[Skill]) -> list[Row]:
    on, usage = set(library.switched_on()), runs.usage()
    return [Row(skill, skill.name in on, runs.in_words(usage[skill.name])) for skill in chosen]


def skills(request: HttpRequest) -> HttpResponse:
    everything, on = library.all_skills(), set(library.switched_on())
    page = page_of(request, _filtered(request, everything), 30)
    context = {
        "page": page,
        "rows": rows_of(list(page)),
        "total": len(everything),
        "on": sum(skill.name in on for skill in everything),
        "recommended": [each.name for each in everything if each.name in RECOMMENDED and each.name not in on],
        "waiting": proposals.pending().filter(kind__contains="skill").count(),
        "learning": settings().learn_skills,
    }
    return render(request, "skills/skills.html", context)


def _filtered(request: HttpRequest, everything: list[Skill]) -> list[Skill]:
    """The order never depends on the switches, so that a row stays put under the pointer."""
    on, show = set(library.switched_on()), request.GET.get("show")
    kept = [
        skill for skill in everything if show not in ("on", "off") or (skill.name in on) == (show == "on")
    ]
    if query := request.GET.get("q", "").strip():
        return library.search(query, kept)
    return sorted(kept, key=lambda skill: skill.name not in RECOMMENDED)


def skill(request: HttpRequest, name: str) -> HttpResponse:
    if (found := library.find(name)) is None:
        last = FileEdit.objects.filter(key=library.key_of(name), change__complete=True).order_by("pk").last()
        return render(request, "skills/gone.html", {"name": name, "change": last and last.change})
    paths = library.paths_in(name)
    path = request.GET["file"] if request.GET.get("file") in paths else FILE_NAME
    editor = None if found.problem else _editor(name, path)
    text = found.manifest.body if path == FILE_NAME else editor and editor["text"]
    context = {
        "row": rows_of([found])[0],
        "triggers": matching.triggers_of(found),
        "origin": origin_of(name),
        "paths": paths,
        "path": path,
        "text": text,
        "rendered": path.endswith(".md") and len(text or "") < RENDERED_CHARACTERS,
        "editor": editor if "edit" in request.GET else None,
        "runs": Run.objects.filter(skill=name).order_by("-at")[:10],
    }
    return render(request, "skills/skill.html", context)


def _editor(name: str, path: str) -> dict[str, Any]:
    content = read_bytes(library.root() / name / path)
    text = library.text_of(content or b"")
    url = reverse("save_skill", args=[name])
    problem = "" if text is not None else "This file is not text."
    return {"key": path, "text": text, "version": digest(content), "problem": problem, "url": url}


@action
def switch(request: HttpRequest) -> HttpResponse:
    return done(change=editing.switch(request.GET.getlist("name"), request.POST.get("value") == "true"))


@action
def switch_matching(request: HttpRequest) -> HttpResponse:
    names = [each.name for each in _filtered(request, library.all_skills()) if not each.problem]
    return done(change=editing.switch(names, request.POST.get("value") == "true"))


@action
def save(request: HttpRequest, name: str) -> HttpResponse:
    path, typed = request.POST.get("key", ""), request.POST.get("text", "")
    try:
        return done("Saved.", editing.save(name, path, typed, request.POST.get("version", "")))
    except Stale:
        theirs = _editor(name, path)
        conflict = Difference(path, (theirs["text"] or "").replace("\r\n", "\n"), typed.replace("\r\n", "\n"))
        editor = {**theirs, "text": typed, "conflict": conflict}
        return render(request, "memory/_editor.html", {"editor": editor})


@action
def delete(request: HttpRequest, name: str) -> HttpResponse:
    return done(change=editing.delete(name))


@action
def widen(request: HttpRequest, name: str) -> HttpResponse:
    return done(change=editing.widen(name))
