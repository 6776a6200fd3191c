"""The Test button."""

import time
from dataclasses import dataclass

from core import llm
from core.llm import setup


@dataclass
class Greeting:
    word: str


def test_model() -> str:
    """One real call, of the kind that filing makes. Raises ModelError."""
    started = time.monotonic()
    llm.ask("This is a test of the connection.", "Give the word “hello”.", Greeting, purpose="test")
    return f"It works: {setup.required()} answered in {time.monotonic() - started:.1f} s."
