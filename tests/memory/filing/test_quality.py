"""Floors under filing's decisions on the project's own examples. Raise them when it gets better.

These ask the filer's parts, and write nothing. `python -m benchmarks.filing` goes through the hooks.
"""

import json
from collections import Counter

import pytest

from agents.turn import Turn
from benchmarks.filing import OWN_DATA
from memory.filing.capture import note_what_was_said
from memory.filing.merging import merge
from memory.filing.placing import place
from memory.models import Note, Scope
from memory.projects import project_for


@pytest.fixture
def naseem(request, make_naseem):
    by_words = getattr(request, "param", "") == "words"
    naseem = make_naseem(None if by_words else request.getfixturevalue("embeddings"))
    naseem.open()
    return naseem


@pytest.fixture
def project(naseem):
    return project_for(str(naseem.project()))


def examples(name):
    return [json.loads(line) for line in (OWN_DATA / f"{name}.jsonl").read_text("utf-8").splitlines()]


def filed_in(note):
    """Its scope, "drop", or None when the person is asked."""
    placing = place(note, None, [], False)
    return "drop" if not placing.scope else None if placing.reason or note.doubt else placing.scope


@pytest.mark.parametrize(("naseem", "floor"), [("meaning", 114), ("words", 111)], indirect=["naseem"])
def test_notes_get_their_scope(project, floor):
    notes = examples("notes")
    right = sum(
        filed_in(Note(text=each["text"], project=project, from_person=True)) == each["label"]
        for each in notes
    )
    assert right >= floor, f"{right} of {len(notes)}"


@pytest.mark.parametrize(
    ("naseem", "floor", "most_lost"), [("meaning", 166, 0), ("words", 161, 0)], indirect=["naseem"]
)
def test_pairs_are_told_apart_and_true_facts_are_not_lost(naseem, floor, most_lost):
    pairs, outcomes = examples("pairs"), Counter()
    for pair in pairs:
        (naseem.data / "memory.md").write_text(f"- {pair['old']}\n")
        plan = merge(pair["new"], Scope.GENERAL, None)
        taken = "replaces" if plan.replaced else "distinct" if plan.operations else "same"
        outcomes[pair["label"], "asked" if plan.rival else taken] += 1
    right = sum(count for (label, taken), count in outcomes.items() if label == taken)
    lost = outcomes["distinct", "replaces"] + outcomes["distinct", "same"] + outcomes["replaces", "same"]
    assert right >= floor and lost <= most_lost, outcomes


def test_what_lasts_is_caught_in_prompts_and_ordinary_ones_are_left_alone(project):
    prompts, outcomes = examples("prompts"), Counter()
    for number, prompt in enumerate(prompts):
        turn = Turn(agent="claude", session=str(number), id="1", cwd=project.path, human=prompt["text"])
        note_what_was_said(turn, project, True)
        notes = [*Note.objects.filter(session=turn.session)]
        if prompt["keep"]:
            notes = [note for note in notes if prompt["must"].casefold() in note.text.casefold()]
        sure = (note for note in notes if note.heard == Note.Heard.STATEMENT)
        is_filed = any(filed_in(note) not in ("drop", None) for note in sure)
        outcomes[prompt["keep"], "filed" if is_filed else "noticed" if notes else "nothing"] += 1
    assert outcomes[True, "filed"] >= 88 and outcomes[True, "nothing"] <= 14, outcomes
    assert outcomes[False, "filed"] <= 3 and outcomes[False, "noticed"] <= 14, outcomes
