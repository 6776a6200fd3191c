"""How likely each of some candidates is to be the right one, when it may be that none is.

`python -m benchmarks.moments_fit` makes the weights.
"""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from math import exp
from pathlib import Path

Signs = Mapping[str, float]

WEIGHTS = Path(__file__).with_name("weights.json")


@cache
def weights() -> dict[str, dict[str, float]]:
    fitted: dict[str, dict[str, float]] = json.loads(WEIGHTS.read_text())
    return fitted


def model_for(question: str, signs: Signs) -> str:
    """An exchange that has no vectors, or none yet, is judged by its words."""
    return question if "meaning" in signs else f"{question}, by words"


def chances(question: str, candidates: Sequence[Signs]) -> list[float]:
    """They are rivals: their chances add up to less than 1, and the rest is the chance of none."""
    odds = [_odds(weights()[model_for(question, signs)], signs) for signs in candidates]
    whole = 1 + sum(odds)
    return [each / whole for each in odds]


def _odds(model: Signs, signs: Signs) -> float:
    return exp(model["bias"] + sum(weight * signs[name] for name, weight in model.items() if name != "bias"))
