"""The one way out to a model: every request is masked, counted against the cap and priced."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Any

from pydantic_ai import RunContext
from pydantic_ai.messages import ModelMessage, ModelRequest, ModelResponse, ThinkingPart, ToolCallPart
from pydantic_ai.models import Model, ModelRequestParameters, StreamedResponse
from pydantic_ai.models.wrapper import WrapperModel
from pydantic_ai.settings import ModelSettings

from core.errors import ModelError
from core.llm import spend
from core.llm.failures import BROKEN_OFF, explain
from core.llm.setup import Setup
from core.terminal import masked
from core.text.redaction import redact_strictly

# Gives a call's response, as far as it has come.
Received = Callable[[], ModelResponse]


class MeteredModel(WrapperModel):
    def __init__(self, wrapped: Model, setup: Setup, purpose: str) -> None:
        super().__init__(wrapped)
        self.setup, self.purpose = setup, purpose
        # So far, in US dollars. A call whose price is not known adds nothing.
        self.cost = 0.0
        self.calls = 0
        self.last_call = 0

    async def request(
        self,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
    ) -> ModelResponse:
        messages, parameters = await asyncio.to_thread(_mask, messages, model_request_parameters)
        async with self._metered() as received:
            response = await self.wrapped.request(messages, model_settings, parameters)
            received.append(lambda: response)
        return response

    @asynccontextmanager
    async def request_stream(
        self,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
        run_context: RunContext[Any] | None = None,
    ) -> AsyncGenerator[StreamedResponse]:
        messages, parameters = await asyncio.to_thread(_mask, messages, model_request_parameters)
        async with (
            self._metered() as received,
            self.wrapped.request_stream(messages, model_settings, parameters, run_context) as stream,
        ):
            received.append(stream.get)
            yield stream
            # A connection that closes early looks like the end, and half a reply would pass for a whole one.
            if stream.finish_reason is None and not stream.cancelled:
                raise ModelError(BROKEN_OFF)

    @asynccontextmanager
    async def _metered(self) -> AsyncGenerator[list[Received]]:
        call = self.last_call = await asyncio.to_thread(spend.begin, self.setup, self.purpose)
        self.calls += 1
        received: list[Received] = []
        failure = ""
        try:
            yield received
        except Exception as error:
            if not received and self.setup.key and self.setup.key in (said := explain(error)):
                # Some servers quote the key back.
                error = ModelError(said.replace(self.setup.key, "[redacted: key]"))
            failure = explain(error)
            raise error
        finally:
            # Shielded, since a run that was stopped is still paid for.
            await asyncio.shield(asyncio.to_thread(self._record, call, received, failure))

    def _record(self, call: int, received: list[Received], failure: str) -> None:
        if not received:
            return spend.finish(call, failure=failure)
        response = received[0]()
        try:
            named = replace(response, model_name=response.model_name or self.setup.name)
            cost = float(response.usage.cost or named.cost().total_price)
        except (LookupError, ValueError):
            cost = None
        self.cost += cost or 0.0
        return spend.finish(call, failure=failure, tokens=response.usage.total_tokens, cost=cost)


def _mask(
    messages: list[ModelMessage], parameters: ModelRequestParameters
) -> tuple[list[ModelMessage], ModelRequestParameters]:
    instructions = parameters.instruction_parts and [*map(_mask_part, parameters.instruction_parts)]
    tools = [
        replace(tool, description=masked(tool.description, redact_strictly))
        for tool in parameters.function_tools
    ]
    return (
        [*map(_mask_message, messages)],
        replace(parameters, instruction_parts=instructions, function_tools=tools),
    )


def _mask_message(message: ModelMessage) -> ModelMessage:
    parts = [*map(_mask_part, message.parts)]
    if isinstance(message, ModelRequest):
        return replace(message, parts=parts, instructions=masked(message.instructions, redact_strictly))
    return replace(message, parts=parts)


def _mask_part(part: Any) -> Any:
    if isinstance(part, ToolCallPart):
        return replace(part, args=masked(part.args_as_dict(), redact_strictly))
    if not hasattr(part, "content") or (isinstance(part, ThinkingPart) and part.signature):
        # Signed reasoning must go back unchanged, and the model wrote it from masked text.
        return part
    if hasattr(part, "model_response_str") and not isinstance(part.content, str):
        # As one text, so that a label in a key still gives its value away.
        return replace(part, content=redact_strictly(part.model_response_str(wrap_if_error=False)))
    return replace(part, content=masked(part.content, redact_strictly))
