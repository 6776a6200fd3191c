"""Fits recall's weights: python -m benchmarks.moments_fit FOLDER... [--write] [--keep FILE] [--show]

Each FOLDER holds one project's Claude Code transcripts, as for `moments`. Each `tune-` set is planted in
one. It prints, by cross-validation, what each threshold would answer and what else it would recall.
Which subjects are read depends on the present weights, so after a large change run it twice.
"""

import argparse
import json
import multiprocessing
import os
import pickle
import re
import tomllib
from collections import Counter, defaultdict
from itertools import cycle, product
from pathlib import Path
from zlib import crc32

import django
import numpy as np
from numpy.typing import NDArray

from benchmarks.moments import SETS, read_transcript, typed
from benchmarks.moments_trials import REAL, Candidate, Trial, trials_of
from core.text.words import terms

ROOT = Path(__file__).parents[1]
Floats = NDArray[np.float64]

_RESEMBLES = (
    "coverage, prompt's coverage, crowd's coverage, rarest word, size, few exchanges, substance, length, "
    "order, question, looks back, under way"
)
_ANSWERS = "settles, says only done, named a subject, was a task"
_AMENDS = (
    "coverage, rarest word, size, crowd, speaks of a change, words in the change, told to reverse, "
    "told to set, loosely tied, words raised, settles"
)
_BY_MEANING = "meaning around, own meaning, nearer end, commonplace, meaning here, crowd's meaning"
_BY_WORDS = "coverage here"
SIGNS = {
    "resembles": [_RESEMBLES, _BY_MEANING],
    "resembles, by words": [_RESEMBLES, _BY_WORDS],
    "answers": [_RESEMBLES, _BY_MEANING, _ANSWERS, "words met, leans back"],
    "answers, by words": [_RESEMBLES, _BY_WORDS, _ANSWERS, "words told"],
    "amends": [_AMENDS, "meaning"],
    "amends, by words": [_AMENDS],
}
# What people typed counts for more than what a model wrote, and each other setting is a repetition.
WORTH = {"real prompt": 6, "real exchange": 2, "never settled": 0.15}
REPETITION, SHRINKAGE, FOLDS = 0.5, 0.05, 4
THRESHOLDS = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8)


class Choices:
    """Trials as arrays, with a column for each candidate."""

    def __init__(self, trials: list[Trial], model: str) -> None:
        self.names = [*", ".join(SIGNS[model]).split(", "), "bias"]
        self.candidates = [trial.candidates.get(model.partition(",")[0], []) for trial in trials]
        shape = (len(trials), max(map(len, self.candidates)))
        self.signs = np.zeros((*shape, len(self.names)))
        self.right = np.zeros(shape, np.bool_)
        for row, candidates in enumerate(self.candidates):
            for column, each in enumerate(candidates):
                self.signs[row, column] = [*(each.signs.get(name, 0) for name in self.names[:-1]), 1]
                self.right[row, column] = each.is_right
        self.worth = np.array([WORTH.get(each.kind, 1) * REPETITION ** bool(each.setting) for each in trials])
        self.fold = np.array([crc32(each.subject.encode()) % FOLDS for each in trials])

    def chances(self, weights: Floats) -> Floats:
        odds: Floats = np.exp(self.signs @ weights) * self.signs[..., -1]
        return odds / (1 + odds.sum(axis=1, keepdims=True))

    def fit(self, without: int | None = None) -> Floats:
        """Newton's method, on the chance that is given to the right candidates together, or else to none."""
        worth, weights = self.worth * (self.fold != without), np.zeros(len(self.names))
        flat = self.signs.reshape(-1, len(weights))
        for _ in range(60):
            chances = self.chances(weights)
            wanted = chances * self.right
            wanted /= wanted.sum(axis=1, keepdims=True) + 1e-30
            slope = ((chances - wanted) * worth[:, None]).ravel() @ flat + SHRINKAGE * weights
            means = np.einsum("ij,ijk->ik", chances, self.signs)
            curve = (flat.T * (chances * worth[:, None]).ravel()) @ flat - (means.T * worth) @ means
            step = np.linalg.solve(curve + SHRINKAGE * np.eye(len(weights)), slope)
            weights -= step / max(1, np.abs(step).max() / 3)
            if np.abs(step).max() < 0.005:
                break
        return weights

    def held_out(self) -> list[list[tuple[float, Candidate]]]:
        """Each trial's candidates, the likeliest first, by weights that were fitted without its subject."""
        chances = sum(self.chances(self.fit(fold)) * (self.fold == fold)[:, None] for fold in range(FOLDS))
        return [
            sorted(zip(row, candidates, strict=False), key=lambda each: -each[0])
            for row, candidates in zip(np.asarray(chances).tolist(), self.candidates, strict=True)
        ]


def label(trials: list[Trial]) -> None:
    """A recall of a real prompt counts as wrong unless it was read and found useful."""
    useful = set(tomllib.loads(REAL.read_text())["useful"])
    for trial in trials:
        for candidates in trial.candidates.values() if trial.kind == "real prompt" else ():
            candidates[:] = [
                each._replace(is_right=each.key in useful, answers=each.key in useful) for each in candidates
            ]


