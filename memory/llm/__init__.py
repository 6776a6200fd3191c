"""The person's own model: `ask` for one validated answer, `open_model` for a run with tools.

pydantic-ai takes a second to import, so it is loaded by the first call.
"""

import asyncio
import importlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, TypeVar

from memory.errors import CapReached, ModelError
from memory.llm.failures import explain
from memory.llm.setup import configured, required

if TYPE_CHECKING:
    from memory.llm.metered import MeteredModel

__all__ = ["CapReached", "ModelError", "ask", "configured", "explain", "open_model"]

Output = TypeVar("Output")


def ask(instructions: str, prompt: str, output_type: type[Output], *, purpose: str) -> Output:
    """One answer, with no tools, as a dataclass or `str`. Raises ModelError.

    It blocks, so hold no lock. `purpose` names the call in the table of spend.
    """
    setup = required()
    from memory.llm.asking import answer

    return asyncio.run(answer(setup, instructions, prompt, output_type, purpose))


@asynccontextmanager
async def open_model(purpose: str) -> AsyncIterator["MeteredModel"]:
    """A pydantic-ai model that masks secrets, keeps to the daily cap and records its spend.

    Its `cost` and `calls` are those of this run. Pass whatever a run raises to `explain`.
    """
    setup = required()
    # The imports behind the first call must not hold up the event loop.
    providers = await asyncio.to_thread(importlib.import_module, "memory.llm.providers")
    model, client = await asyncio.to_thread(providers.connect, setup, purpose)
    async with client:
        yield model
