"""Rebuilds weights/ from examples/: `python -m memory.judgement.train`."""

import random
import re
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

from core import meaning
from memory.judgement import linear, relation, scope
from memory.judgement.cues import cues
from memory.judgement.difference import Difference

EXAMPLES = Path(__file__).with_name("examples")
FILLINGS = 5
SCOPE_PENALTY = 0.8
RELATION_PENALTY = 2.0


def lines(name: str) -> list[str]:
    text = (EXAMPLES / f"{name}.txt").read_text(encoding="utf-8")
    return [line for line in text.splitlines() if line and not line.startswith("# ")]


def scope_examples() -> Iterator[tuple[str, scope.Source, str]]:
    sources: tuple[scope.Source, ...] = ("notes", "said")
    for source in sources:
        label = ""
        for line in lines(source):
            if line.strip("[]") in (*scope.SCOPES, "drop"):
                label = line.strip("[]")
                continue
            for text in filled(line):
                yield text, source, label
                # A lasting fact lasts whoever says it. Talk of "the user" belongs to notes alone.
                if source == "notes" and label in ("project", "general") and "user" not in cues(text):
                    yield text, "said", label
    # The later facts of the pairs show how corrections and neighbouring facts are worded in a note.
    for facts in (line.split(" | ") for line in lines("pairs")):
        if {"self", "user", "answer"}.isdisjoint(cues(" ".join(facts))):
            yield from ((text, "notes", "project") for text in facts[2:])


def filled(line: str) -> list[str]:
    """The line itself, or a few fillings of its {slots}, the same ones on every run."""
    chance = random.Random(line)
    fillings = (
        re.sub(r"\{(\w+)\}", lambda slot: chance.choice(fillers()[slot[1]]), line) for _ in range(FILLINGS)
    )
    return list(dict.fromkeys(fillings))


@cache
def fillers() -> dict[str, list[str]]:
    slots = tomllib.loads((EXAMPLES / "slots.toml").read_text(encoding="utf-8"))
    return {name: re.split(r",\s+", listed) for name, listed in slots.items()}


def pair_examples(line: str) -> list[tuple[str, str, str]]:
    """(new, old, label) for one line of pairs.txt."""
    fact, same, replacing, distinct = line.split(" | ")
    return [
        (same, fact, "same"),
        (fact, same, "same"),
        *((replacing, old, "replaces") for old in (fact, same)),
        *((distinct, old, "distinct") for old in (fact, same)),
        (fact, distinct, "distinct"),
    ]


def main() -> None:
    meaning.download()
    examples = list(scope_examples())
    rows = [scope.features(text, source) for text, source, _ in examples]
    labels = [label for _, _, label in examples]
    # One text at a time, as in use: the quantised model's output depends a little on the batch.
    vectors = np.vstack([scope.vector(meaning.vector_of(text), source) for text, source, _ in examples])
    linear.fit(rows, vectors, labels, SCOPE_PENALTY).save("scope-meaning")
    linear.fit(rows, vectors[:, :0], labels, SCOPE_PENALTY).save("scope-words")

    pairs = [pair for line in lines("pairs") for pair in pair_examples(line)]
    labels = [label for _, _, label in pairs]
    for name, by_meaning in (("relation-meaning", True), ("relation-words", False)):
        rows = [relation.features(Difference(new, old), by_meaning=by_meaning) for new, old, _ in pairs]
        linear.fit(rows, np.empty((len(rows), 0), np.float32), labels, RELATION_PENALTY).save(name)


if __name__ == "__main__":
    main()