def report(trials: list[Trial], choices: Choices, show: bool) -> None:
    """For questions, the share that is answered. For other prompts, the share that gets any recall."""
    from assistant.recall.prompts import worth_giving

    rows = defaultdict(list)
    for trial, ranked in zip(trials, choices.held_out(), strict=True):
        places = worth_giving([chance for chance, _ in ranked], [each.signs for _, each in ranked])
        given = [ranked[place] for place in places]
        chance, answers = sum(chance for chance, _ in given), any(each.answers for _, each in given)
        name = f"{trial.kind} ({trial.setting})" if trial.setting else trial.kind
        rows[name].append([chance >= least and (answers or not trial.right) for least in THRESHOLDS])
        if trial.kind == "real prompt":
            rows["real prompt, useful"].append([chance >= least and answers for least in THRESHOLDS])
            if show and chance >= THRESHOLDS[2]:
                show_unlabelled(trial, chance, [each for _, each in given])
    print(f"{'':44}{'trials':>7}", *(f"{least:6}" for least in THRESHOLDS))
    for name, row in sorted(rows.items()):
        print(f"{name:44}{len(row):7}", *(f"{share:6.1%}" for share in np.mean(row, axis=0)))


def show_unlabelled(trial: Trial, chance: float, given: list[Candidate]) -> None:
    labels = tomllib.loads(REAL.read_text())
    for each in given:
        if each.key not in (*labels["useful"], *labels["useless"]):
            print(f"\n{each.key} {chance:.2f} {trial.prompt[:300]!r}", *each.lines, sep="\n")


def report_amendments(trials: list[Trial], choices: Choices) -> None:
    from assistant.recall.amendments import LIKELY

    counts: Counter[str] = Counter()
    for trial, ranked in zip(trials, choices.held_out(), strict=True):
        taken = ranked[0][1] if ranked and ranked[0][0] >= LIKELY[0] else None
        outcome = "none" if taken is None else "right" if taken.is_right else "wrong"
        counts[f"{'amended' if trial.right else 'never amended'}: {outcome}"] += 1
    print(dict(sorted(counts.items())))


def everyday_words(folders: list[Path]) -> dict[str, int]:
    """The stems that every project uses, each with the fewest turns in a thousand that hold it."""
    shares = []
    for folder in folders:
        turns = [turn for path in folder.glob("*.jsonl") for turn in read_transcript(path, folder)[1:]]
        spoken = (" ".join(typed(line) or replied(line) for line in turn) for turn in turns)
        counts = Counter(term for text in spoken for term in {*terms(re.sub(r"[\W_\d]+", " ", text))})
        shares.append(Counter({term: round(1000 * count / len(turns)) for term, count in counts.items()}))
    fewest = {term: min(each[term] for each in shares) for term in sorted(shares[0])}
    return {term: share for term, share in fewest.items() if share >= 8}


def replied(line: dict[str, object]) -> str:
    match line:
        case {"type": "assistant", "message": {"content": list(blocks)}}:
            return " ".join(block.get("text", "") for block in blocks)
    return ""


def gather(folders: list[Path]) -> dict[bool, list[Trial]]:
    """By whether they were put without the embedding model."""
    names = sorted(path.stem for path in SETS.glob("tune-*.toml"))
    planted = [*product(folders, [None]), *zip(cycle(folders), names, strict=False)]
    worlds = [(*each, words_only) for each, words_only in product(planted, (False, True))]
    gathered: dict[bool, list[Trial]] = {False: [], True: []}
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for world, trials in zip(worlds, pool.starmap(trials_of, worlds, 1), strict=True):
            gathered[world[2]] += trials
    return gathered


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--write", action="store_true", help="replace the weights and the everyday words")
    parser.add_argument("--keep", type=Path, help="a file for the trials, so that the next run takes seconds")
    parser.add_argument("--show", action="store_true", help="print real recalls that have no label")
    options = parser.parse_args()
    if options.write:
        words = json.dumps(everyday_words(options.folders))
        (ROOT / "history/search/everyday_words.json").write_text(words + "\n")
    is_kept = options.keep and options.keep.exists()
    gathered = pickle.loads(options.keep.read_bytes()) if is_kept else gather(options.folders)
    if options.keep and not is_kept:
        options.keep.write_bytes(pickle.dumps(gathered))
    os.environ["DJANGO_SETTINGS_MODULE"] = "naseem_web.settings"
    django.setup()
    fitted = {}
    for model in SIGNS:
        amends = model.startswith("amends")
        trials = [each for each in gathered["words" in model] if (each.kind == "amendment") == amends]
        label(trials)
        choices = Choices(trials, model)
        fitted[model] = dict(zip(choices.names, choices.fit().round(2).tolist(), strict=True))
        print(f"\n{model}: {fitted[model]}")
        if amends:
            report_amendments(trials, choices)
        elif model.startswith("answers"):
            report(trials, choices, options.show)
    if options.write:
        (ROOT / "assistant/recall/weights.json").write_text(json.dumps(fitted, indent=1) + "\n")


if __name__ == "__main__":
    main()
