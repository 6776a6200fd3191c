"""Answering one message: a chat, an orchestration or a review."""

from collections.abc import Iterator

from pydantic_ai.messages import (
    ModelMessage,
    ModelRequest,
    ModelResponse,
    TextPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)

from agents.readers.content import clip
from skills import library
from studio.chat import orchestration, review
from studio.chat.agent import converse
from studio.chat.instructions import REVIEW_SKILL, instructions_for
from studio.chat.live import Live, runs_of
from studio.chat.models import Run
from studio.chat.toolbox import ACTING, tools_for

RUNS_REMEMBERED = 50
CHARACTERS_REMEMBERED = 60_000


def answer(live: Live, depth: str) -> None:
    run = live.run
    if run.kind == Run.Kind.REVIEW:
        review.on_request(live, depth)
        return
    instructions, tools = instructions_for(live, live.chat.persona, run.prompt), tools_for(live)
    if run.kind == Run.Kind.ORCHESTRATE:
        instructions += f"\n\n{orchestration.instructions()}"
        tools = [*(tool for tool in tools if tool not in ACTING), orchestration.TOOL]
    elif live.chat.project and REVIEW_SKILL in library.switched_on():
        tools.append(review.TOOL)
    converse(live, run, instructions, run.prompt, tools, earlier=_earlier(live))


def _earlier(live: Live) -> list[ModelMessage]:
    """The chat so far, as many of its latest runs as fit. Made afresh, so any model can take up any chat."""
    messages: list[ModelMessage] = []
    room = CHARACTERS_REMEMBERED
    for run in reversed(runs_of(live.chat, RUNS_REMEMBERED)[:-1]):
        if run.prompt == live.run.prompt and not run.steps:
            continue
        calls = (step for step in run.steps if step.kind == "call")
        room -= len(run.prompt + run.reply) + sum(len(f"{s.arguments}{clip(s.text)}") for s in calls)
        if room < 0 and messages:
            break
        messages[:0] = _replay(run)
    return messages


def _replay(run: Run) -> Iterator[ModelMessage]:
    yield ModelRequest([UserPromptPart(run.prompt)])
    for step in run.steps:
        if step.kind == "text" and step.text.strip():
            yield ModelResponse([TextPart(step.text)])
        elif step.kind == "call":
            answer = clip(step.text) + "\n(Stopped.)" * (step.state == "stopped")
            yield ModelResponse([ToolCallPart(step.name, step.arguments, step.id)])
            yield ModelRequest([ToolReturnPart(step.name, answer, step.id)])
    if run.state != Run.State.DONE:
        yield ModelResponse([TextPart("(This reply was cut short.)")])
