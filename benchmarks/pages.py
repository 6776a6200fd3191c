"""Each page's time on a large data folder: python -m benchmarks.pages [FOLDER]

2,000 facts, 200 lessons and 100,000 messages, with changes and proposals. A FOLDER is filled once and kept.
"""

import re
import statistics
import sys
import tempfile
from pathlib import Path

import httpx2

from benchmarks.history_corpus import Words, write_corpus
from benchmarks.timing import daemon_of, stopwatch
from tests.harness import Naseem, answer

VISITS = 11
PAGES = """
    /recent/ /recent/not-filed/ /inbox/ /inbox/skipped/ /memory/ /memory/?q={word} /lessons/
    /lessons/?q={slip} /skills/ /skills/?q=reveiw /skills/named/codebase-review/ /history/
    /history/?q={word} /history/?q={word}&page=2 /history/conversation/{session}/ /history/commits/
    /history/commits/{commit}/ /projects/{project}/ /projects/{project}/share/ /briefing/?project={project}
    /inspector/?project={project} /lessons/{lesson}/rule/ /chat/ /personas/ /settings/ /settings/agents/
    /settings/model/ /settings/studio/ /settings/sync/ /settings/backups/
""".split()  # noqa: SIM905


def fill(naseem: Naseem, entries: int, messages: int) -> None:
    """Half of the entries are general and half one project's. A tenth stand twice, for tidy-up to find."""
    words, project = Words(seed=2), naseem.project("project-0")
    write_corpus(naseem.home / ".claude", naseem.home, messages)
    (project / "naseem").mkdir(exist_ok=True)
    for folder in (naseem.data, project / "naseem"):
        lines = [f"- {words.text(14).capitalize()}.\n" for _ in range(entries * 3 // 8 - entries // 20)]
        (folder / "memory.md").write_text("".join(["# Memory\n\n", *lines, *lines[: entries // 20]]))
        tools = words.words[100 : 100 + entries // 20]
        (folder / "lessons.md").write_text("".join(f"- Use `{each}2`, not `{each}`.\n" for each in tools))
    naseem.conversation(project).start()
    naseem("ingest")
    with naseem.web() as web:
        for number in range(entries // 4):
            web.post("/memory/add/", data={"text": words.text(14), "project": _number(web) * (number % 2)})
    naseem("tidy", "--everywhere")
    naseem("add", "-L", "40", "--session", naseem.json("sessions", cwd=project)[0]["id"], cwd=project)
    naseem("commit", "-m", "Settled", "--session", naseem.json("sessions", cwd=project)[0]["id"], cwd=project)
    naseem("wait")


def addresses(naseem: Naseem) -> dict[str, str]:
    project, word = naseem.home / "project-0", Words(seed=2).words[101]
    with naseem.web() as web:
        number = _number(web)
    names = {
        "word": word,
        "slip": f"{word}x",
        "project": number,
        "session": naseem.json("sessions", cwd=project)[0]["id"],
        "commit": naseem.json("log", cwd=project)[0]["hash"],
        "lesson": naseem.json("lessons", cwd=project)[0]["id"],
    }
    return {page: page.format(**names) for page in PAGES}


def _timed(web: httpx2.Client, address: str) -> float:
    with stopwatch() as watch:
        web.get(address).raise_for_status()
    return watch.milliseconds


def _number(web: httpx2.Client) -> str:
    return str(re.findall(r'/projects/(\d+)/" title="[^"]*project-0"', web.get("/personas/").text)[0])


def main(root: Path) -> None:
    is_new = not (root / "data").exists()
    naseem = Naseem(root if is_new else Path(tempfile.mkdtemp(dir=root)))
    naseem.home, naseem.data = root / "home", root / "data"
    naseem.env |= {"HOME": str(naseem.home), "NASEEM_HOME": str(naseem.data)}
    try:
        fill(naseem, 2000, 100_000) if is_new else naseem("wait")
        daemon = daemon_of(naseem)
        sizes = [each["messages"] for each in naseem.json("sessions", "--everywhere")]
        print(f"{sum(sizes):,} messages in {len(sizes):,} conversations")
        with naseem.web() as web:
            number = _number(web)
            for name, address in addresses(naseem).items():
                _timed(web, address)
                with stopwatch(daemon) as watch:
                    quiet = [_timed(web, address) for _ in range(VISITS)]
                cpu = 1000 * watch.daemon_cpu / VISITS
                after_a_change = []
                for _ in range(VISITS):
                    added = answer(web.post("/memory/add/", data={"text": "One more", "project": number}))
                    after_a_change.append(_timed(web, address))
                    web.post(added["naseem:done"]["undo"])
                naseem("wait")
                at_rest, after = map(statistics.median, (quiet, after_a_change))
                print(f"{name}: {at_rest:.0f} ms ({cpu:.0f} of CPU); straight after a change, {after:.0f} ms")
    finally:
        naseem("stop")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1] if sys.argv[1:] else temporary).resolve())
