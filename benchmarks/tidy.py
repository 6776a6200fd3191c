"""Tidy-up's speed and precision.

    python -m benchmarks.tidy [ENTRIES] [--meaning HUB_CACHE] [--labelled FOLDER]
    python -m benchmarks.tidy --first-minute MESSAGES

The memory is generated: true facts in ten patterns, 10% repeats and corrections, and 1% one-offs.
FOLDER holds notes.jsonl ({text, label}) and pairs.jsonl ({old, new, label}), to measure judgement on.
"""

import argparse
import json
import random
from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import product
from pathlib import Path

from benchmarks.history_corpus import SYLLABLES, write_corpus
from benchmarks.timing import fresh_naseem, reported
from tests.harness import Naseem

PATTERNS = [
    "The {name} service listens on port {number}.",
    "Requests to {name} time out after {number} seconds.",
    "The {name} queue keeps messages for {number} hours.",
    "{name} logs are kept for {number} days.",
    "The rate limit of the {name} API is {number} requests a minute.",
    "Uploads to {name} are capped at {number} MB.",
    "The {name} worker pool has {number} threads.",
    "{name} is owned by the {team} team.",
    "The {name} module stores its data in {store}.",
    "Changes to {name} need a review from {team} before release.",
]
TEAMS = ["platform", "payments", "growth", "search", "mobile", "security"]
STORES = ["Postgres", "Redis", "SQLite", "DynamoDB", "MySQL"]
WITH_NUMBERS = 7
PLANTED_SHARE = 0.1
APPLIED = 200


def generate(count: int) -> tuple[list[str], set[str]]:
    """The entries, and those of them that a tidy-up should remove or merge."""
    chance = random.Random(1)
    names = list(dict.fromkeys("".join(chance.choices(SYLLABLES, k=4)) for _ in range(count)))
    planted = int(count * PLANTED_SHARE)
    entries, later, faulty = [], [], set()
    one_offs = [f"Waiting for the {name} build to finish right now." for name in names[: count // 100]]
    for place in range(count - planted - len(one_offs)):
        which, name, number = place % len(PATTERNS), names[place // len(PATTERNS)], chance.randint(2, 9000)
        values = {"name": name, "team": chance.choice(TEAMS), "store": chance.choice(STORES)}
        entries.append(PATTERNS[which].format(number=number, **values))
        if len(later) < planted and which < WITH_NUMBERS and chance.random() < 2 * PLANTED_SHARE:
            faulty.add(entries[-1])
            later.append(PATTERNS[which].format(number=number + len(later) % 2, **values))
    return entries + later + one_offs, faulty | set(one_offs)


def bullets(entries: list[str]) -> str:
    return "".join(f"- {entry}\n" for entry in entries)


def project_with(naseem: Naseem, name: str, entries: list[str]) -> Path:
    folder = naseem.home / name
    (folder / "naseem").mkdir(parents=True)
    (folder / "naseem" / "memory.md").write_text(bullets(entries))
    return folder


def measure_speed(naseem: Naseem, count: int) -> None:
    entries, faulty = generate(count)
    folder = project_with(naseem, "app", entries)
    before = (folder / "naseem" / "memory.md").read_bytes()
    with reported(naseem, f"First tidy-up of {len(entries):,} entries"):
        found = naseem.json("tidy", cwd=folder)
    with reported(naseem, "Second tidy-up"):
        naseem("tidy", cwd=folder)
    right = sum(any(f"“{entry}”" in each["summary"] for entry in faulty) for each in found)
    print(f"Found {right} of {len(faulty)} planted faults, and proposed {len(found) - right} other things")
    with reported(naseem, f"Applying {len(found[:APPLIED])}"):
        naseem("approve", *(each["id"] for each in found[:APPLIED]))
    newest = naseem.json("changes", "--top", "1")[0]["id"]
    with reported(naseem, "Undoing them all"):
        naseem("undo", newest, "--all")
    print("Byte-identical after Undo:", (folder / "naseem" / "memory.md").read_bytes() == before)


def measure_first_minute(naseem: Naseem, messages: int) -> None:
    """One rule is planted in three conversations at the start of the history, and one at its end."""
    write_corpus(naseem.home / ".claude", naseem.home, messages)
    rules = {2025: "Never commit directly to main.", 2027: "We always use pnpm here."}
    for (year, rule), day in product(rules.items(), (1, 2, 3)):
        at = min(datetime(year, 1, day, tzinfo=UTC), datetime.now(UTC) - timedelta(days=day))
        naseem.conversation(naseem.home / "project-0").write(rule, at=at)
    with reported(naseem, f"Ingest of {messages:,} messages"):
        naseem("ingest")
    with reported(naseem, "Waiting for the first minute"):
        naseem("wait")
    print(naseem("inbox"))


def measure_pairs(naseem: Naseem, pairs: list[dict[str, str]]) -> None:
    for place, pair in enumerate(pairs):
        naseem("status", cwd=project_with(naseem, f"pair-{place}", [pair["old"], pair["new"]]))
    merges = [each["summary"] for each in naseem.json("tidy") if each["kind"] == "merge"]
    merged = Counter(p["label"] for p in pairs if any(p["old"] in m and p["new"] in m for m in merges))
    for label, total in Counter(pair["label"] for pair in pairs).items():
        print(f"Pairs labelled {label}: {merged[label]} of {total} merged")


def measure_notes(naseem: Naseem, notes: list[dict[str, str]]) -> None:
    """All go into one project's file, where only those labelled project belong."""
    folder = project_with(naseem, "mixed", [note["text"] for note in notes])
    found = naseem.json("tidy", cwd=folder)
    for label, total in Counter(note["label"] for note in notes).items():
        texts = [note["text"] for note in notes if note["label"] == label]
        kinds = Counter(each["kind"] for each in found if any(text in each["summary"] for text in texts))
        print(f"Of {total} notes labelled {label}: {dict(kinds) or 'no proposals'}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("entries", nargs="?", type=int, default=2000)
    parser.add_argument("--meaning", metavar="HUB_CACHE", help="a cache that holds the embedding model")
    parser.add_argument("--labelled", metavar="FOLDER", type=Path)
    parser.add_argument("--first-minute", metavar="MESSAGES", type=int)
    arguments = parser.parse_args()
    if arguments.first_minute:
        with fresh_naseem(arguments.meaning) as naseem:
            return measure_first_minute(naseem, arguments.first_minute)
    if not arguments.labelled:
        with fresh_naseem(arguments.meaning) as naseem:
            return measure_speed(naseem, arguments.entries)
    for name, measure in (("pairs", measure_pairs), ("notes", measure_notes)):
        lines = (arguments.labelled / f"{name}.jsonl").read_text().splitlines()
        with fresh_naseem(arguments.meaning) as naseem:
            measure(naseem, [json.loads(line) for line in lines])
    return None


if __name__ == "__main__":
    main()
