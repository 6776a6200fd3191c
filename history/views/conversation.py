"""One conversation: reading it, committing a range of it, and forgetting it."""

import itertools
from dataclasses import dataclass
from datetime import datetime

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from agents.messages import Message, message_id, message_number
from agents.resuming import resume_command
from core.text.excerpts import excerpt
from core.text.plurals import counted
from core.web import Fields, Text, action, confirm, done, go_to, page_of
from history import commits, forgetting, reply_lines, scope, staging
from history.conversations import conversation_of, fetch_messages, find_conversation, outline

PAGE = 60
# A message longer than this is shown as plain text: rendering Markdown is slow.
RENDERED = 8000


class Stretch(Fields):
    first = forms.CharField()
    last = forms.CharField()
    message = Text()


@dataclass(frozen=True)
class Block:
    """A spoken message, or a run of reasoning and tool calls that is shown folded."""

    messages: list[Message]
    folded: bool
    # From `reply_lines`.
    line: str = ""

    @property
    def first(self) -> Message:
        return self.messages[0]

    @property
    def stamp(self) -> str:
        return f"{datetime.fromtimestamp(self.first.at):%-d %b, %H:%M}"

    @property
    def summary(self) -> str:
        tools = [message.detail.name for message in self.messages if message.kind == "call"]
        parts = ["Subagent"] * bool(self.first.thread)
        parts += ["Reasoning"] * any(message.kind == "thought" for message in self.messages)
        if tools:
            parts.append(f"{counted(len(tools), 'tool call')}: {', '.join(dict.fromkeys(tools))}")
        return " · ".join(parts) or excerpt(self.first.labelled) or "Tool output"

    @property
    def troubles(self) -> list[str]:
        outcomes = [message.detail.outcome for message in self.messages if message.detail.outcome != "ok"]
        return [f"{outcomes.count(outcome)} {outcome}" for outcome in dict.fromkeys(outcomes)]


def _blocks(session: str, messages: list[Message]) -> list[Block]:
    def run_of(message: Message) -> tuple[str, int]:
        stands_alone = not message.thread and message.kind not in ("thought", "call", "result", "skill")
        return message.thread, message.number if stands_alone else 0

    lines, runs = reply_lines.lines_for(session, messages), itertools.groupby(messages, run_of)
    return [Block(list(run), not alone, lines.get(alone, "")) for (_, alone), run in runs]


def conversation(request: HttpRequest, session: str) -> HttpResponse:
    found = find_conversation(session)
    if found is None:
        return render(request, "history/gone.html", status=404)
    numbers = outline(found)
    page = page_of(request, numbers, PAGE)
    ticked = set(map(message_number, request.GET.getlist("pick")))
    places = [place for place, number in enumerate(numbers) if number in ticked]
    selected = numbers[places[0] : places[-1] + 1] if places else []
    context = {
        "conversation": found,
        "title": excerpt(found.title, 120),
        "owner": scope.project_of(found.cwd),
        "parent": find_conversation(found.parent),
        "resume": resume_command(found.agent, found.session, found.cwd),
        "page": page,
        "blocks": _blocks(session, fetch_messages(list(page))),
        "rendered": RENDERED,
        "sought": message_number(request.GET.get("at", "")),
        "ticked": ticked,
        "ticked_elsewhere": [message_id(number) for number in ticked & (set(numbers) - set(page))],
        "selected": set(selected),
        "ends": selected and (message_id(selected[0]), message_id(selected[-1])),
        "committed": staging.committed_numbers(found),
    }
    return render(request, "history/conversation.html", context)


def at_message(request: HttpRequest, id: str) -> HttpResponse:
    found = conversation_of(message_number(id))
    if found is None:
        return render(request, "history/gone.html", status=404)
    page = outline(found).index(message_number(id)) // PAGE + 1
    return redirect(f"{reverse('conversation', args=[found.session])}?page={page}&at={id}#{id}")


@action
def commit_range(request: HttpRequest, session: str) -> HttpResponse:
    found, sent = scope.conversation_named(session), Stretch.of(request)
    numbers = staging.message_range(found, sent["first"], sent["last"])
    made = commits.create_commit(found, fetch_messages(numbers), sent["message"])
    return go_to(reverse("commit", args=[made.hash]), done("Committed."))


@action
def forget(request: HttpRequest, session: str) -> HttpResponse:
    found = scope.conversation_named(session)
    question = "Forget this conversation for good, with its commits and quotes? This cannot be undone."
    confirm(request, question, "Forget it")
    purged = forgetting.purge_conversations([found.session])
    return go_to(reverse("history"), done(f"Forgotten for good. {purged}"))
