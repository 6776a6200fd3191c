"""One question to the model, with its answer checked against a type."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, TypeVar

from asgiref.sync import sync_to_async
from pydantic_ai import Agent, NativeOutput, PromptedOutput
from pydantic_ai.direct import model_request_stream
from pydantic_ai.exceptions import ModelHTTPError
from pydantic_ai.messages import ModelRequest
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.tools import ToolDefinition

from core.errors import CapReached, ModelError
from core.llm import spend
from core.llm.failures import explain
from core.llm.metered import MeteredModel
from core.llm.providers import connect
from core.llm.setup import Setup

Output = TypeVar("Output")

# Room for a model that reasons before it answers.
MAX_TOKENS = 4096
# A local server holds its model to the schema without showing it, so it goes into the prompt too.
SCHEMA_PROMPT = "Answer with one JSON object that fits this schema, and nothing else:\n{schema}"


async def answer(setup: Setup, instructions: str, prompt: str, kind: type[Output], purpose: str) -> Output:
    async with _connected(setup, purpose) as model:
        output: Output = await _run(model, instructions, prompt, kind)
    return output


async def calls_a_tool(setup: Setup, purpose: str) -> bool:
    """Asks as the chat does: in a stream, with a tool on offer."""
    request = [ModelRequest.user_text_prompt("Call the tool named ping.")]
    offer = ModelRequestParameters(function_tools=[ToolDefinition(name="ping", description="Answers pong.")])
    async with (
        _connected(setup, purpose) as model,
        model_request_stream(
            model, request, model_settings={"max_tokens": MAX_TOKENS}, model_request_parameters=offer
        ) as stream,
    ):
        async for _ in stream:
            pass
    return bool(stream.get().tool_calls)


@asynccontextmanager
async def _connected(setup: Setup, purpose: str) -> AsyncIterator[MeteredModel]:
    model, client = connect(setup, purpose)
    try:
        async with client:
            yield model
    except CapReached:
        raise
    except Exception as error:
        await sync_to_async(spend.finish, thread_sensitive=False)(model.last_call, failure=explain(error))
        raise ModelError(explain(error)) from None


async def _run(model: MeteredModel, instructions: str, prompt: str, kind: type[Any]) -> Any:
    async def run(form: Any) -> Any:
        agent = Agent(model, output_type=form, instructions=instructions, retries=1)
        return (await agent.run(prompt, model_settings={"max_tokens": MAX_TOKENS})).output

    if kind is str:
        return await run(str)
    if model.profile.get("supports_json_schema_output"):
        try:
            return await run(NativeOutput(kind, template=SCHEMA_PROMPT))
        except ModelHTTPError as error:
            # Not every compatible server takes a schema.
            if error.status_code not in (400, 422):
                raise
    return await run(PromptedOutput(kind, template=SCHEMA_PROMPT))
