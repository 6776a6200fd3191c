"""The chat's pages and actions."""

from bisect import bisect_right
from dataclasses import dataclass, field
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from core import llm
from core.errors import NaseemError, Stale
from core.web import Fields, Text, action, confirm, done, go_to, number_in, page_of
from history.forgetting import purge_conversations
from memory import proposals
from memory.caller import Caller
from memory.models import By, Change, Proposal
from memory.views.choosing import chosen_project
from skills import library
from studio.chat import runs
from studio.chat.live import running, runs_of, unkept
from studio.chat.models import Chat, Run
from studio.personas.profiles import SUMMARY, all_personas

RUNS_A_PAGE = 15
_PERSON = Caller(is_person=True)


class Mode(Fields):
    mode = forms.ChoiceField(choices=[("approval", ""), ("autonomous", "")], required=False)


class Prompt(Mode):
    prompt = Text(strip=False)
    kind = forms.ChoiceField(choices=Run.Kind, required=False)
    persona = Text()


class Answer(Fields):
    choice = Text()
    reason = Text()


@dataclass
class Exchange:
    """A run, with what came of it."""

    run: Run
    filed: list[Change] = field(default_factory=list)
    proposed: list[Proposal] = field(default_factory=list)

    @property
    def followed(self) -> list[tuple[str, library.Skill | None, bool]]:
        return [(name, library.find(name), name in library.switched_on()) for name in self.run.skills]


def _in_view() -> QuerySet[Chat]:
    """An excluded project's chats are hidden, as in History, but for those held in memory since."""
    hidden = Chat.objects.filter(project__keep_history=False).exclude(pk__in=[*running, *unkept], runs=None)
    return Chat.objects.select_related("project").exclude(pk__in=hidden)


def chats(request: HttpRequest) -> HttpResponse:
    page = page_of(request, _in_view().order_by("-active_at"), 20)
    busy = {session: live.run.is_waiting for session, live in list(running.items())}
    rows = [(chat, busy.get(chat.session)) for chat in page]
    shown = {"page": page, "rows": rows, "chosen": chosen_project(request), "personas": all_personas()}
    return render(request, "chat/chats.html", shown | _composer(Run.Kind.CHAT))


def chat(request: HttpRequest, session: str) -> HttpResponse:
    found = _in_view().filter(pk=session).first()
    if found is None:
        return redirect("chats")
    pages = number_in(request, "pages")
    most = pages * RUNS_A_PAGE
    latest = runs_of(found, most + 1)
    shown = {
        "chat": found,
        "exchanges": _exchanges(session, latest[-most:]),
        "more_pages": pages + 1 if len(latest) > most else None,
        "busy": any(run.state == Run.State.RUNNING for run in latest),
    }
    orchestrating = latest and latest[-1].kind == Run.Kind.ORCHESTRATE
    return render(
        request, "chat/chat.html", shown | _composer(latest[-1].kind if orchestrating else Run.Kind.CHAT)
    )


def _composer(kind: str) -> dict[str, Any]:
    return {"has_model": llm.configured(), "kinds": Run.Kind.choices, "kind": kind}


def _exchanges(session: str, shown: list[Run]) -> list[Exchange]:
    """Whatever was filed from this chat belongs to the latest run that had started when it was said."""
    exchanges = [Exchange(run) for run in shown]
    # The journal's times are rounded.
    starts = [run.started - 0.001 for run in shown]
    changes = Change.objects.filter(session=session, complete=True, undoes=None).exclude(by=By.YOU)
    changes = changes.exclude(entry_edits__section=SUMMARY)
    for change in changes.order_by("pk"):
        if at := bisect_right(starts, change.said_at.timestamp()):
            exchanges[at - 1].filed.append(change)
    for proposal in proposals.pending().filter(session=session):
        if at := bisect_right(starts, proposal.said_at.timestamp()):
            exchanges[at - 1].proposed.append(proposal)
    return exchanges


@action
def begin(request: HttpRequest) -> HttpResponse:
    sent = Prompt.of(request)
    new = Chat(
        project=chosen_project(request), persona=sent["persona"], autonomous=sent["mode"] == "autonomous"
    )
    _send(request, new)
    return go_to(reverse("chat", args=[new.session]))


@action
def send(request: HttpRequest, session: str) -> HttpResponse:
    _send(request, get_object_or_404(Chat, pk=session))
    return done()


def _send(request: HttpRequest, chat: Chat) -> None:
    sent = Prompt.of(request)
    runs.start(chat, sent["prompt"], sent["kind"] or Run.Kind.CHAT, _PERSON, attended=True)


@action
def try_again(request: HttpRequest, session: str) -> HttpResponse:
    latest = runs_of(get_object_or_404(Chat, pk=session), 1)
    if not latest or not latest[0].problem:
        raise Stale("That has been tried again already.")
    runs.try_again(latest[0], _PERSON)
    return done()


@action
def answer(request: HttpRequest, session: str, step: str) -> HttpResponse:
    if (live := running.get(session)) is None:
        raise NaseemError("That run has ended.")
    sent = Answer.of(request)
    live.answer(step, sent["choice"], sent["reason"])
    return done()


@action
def stop(request: HttpRequest, session: str) -> HttpResponse:
    if live := running.get(session):
        live.stop()
    return done()


@action
def set_mode(request: HttpRequest, session: str) -> HttpResponse:
    autonomous = Mode.of(request)["mode"] == "autonomous"
    Chat.objects.filter(pk=session).update(autonomous=autonomous)
    return done(
        "Edits and commands go ahead, as far as the policies allow." if autonomous else "Approval mode."
    )


@action
def delete(request: HttpRequest, session: str) -> HttpResponse:
    found = get_object_or_404(Chat, pk=session)
    question = "Delete this chat, here and in History? What was filed from it stays. This cannot be undone."
    confirm(request, question, "Delete it")
    purge_conversations([found.session], keep_commits=True)
    return go_to(reverse("chats"), done("The chat is deleted."))
