"""One question to the model, with its answer checked against a type."""

from typing import Any, TypeVar

from asgiref.sync import sync_to_async
from pydantic_ai import Agent, NativeOutput, PromptedOutput
from pydantic_ai.exceptions import ModelHTTPError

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
    model, client = connect(setup, purpose)
    try:
        async with client:
            output: Output = await _run(model, instructions, prompt, kind)
    except CapReached:
        raise
    except Exception as error:
        await sync_to_async(spend.finish, thread_sensitive=False)(model.last_call, failure=explain(error))
        raise ModelError(explain(error)) from None
    return output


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
