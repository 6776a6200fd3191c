"""Times `sync` and `clone` between two data folders and a local bare repository.

uv run python -m benchmarks.sync [--entries 2000] [--commits 500]
"""

import argparse
import random
import tempfile
from pathlib import Path

from benchmarks.timing import reported
from tests.harness import Naseem

WORDS = "the build cache deploy staging queue worker retries schema index timeout release branch token review"


def sentence(rng, length):
    return " ".join(rng.choices(WORDS.split(), k=length))


def fill(machine, entries, commits):
    rng = random.Random(0)
    facts = "".join(f"- Fact {number}: {sentence(rng, 14)}\n" for number in range(entries))
    (machine.data / "memory.md").write_text(f"# Memory\n\n{facts}")
    conversation = machine.conversation()
    for _ in range(5):
        conversation.write(sentence(rng, 40), sentence(rng, 200))
    machine("ingest")
    for number in range(commits):
        machine("add", "-L", "10", "--session", conversation.session)
        machine("commit", "-m", f"Decision {number}", "--session", conversation.session)


def timed(label, machine, *command):
    machine("wait")
    with reported(machine, label):
        machine(*command)


def reword(machine, old, new):
    path = machine.data / "memory.md"
    path.write_text(path.read_text().replace(old, new))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=2000)
    parser.add_argument("--commits", type=int, default=500)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        one, two, remote = (
            Naseem(Path(folder, "one")),
            Naseem(Path(folder, "two")),
            Path(folder, "remote.git"),
        )
        try:
            one.git(folder, "init", "-q", "--bare", remote)
            one("remote", "add", "origin", remote)
            fill(one, options.entries, options.commits)
            print(f"{options.entries:,} entries and {options.commits:,} commits of 10 messages")
            timed("First sync", one, "sync")
            timed("Clone", two, "clone", remote)
            assert len(two.json("log")) == options.commits
            timed("Nothing changed", one, "sync")
            reword(one, "Fact 1:", "Fact one:")
            timed("Push one edit", one, "sync")
            reword(two, "Fact 900:", "Fact nine hundred:")
            timed("Merge an edit on each side, and push", two, "sync")
            one("sync")
            assert one.read("memory.md") == two.read("memory.md")
        finally:
            one("stop")
            two("stop")


if __name__ == "__main__":
    main()
