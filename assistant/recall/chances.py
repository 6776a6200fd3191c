"""How likely a recall is to be right. The weights come from logistic regression; see docs/benchmarks.md."""

from collections.abc import Mapping
from math import exp

Signs = Mapping[str, float]

# That an earlier subject answers a prompt. `prompts.py` says what each sign is.
ANSWERS = {
    "bias": -3.35,
    "meaning": 11.6,
    "answer's meaning": 4.0,
    "coverage": 4.9,
    "rival's meaning": -7.15,
    "crowd": -2.8,
    "meaning here": -4.5,
    "under way": -0.6,
    "coverage here": -2.2,
    "length": -1.8,
    "substance": 0.41,
    "order": -0.85,
    "question": 0.47,
    "size": -1.14,
    "settles": 0.64,
    "slight": -3.0,
}
# The same, where there are no vectors.
ANSWERS_BY_WORDS = {
    "bias": -8.5,
    "words told": 5.2,
    "coverage": 8.7,
    "rarest word": 4.5,
    "rival's coverage": -2.6,
    "under way": -0.6,
    "coverage here": -4.3,
    "length": -1.0,
    "substance": 0.97,
    "size": -1.9,
    "settles": 1.0,
    "slight": -3.0,
}
# That a later turn changes what a subject had settled. The signs are in `amendments.py`.
AMENDS = {
    "bias": -3.4,
    "meaning": 14.4,
    "coverage": 10.2,
    "rarest word": 5.4,
    "crowd": -11.0,
    "speaks of a change": 1.1,
    "words in the change": 0.3,
    "size": -1.9,
}


def weigh(signs: Signs, weights: Signs) -> float:
    score = sum(weight * (1 if name == "bias" else signs[name]) for name, weight in weights.items())
    return 1 / (1 + exp(-score))
