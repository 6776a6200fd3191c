"""Kills the daemon at random while eight writers and an editor add facts, then counts what was lost.

uv run python -m benchmarks.crashes [KILLS]
"""

import itertools
import random
import re
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.timing import fresh_naseem
from tests.harness import Naseem

WRITERS = 8


def run_trial(naseem: Naseem, kills: int) -> dict[str, int]:
    chance, finished = random.Random(1), threading.Event()
    project, shared, team = (naseem.project(name) for name in ("private", "shared", "team"))
    naseem("share", "--yes", cwd=shared)
    (team / "naseem").mkdir()
    (team / "naseem/memory.md").write_text("# Memory\n")
    naseem.git(team, "add", "-A")
    writers = [("general", project), *(("project", folder) for folder in (project, shared, team))]
    general = naseem.data / "memory.md"
    files = [
        general,
        project / "naseem/memory.md",
        shared / "naseem/memory.local.md",
        team / "naseem/memory.local.md",
    ]
    numbers, acknowledged = itertools.count(), []

    def fact() -> str:
        """About a subject of its own, so that no fact is a correction of another."""
        names = random.Random(next(numbers))
        one, two, three = ("".join(names.choices("bcdfghjklmnpqrstvwxz", k=9)) for _ in range(3))
        return f"{one.title()} {two} lives in {three}"

    def write(scope: str, folder: Path) -> None:
        while not finished.is_set():
            text = fact()
            if naseem.run("remember", text, "--scope", scope, cwd=folder, check=False).returncode == 0:
                acknowledged.append(text)

    def edit() -> None:
        while not finished.wait(0.05):
            with general.open("a") as file:
                file.write(f"- {(text := fact())}\n")
            acknowledged.append(text)

    naseem("remember", fact(), "--scope", "project", cwd=project)
    with ThreadPoolExecutor(WRITERS + 1) as pool:
        workers = [pool.submit(edit), *(pool.submit(write, *each) for each in writers * (WRITERS // 4))]
        try:
            for _ in range(kills):
                naseem("start")
                time.sleep(chance.uniform(0.05, 0.8))
                naseem.kill()
        finally:
            finished.set()
        for worker in workers:
            worker.result()
    naseem("wait")
    lines = Counter(line for path in files for line in path.read_text().splitlines()[1:] if line)
    return {
        "kills": kills,
        "acknowledged": len(acknowledged),
        "lost": sum(f"- {text}" not in lines for text in acknowledged),
        "doubled": sum(count > 1 for count in lines.values()),
        "torn": sum(not re.fullmatch(r"- \w{9} \w{9} lives in \w{9}", line) for line in lines),
    }


if __name__ == "__main__":
    with fresh_naseem() as naseem:
        print(run_trial(naseem, int(sys.argv[1]) if sys.argv[1:] else 200))
