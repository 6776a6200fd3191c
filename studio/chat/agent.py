"""The loop that the assistant, a persona and a reviewer all run: ask the model, carry out its calls."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from typing import cast

from pydantic_ai.direct import model_request_stream
from pydantic_ai.messages import (
    ModelMessage,
    ModelRequest,
    ModelResponse,
    PartDeltaEvent,
    PartStartEvent,
    TextPart,
    TextPartDelta,
    ThinkingPart,
    ThinkingPartDelta,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.models import ModelRequestParameters, StreamedResponse
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from core import llm
from core.errors import ModelError
from studio.chat.live import Live, Stopped
from studio.chat.models import Run
from studio.chat.steps import Step, words_in
from studio.chat.toolbox import Tool, carry_out

TOO_LONG = "The reply reached the model's limit of length. Ask it to go on."
SILENT = "The model answered with nothing. Try again."
# Each call repeats all before it. OpenAI caches that unasked; Anthropic does so only on request.
_CACHED = cast(ModelSettings, {"anthropic_cache": True})


def converse(
    live: Live,
    within: Run | Step,
    instructions: str,
    prompt: str,
    tools: list[Tool],
    *,
    earlier: Sequence[ModelMessage] = (),
    most_calls: int | None = None,
) -> str:
    """Adds steps to the run or task. Gives the model's last words, or none if `most_calls` cut it short."""
    steps, task = within.steps, within.id if isinstance(within, Step) else ""
    definitions = [
        ToolDefinition(
            name=t.spec.name, description=t.spec.description, parameters_json_schema=t.schema, strict=False
        )
        for t in tools
    ]
    parameters = ModelRequestParameters(function_tools=definitions)
    messages = [*earlier, ModelRequest([UserPromptPart(prompt)], instructions=instructions)]
    for _ in count() if most_calls is None else range(most_calls):
        live.count_call()
        first = len(steps)
        response = _respond(live, steps, messages, parameters)
        for step in steps[first:]:
            step.state = "ok"
        if response.finish_reason == "length":
            raise ModelError(TOO_LONG)
        if not response.tool_calls:
            if not words_in(steps) and not any(step.kind == "call" for step in steps):
                raise ModelError(SILENT)
            return words_in(steps[first:])
        calls = [
            Step("call", c.tool_name, dict(c.args_as_dict()), state="planned") for c in response.tool_calls
        ]
        steps += calls
        live.changed()
        answers = [
            ToolReturnPart(part.tool_name, carry_out(live, step, tools, task), part.tool_call_id)
            for part, step in zip(response.tool_calls, calls, strict=True)
        ]
        messages += [response, ModelRequest(answers, instructions=instructions)]
    return ""


@contextmanager
def working_on(live: Live, task: Step) -> Iterator[None]:
    live.end_if_stopped()
    task.state = "running"
    live.changed()
    try:
        yield
    except ModelError as error:
        task.state, task.text = "failed", str(error)
        raise
    task.state = "ok"
    live.changed()


def _respond(
    live: Live, steps: list[Step], messages: list[ModelMessage], parameters: ModelRequestParameters
) -> ModelResponse:
    async def request() -> ModelResponse:
        task, loop = asyncio.current_task(), asyncio.get_running_loop()
        assert task
        with live.on_stop(lambda: loop.call_soon_threadsafe(task.cancel)):
            async with llm.open_model(live.run.kind) as model:
                try:
                    async with model_request_stream(
                        model, messages, model_settings=_CACHED, model_request_parameters=parameters
                    ) as stream:
                        await _relay(live, steps, stream)
                    return stream.get()
                finally:
                    live.count_cost(model.cost)

    try:
        return asyncio.run(request())
    except asyncio.CancelledError:
        raise Stopped from None
    except Exception as error:
        live.end_if_stopped()
        raise ModelError(llm.explain(error)) from error


async def _relay(live: Live, steps: list[Step], stream: StreamedResponse) -> None:
    by_index: dict[int, Step] = {}
    async for event in stream:
        match event:
            case PartStartEvent(part=TextPart() | ThinkingPart() as part):
                by_index[event.index] = Step(
                    "text" if isinstance(part, TextPart) else "thought", text=part.content
                )
                steps.append(by_index[event.index])
                await asyncio.to_thread(live.changed)
            case PartDeltaEvent(delta=TextPartDelta() | ThinkingPartDelta() as delta):
                by_index[event.index].text += delta.content_delta or ""
                live.grew()
                if live.is_due_a_save:
                    await asyncio.to_thread(live.save)
