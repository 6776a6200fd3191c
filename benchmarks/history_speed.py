"""Ingest and search speed on generated history: python -m benchmarks.history_speed [MESSAGES] [--meaning]"""

import argparse
import asyncio
import json
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import psutil
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

from benchmarks.history_corpus import Words, write_corpus
from benchmarks.timing import cpu_seconds, daemon_of, milliseconds, report, stopwatch
from core import meaning
from tests.harness import COMMAND, Naseem

MIB = 2**20
QUERIES = 100


def ingest(naseem: Naseem, size: int, project: Path) -> None:
    """Hooks are sent four times a second meanwhile."""
    daemon = daemon_of(naseem)
    conversation, hooks, peak = naseem.conversation(project), [], 0
    quiet = [milliseconds(conversation.prompt, "Go on") for _ in range(10)]
    (naseem.root / "claude").rename(naseem.home / ".claude")
    with (
        stopwatch() as watch,
        subprocess.Popen([COMMAND, "ingest"], env=naseem.env, stdout=subprocess.PIPE, text=True) as importing,
    ):
        while importing.poll() is None:
            hooks.append(milliseconds(conversation.prompt, "Go on"))
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(each.memory_info().rss for each in [daemon, *daemon.children(True)]))
            with suppress(subprocess.TimeoutExpired):
                importing.wait(0.25)
        print(importing.communicate()[0].strip())
    print(f"Ingest of {size / MIB:.0f} MiB: {watch.seconds:.1f} s, {size / MIB / watch.seconds:.1f} MiB/s")
    print(f"Daemon and children: {cpu_seconds(daemon):.1f} s of CPU, {peak / MIB:.0f} MB at the peak")
    report("Prompt hook before the import", quiet)
    report("Prompt hook during the import", hooks)


def plain_fts5(naseem: Naseem, queries: dict[str, list[str]]) -> None:
    """The baseline: every line parsed and put in one FTS5 table, and every word of a query OR-ed."""
    with closing(sqlite3.connect(naseem.root / "plain.sqlite3")) as db:
        db.execute("CREATE VIRTUAL TABLE plain USING fts5(text, tokenize='porter unicode61')")
        files = (naseem.home / ".claude").rglob("*.jsonl")
        lines = (line for file in files for line in file.read_text().splitlines())
        rows = ([str(json.loads(line)["message"]["content"])] for line in lines)
        with stopwatch() as watch:
            db.executemany("INSERT INTO plain VALUES (?)", rows)
        print(f"Plain FTS5 ingest: {watch.seconds:.1f} s")
        db.commit()
        best = "SELECT text FROM plain WHERE plain MATCH ? ORDER BY rank LIMIT 10"
        for name, asked in queries.items():
            matches = [" OR ".join(query.split()) for query in asked[:10]]
            report(f"Plain FTS5, {name}", (milliseconds(db.execute, best, [match]) for match in matches))


async def warm_search(naseem: Naseem, project: Path, queries: dict[str, list[str]]) -> None:
    server = StdioServerParameters(command=COMMAND, args=["mcp"], env=naseem.env, cwd=project)
    async with stdio_client(server) as streams, ClientSession(*streams) as client:
        await client.initialize()
        await client.call_tool("search", {"query": "warm the daemon up"})
        for name, asked in queries.items():
            for everywhere in (False, True):
                times = []
                for query in asked[everywhere::2]:
                    with stopwatch() as watch:
                        await client.call_tool("search", {"query": query, "everywhere": everywhere})
                    times.append(watch.milliseconds)
                report(f"MCP search, {name}, {'everywhere' if everywhere else 'one project'}", times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("messages", type=int, nargs="?", default=100_000)
    parser.add_argument("--meaning", action="store_true", help="embed everything first, which takes minutes")
    parser.add_argument("--no-baseline", action="store_true", help="leave out plain FTS5")
    options = parser.parse_args()
    words = Words(seed=2)
    with tempfile.TemporaryDirectory() as root:
        naseem = Naseem(root, meaning.hub_cache() if options.meaning else None)
        project = naseem.home / "project-0"
        size = write_corpus(naseem.root / "claude", naseem.home, options.messages)
        try:
            ingest(naseem, size, project)
            print(f"Second ingest: {milliseconds(naseem, 'ingest'):.0f} ms")
            print(f"Waiting for background work: {milliseconds(naseem, 'wait') / 1000:.1f} s")
            queries = {f"{n} words": [words.text(n) for _ in range(QUERIES)] for n in (3, 15, 40)}
            asyncio.run(warm_search(naseem, project, queries))
            report(
                "Bare Python", (milliseconds(subprocess.run, [sys.executable, "-c", ""]) for _ in range(20))
            )
            for n in (3, 15):
                asked = (words.text(n) for _ in range(40))
                report(
                    f"naseem search, {n} words",
                    (milliseconds(naseem, "search", q, "--everywhere") for q in asked),
                )
            session = naseem.json("sessions", "--top", 1, cwd=project)[0]["id"]
            with naseem.web() as web:
                for page in (
                    "/history/",
                    f"/history/?q={words.text(5)}",
                    f"/history/conversation/{session}/",
                ):
                    report(f"Page {page[:22]}", (milliseconds(web.get, page) for _ in range(10)))
            resident = daemon_of(naseem).memory_info().rss
            print(f"Daemon at rest: {resident / MIB:.0f} MB")
        finally:
            naseem("stop")
        if not options.no_baseline:
            plain_fts5(naseem, queries)


if __name__ == "__main__":
    main()
