"""Rebuilds weights/ from examples/: `python -m memory.judgement.train`."""

import random
import re
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from core import meaning
from core.text.prose import clauses, sentences
from memory.judgement import correction, judge, linear, relation, scope
from memory.judgement.cues import cues
from memory.judgement.difference import Difference
from memory.judgement.nearest import nearest
from memory.judgement.openers import bare

EXAMPLES = Path(__file__).with_name("examples")
FILLINGS = 5
JUDGE_PENALTY = 1.0
OBJECTION_PENALTY = 0.5
SCOPE_PENALTY = 0.8
RELATION_PENALTY = 1.5
CORRECTION_PENALTY = 1.0

_MARK = re.compile("«(.*?)»|‹(.*?)›")
_MARKED = {"«": "lasting", "‹": "hint or keep"}
UNMARKED = "task or once or pasted"


def lines(name: str) -> list[str]:
    text = (EXAMPLES / f"{name}.txt").read_text(encoding="utf-8")
    return [line for line in text.splitlines() if line and not line.startswith("# ")]


class Example(NamedTuple):
    text: str
    # The words of its heading, such as ["lasting", "project"].
    labels: list[str]
    objects: bool


def examples(name: str) -> Iterator[Example]:
    labels: list[str] = []
    for line in lines(name):
        if re.fullmatch(r"\[[a-z ]+\]", line):
            labels = line[1:-1].split()
        else:
            yield from (Example(text, labels, line[:2] == "! ") for text in filled(line.removeprefix("! ")))


def prompt_examples() -> Iterator[tuple[str, str]]:
    """(sentence or clause, label) for prompts.txt. The judge is asked about both."""
    for line in lines("prompts"):
        marks = [(found[1] or found[2], _MARKED[found[0][0]]) for found in _MARK.finditer(line)]
        for sentence in sentences(_MARK.sub(r"\1\2", line)):
            held = [(text, label) for text, label in marks if _overlap(text, sentence)]
            yield sentence, held[0][1] if held else UNMARKED
            parts = clauses(sentence)
            for part in parts if len(parts) > 1 else ():
                if not any(_overlap(text, part) for text, _ in held):
                    yield part, UNMARKED
            yield from (each for each in held if len(each[0]) < len(sentence) - 2)


def _overlap(one: str, other: str) -> bool:
    return one.strip(" .?!") in other or other.strip(" .?!") in one


def scope_examples() -> Iterator[tuple[str, scope.Source, str]]:
    for text, (label,), _ in examples("notes"):
        yield text, "notes", label
        # A lasting fact lasts whoever says it. Talk of "the user" belongs to notes alone.
        if label in ("project", "general") and "user" not in cues(text):
            yield text, "said", label
    for text, labels, _ in examples("said"):
        if labels[0] == "lasting":
            yield text, "said", labels[1]
    # The later facts of the pairs show how corrections and neighbouring facts are worded in a note.
    for facts in some_pairs():
        if {"self", "user", "answer"}.isdisjoint(cues(" ".join(facts))):
            yield from ((text, "notes", "project") for text in facts[2:])


def some_pairs() -> list[list[str]]:
    """All of them would outweigh the examples that were written for another model."""
    return [line.split(" | ") for line in lines("pairs")[::3]]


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


def later_note_examples(line: str) -> list[tuple[str, str, str]]:
    """The same for one line of later_notes.txt."""
    fact, same, replacing, sibling, also_replacing, other = line.split(" | ")
    more = [(also_replacing, fact, "replaces"), (other, fact, "distinct")]
    return pair_examples(" | ".join([fact, same, replacing, sibling]))[:-1] + more


def unrelated_examples() -> Iterator[tuple[str, str, str]]:
    """In a real memory the nearest entry mostly has just a word in common. The very nearest may be a twin."""
    said = [text for text, labels, _ in examples("said") if labels == ["lasting", "project"]]
    rules = [text for text, label in prompt_examples() if label == "lasting"]
    facts = [line.split(" | ")[0] for line in lines("pairs")]
    for texts in (said[::2], rules[::2], facts):
        for text in texts:
            yield from ((text, texts[at], "distinct") for at in nearest(text, texts)[3:5])


def correction_examples(written: list[str]) -> Iterator[tuple[str, str, str]]:
    """(said, entry, label) for lines of corrections.txt, and for what the other examples can add."""
    entries = []
    for entry, corrections, harmless in (line.split(" | ") for line in written):
        entries.append(entry)
        yield from ((said, entry, "corrects") for said in corrections.split(" ; "))
        yield from ((said, entry, "harmless") for said in harmless.split(" ; "))
    for fact, same, replacing, distinct in some_pairs():
        yield from ((replacing, fact, "corrects"), (same, fact, "harmless"), (distinct, fact, "harmless"))
    # Most prompts have only a word in common with the nearest entry.
    for said, labels, _ in examples("said"):
        if labels[0] != "lasting":
            yield from ((said, entries[at], "harmless") for at in nearest(said, entries)[:1])
    # And a true correction is none of the other entries that it shares a word with.
    for entry, corrections, _ in (line.split(" | ") for line in written):
        for said in corrections.split(" ; "):
            others = (entries[at] for at in nearest(said, entries)[3:])
            yield from ((said, other, "harmless") for other in others if other != entry)


def fit_correction(written: list[str]) -> linear.Linear:
    rows, labels = [], []
    for said, entry, label in correction_examples(written):
        if difference := correction.difference_worth_weighing(bare(said), entry):
            rows.append(correction.features(difference))
            labels.append(label)
    return linear.fit(rows, np.empty((len(rows), 0), np.float32), labels, CORRECTION_PENALTY, least=2)


def train_judge() -> None:
    said = list(examples("said"))
    kinds = [*((each.text, each.labels[0]) for each in said), *prompt_examples()]
    tones = [(each.text, "objects" if each.objects else "calm") for each in said]
    for name, labelled, penalty in (("kind", kinds, JUDGE_PENALTY), ("objection", tones, OBJECTION_PENALTY)):
        rows, labels = [judge.features(text) for text, _ in labelled], [label for _, label in labelled]
        linear.fit(rows, np.empty((len(rows), 0), np.float32), labels, penalty, least=2).save(name)


def train_scope() -> None:
    placed = list(scope_examples())
    rows = [scope.features(text, source) for text, source, _ in placed]
    labels = [label for _, _, label in placed]
    # One text at a time, as in use: the quantised model's output depends a little on the batch.
    vectors = np.vstack([scope.vector(meaning.vector_of(text), source) for text, source, _ in placed])
    linear.fit(rows, vectors, labels, SCOPE_PENALTY).save("scope-meaning")
    linear.fit(rows, vectors[:, :0], labels, SCOPE_PENALTY).save("scope-words")


def train_relation() -> None:
    pairs = [pair for line in lines("pairs") for pair in pair_examples(line)]
    pairs += [pair for line in lines("later_notes") for pair in later_note_examples(line)]
    pairs += unrelated_examples()
    labels = [label for _, _, label in pairs]
    for name, by_meaning in (("relation-meaning", True), ("relation-words", False)):
        rows = [relation.features(Difference(new, old), by_meaning=by_meaning) for new, old, _ in pairs]
        linear.fit(rows, np.empty((len(rows), 0), np.float32), labels, RELATION_PENALTY, least=3).save(name)


def main() -> None:
    meaning.download()
    train_judge()
    train_scope()
    train_relation()
    fit_correction(lines("corrections")).save("correction")


if __name__ == "__main__":
    main()
