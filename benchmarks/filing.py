"""How well notes, corrections and prompts are filed with no language model, through the commands and hooks.

    python -m benchmarks.filing [FOLDER]

FOLDER holds notes.jsonl ({text, label}), pairs.jsonl ({old, new, label}) and prompts.jsonl ({text, keep,
must}). Only totals are printed, so that a held-out set stays unseen.
"""

import argparse
import json
from pathlib import Path

from benchmarks.timing import fresh_naseem
from core import meaning
from tests.harness import Naseem

OWN_DATA = Path(__file__).with_name("data") / "filing"
RELATIONS = {"known": "same", "replaced": "replaces", "added": "distinct"}
Rows = dict[str, list[bool]]


def measure_notes(naseem: Naseem, notes: list[dict]) -> Rows:
    naseem("note", "-", stdin="\n".join(note["text"] for note in notes), cwd=naseem.project())
    naseem("wait")
    right = [
        filed["outcome"] != "proposed" and (filed["scope"] or "drop") == note["label"]
        for note, filed in zip(notes, naseem.json("notes"), strict=True)
    ]
    return {"Notes in the right scope, or rightly dropped": right}


def measure_pairs(naseem: Naseem, pairs: list[dict]) -> Rows:
    right, lost = [], []
    for number, pair in enumerate(pairs):
        project = naseem.project(f"app-{number}")
        naseem("remember", "--scope", "project", pair["old"], cwd=project)
        asked_before = len(naseem.json("inbox"))
        naseem("note", pair["new"], cwd=project)
        naseem("wait")
        outcome = naseem.json("notes")[-1]["outcome"]
        # Adding the note and asking about the old entry is safe, but it is no decision.
        right.append(RELATIONS.get(outcome) == pair["label"] and len(naseem.json("inbox")) == asked_before)
        overwritten = pair["label"] == "distinct" and outcome == "replaced"
        lost.append(overwritten or (pair["label"] != "same" and outcome in ("known", "dropped")))
    return {"Pairs rightly same, replacing or distinct": right, "True facts lost": lost}


def measure_prompts(naseem: Naseem, prompts: list[dict]) -> Rows:
    caught, at_once, filed, proposed = [], [], [], []
    seen = 0
    for number, prompt in enumerate(prompts):
        agent = ("claude", "codex")[number % 2]
        naseem.conversation(naseem.project(f"app-{number}"), agent).say(prompt["text"])
        notes = naseem.json("notes")[seen:]
        seen += len(notes)
        if prompt["keep"]:
            # Of a sentence about the person, only the values are filed.
            notes = [
                note
                for note in notes
                if prompt["must"].casefold()
                in (naseem.read("USER.md") if _is_profile_line(note) else note["text"]).casefold()
            ]
        outcomes = {note["outcome"] for note in notes}
        is_filed = not outcomes.isdisjoint(RELATIONS)
        if prompt["keep"]:
            caught.append(is_filed or "proposed" in outcomes)
            at_once.append(is_filed)
        else:
            filed.append(is_filed)
            proposed.append("proposed" in outcomes)
    return {
        "Lasting statements filed or proposed": caught,
        "Lasting statements filed": at_once,
        "Ordinary prompts that cause a filing": filed,
        "Ordinary prompts that cause a proposal": proposed,
    }


def _is_profile_line(note: dict) -> bool:
    return note["scope"] == "user" and note["outcome"] in RELATIONS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path, default=OWN_DATA)
    folder = parser.parse_args().folder
    meaning.download()
    print("| | With embeddings | Words alone |\n|---|---|---|")
    for name, measure in (("notes", measure_notes), ("pairs", measure_pairs), ("prompts", measure_prompts)):
        lines = (folder / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
        columns = []
        for embeddings in (meaning.hub_cache(), None):
            with fresh_naseem(embeddings) as naseem:
                columns.append(measure(naseem, [json.loads(line) for line in lines if line.strip()]))
        for row in columns[0]:
            print(f"| {row} | {' | '.join(share(column[row]) for column in columns)} |", flush=True)


def share(hits: list[bool]) -> str:
    return f"{sum(hits) / len(hits):.1%} ({sum(hits)} of {len(hits)})"


if __name__ == "__main__":
    main()
