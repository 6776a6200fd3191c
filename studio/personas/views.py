"""The Personas pages."""

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from core.web import Fields, Text, action, changed, done, go_to
from memory.views.entries import rows_of
from memory.views.facts import editor_for
from studio.personas import profiles, training

SHOWN_PER_PART = 40
_HINTS = {
    profiles.SOUL: "Its core personality.",
    profiles.IDENTITY: "Who it is, in a line. Plans choose personas by this.",
    profiles.VOICE: "How it writes.",
    profiles.RULES: "When you correct it, the correction is kept here.",
    profiles.STRENGTHS: "What it is good at, and what it leaves alone.",
    profiles.CUSTOM: "Yours alone: Naseem never writes here.",
    profiles.SUMMARY: "What it has done lately. This rolls forward after each run.",
}


class NewPersona(Fields):
    name = Text()
    template = Text()


class Line(Fields):
    part = forms.ChoiceField(choices=[(part, part) for part in _HINTS])
    text = Text()


class Sample(Fields):
    sample = Text()


def personas(request: HttpRequest) -> HttpResponse:
    context = {"personas": profiles.all_personas(), "templates": list(profiles.templates())}
    return render(request, "personas/personas.html", context)


def persona_page(request: HttpRequest, name: str) -> HttpResponse:
    if (persona := profiles.find(name)) is None:
        raise Http404
    shown = {part: entries[-SHOWN_PER_PART:] for part, entries in persona.parts.items()}
    rows = iter(rows_of([entry for entries in shown.values() for entry in entries]))
    parts = [
        {
            "name": part,
            "hint": _HINTS[part],
            "rows": [(next(rows), profiles.words_of(entry)) for entry in entries],
            "older": len(persona.parts[part]) - len(entries),
        }
        for part, entries in shown.items()
    ]
    context = {"persona": persona, "parts": parts, "editor": editor_for(persona.key)}
    return render(request, "personas/persona.html", context)


@action
def create(request: HttpRequest) -> HttpResponse:
    sent = NewPersona.of(request)
    persona = profiles.create(sent["name"], sent["template"])
    return go_to(reverse("persona", args=[persona.name]))


@action
def add_line(request: HttpRequest, name: str) -> HttpResponse:
    sent = Line.of(request)
    return changed(
        profiles.add_line(profiles.named(name), sent["part"], sent["text"]), "That is already there."
    )


@action
def train(request: HttpRequest, name: str) -> HttpResponse:
    change, how = training.train(name, Sample.of(request)["sample"])
    return done(how, change)


@action
def delete(request: HttpRequest, name: str) -> HttpResponse:
    return changed(profiles.delete(profiles.named(name)))
