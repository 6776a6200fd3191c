"""The Test button."""

import asyncio
import time
from dataclasses import dataclass

from core import llm
from core.errors import CapReached, ModelError
from core.llm import setup


@dataclass
class Greeting:
    word: str


def test_model() -> str:
    """Two real calls: one as filing makes them, and one as the chat does. Raises ModelError."""
    started = time.monotonic()
    llm.ask("This is a test of the connection.", "Give the word “hello”.", Greeting, purpose="test")
    answered = f"{setup.required()} answered in {time.monotonic() - started:.1f} s"
    from core.llm.asking import calls_a_tool

    try:
        if asyncio.run(calls_a_tool(setup.required(), "test")):
            return f"It works: {answered}, and called a tool."
    except CapReached:
        raise
    except ModelError as error:
        raise ModelError(f"{answered}, but failed with a tool, which the chat needs. {error}") from None
    return (
        f"It works for filing: {answered}. It did not call the tool that it was offered, as the chat needs."
    )
