"""The Skills view and one skill's page."""

from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from core.config import settings
from core.files import read_bytes
from core.web import Edited, Switch, action, changed, merged, page_of, require_seen
from memory import proposals
from memory.models import FileEdit
from memory.store import journal
from memory.views.facts import saved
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
    return {"key": path, "text": text and text.replace("\r\n", "\n"), "problem": problem, "url": url}


@action
def switch(request: HttpRequest) -> HttpResponse:
    on = Switch.of(request)["value"]
    return changed(editing.switch(request.GET.getlist("name"), on), f"It is {'on' if on else 'off'} already.")


@action
def switch_matching(request: HttpRequest) -> HttpResponse:
    listed = _filtered(request, library.all_skills())
    require_seen(request, len(listed), "The list of skills")
    names = [each.name for each in listed if not each.problem]
    return changed(editing.switch(names, Switch.of(request)["value"]))


@action
def save(request: HttpRequest, name: str) -> HttpResponse:
    edited = Edited.of(request)
    with journal.lock:
        content = editing.content_of(name, edited["key"])
        text = merged(request, edited, library.text_of(content) or "")
        return saved(edited, text, editing.save(name, edited["key"], text, journal.digest(content)))


@action
def delete(request: HttpRequest, name: str) -> HttpResponse:
    return changed(editing.delete(name))


@action
def widen(request: HttpRequest, name: str) -> HttpResponse:
    return changed(editing.widen(name), "It applies in every project already.")
