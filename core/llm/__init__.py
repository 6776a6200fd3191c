"""The person's own model: `ask` for one validated answer, `open_model` for a run with tools.

pydantic-ai takes a second to import, so it is loaded by the first call.
"""

import asyncio
import importlib
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, TypeVar

from core.errors import CapReached, ModelError
from core.llm.failures import TIMED_OUT, explain
from core.llm.setup import configured, required
from core.state import held

if TYPE_CHECKING:
    from core.llm.metered import MeteredModel

__all__ = ["CapReached", "ModelError", "ask", "ask_in_background", "configured", "explain", "open_model"]

Output = TypeVar("Output")

FAILURES_BEFORE_REST = 5
REST_SECONDS = 60.0
# By setup: how many background calls have failed in a row, and until when none is made.
_troubles: dict[str, tuple[int, float]] = held({})


def ask(instructions: str, prompt: str, output_type: type[Output], *, purpose: str) -> Output:
    """One answer, with no tools, as a dataclass or `str`. Raises ModelError.

    It blocks, so hold no lock. `purpose` names the call in the table of spend.
    """
    setup = required()
    from core.llm.asking import answer

    output = asyncio.run(answer(setup, instructions, prompt, output_type, purpose))
    _troubles.pop(setup.fingerprint, None)
    return output


def ask_in_background(instructions: str, prompt: str, output_type: type[Output], *, purpose: str) -> Output:
    """`ask`, for work that can do without: a backlog must not keep calling a failing or hung server."""
    setup = required().fingerprint
    failures, resting_until = _troubles.get(setup, (0, 0.0))
    if time.monotonic() < resting_until:
        raise ModelError("The model keeps failing, and is left alone for a minute.")
    try:
        return ask(instructions, prompt, output_type, purpose=purpose)
    except CapReached:
        raise
    except ModelError as error:
        rests = failures + 1 >= FAILURES_BEFORE_REST or str(error) == TIMED_OUT
        _troubles[setup] = (failures + 1, time.monotonic() + REST_SECONDS * rests)
        raise


@asynccontextmanager
async def open_model(purpose: str) -> AsyncIterator["MeteredModel"]:
    """A pydantic-ai model that masks secrets, keeps to the daily cap and records its spend.

    Its `cost` and `calls` are those of this run. Pass whatever a run raises to `explain`.
    """
    setup = required()
    # The imports behind the first call must not hold up the event loop.
    providers = await asyncio.to_thread(importlib.import_module, "core.llm.providers")
    model, client = await asyncio.to_thread(providers.connect, setup, purpose)
    async with client:
        yield model
