"""Rebuilds weights/ from examples/: `python -m memory.judgement.train`."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from memory import meaning
from memory.judgement import linear, relation, scope
from memory.judgement.cues import cues
from memory.judgement.difference import Difference

EXAMPLES = Path(__file__).with_name("examples")
SCOPE_PENALTY = 0.5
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
            else:
                yield line, source, label
                # A lasting fact lasts whoever says it. Talk of "the user" belongs to notes alone.
                if source == "notes" and label in ("project", "general") and "user" not in cues(line):
                    yield line, "said", label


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
