"""Times hooks, commands and MCP as users call them, and weighs the daemon at rest.

uv run python -m benchmarks.speed [ENTRIES [MESSAGES]] [--meaning]
"""

import asyncio
import itertools
import json
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from mcp import Client, StdioServerParameters
from playwright.sync_api import sync_playwright

from benchmarks.history_corpus import Words, write_corpus
from benchmarks.timing import daemon_of, report, stopwatch, timed
from core.meaning import IDLE_SECONDS
from naseem_web.client import calling, wire
from tests.harness import COMMAND, Naseem

words = Words(seed=2)


def fact() -> str:
    return f"The {' '.join(random.sample(words.words[20:9000], 3))} is {words.text(5)}"


def fill(naseem: Naseem, entries: int, messages: int) -> Path:
    project = naseem.project("project-0")
    naseem("status", cwd=project)
    write_corpus(naseem.home / ".claude", naseem.home, messages)
    (project / "naseem").mkdir(exist_ok=True)
    (project / "naseem/memory.md").write_text("".join(f"- {fact()}\n" for _ in range(entries * 3 // 4)))
    (naseem.data / "memory.md").write_text("".join(f"- {fact()}\n" for _ in range(entries // 4)))
    naseem("lessons", "add", "Use pnpm, not npm", cwd=project)
    naseem("ingest")
    naseem("wait")
    return project


def time_processes(naseem: Naseem, project: Path) -> None:
    def process(*command: str, stdin: str = "") -> None:
        pipes = {"input": stdin.encode(), "stdout": subprocess.PIPE}
        subprocess.run(command, cwd=project, env=naseem.env, check=True, **pipes)

    bare = report("bare Python", timed(lambda: process(sys.executable, "-c", "pass")))
    sessions = itertools.count()

    def event(name: str, **fields: object) -> str:
        return json.dumps({"hook_event_name": name, "session_id": "timed", "cwd": str(project), **fields})

    events = {
        "start hook": lambda: event("SessionStart", session_id=f"s{next(sessions)}"),
        "prompt hook": lambda: event("UserPromptSubmit", prompt=f"fix the {words.text(14)}"),
        "tool hook": lambda: event("PreToolUse", tool_name="Bash", tool_input={"command": "ls -la && make"}),
        "stop hook": lambda: event("Stop"),
    }

    naseem("connect", "claude")
    settings = json.loads((naseem.home / ".claude/settings.json").read_text())
    installed = settings["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"]

    def hook(make: Callable[[], str]) -> None:
        process("sh", "-c", installed, stdin=make())

    def request(make: Callable[[], str]) -> None:
        list(calling.call(str(naseem.data), "hook", wire.pack(["claude"], make().encode())))

    def command(make: Callable[[], list[str]]) -> None:
        process(COMMAND, *make())

    for name, make in events.items():
        report(f"{name}, whole process", timed(partial(hook, make)), bare)
        report(f"{name}, request to the daemon", timed(partial(request, make)))
    commands = {
        "search, 3 words": lambda: ["search", words.text(3)],
        "search, 15 words": lambda: ["search", words.text(15)],
        "note": lambda: ["note", fact()],
        "remember": lambda: ["remember", fact(), "--scope", "project"],
        **{name: name.split for name in ("context", "changes", "status", "inbox", "lessons", "sessions")},
    }
    for name, make in commands.items():
        report(f"naseem {name}", timed(partial(command, make)), bare)
        naseem("wait")


async def time_mcp(naseem: Naseem, project: Path) -> None:
    calls = {
        "search": lambda: {"query": words.text(3)},
        "context": dict,
        "note": lambda: {"text": fact(), "scope": "project"},
    }
    async with Client(
        StdioServerParameters(command=COMMAND, args=["mcp"], env=naseem.env, cwd=project)
    ) as mcp:
        for tool, make in calls.items():
            durations = []
            for _ in range(61):
                arguments = make()
                with stopwatch() as watch:
                    assert not (await mcp.call_tool(tool, arguments)).is_error
                durations.append(watch.milliseconds)
            report(f"MCP {tool}", durations[1:])
    naseem("wait")


def time_stop_to_screen(naseem: Naseem, project: Path) -> None:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(bypass_csp=True)
        page.goto(naseem.sign_in_url())
        page.get_by_role("link", name="Recently filed").click()
        page.wait_for_selector("body[data-live]")
        conversation, durations = naseem.conversation(project), []
        for name in random.sample(words.words[9000:], 21):
            conversation.write(f"Remember that the {name} service is deployed from the {name[::-1]} branch.")
            time.sleep(0.5)
            with stopwatch() as watch:
                conversation.hook("Stop")
                page.wait_for_function("name => document.body.textContent.includes(name)", arg=name)
            durations.append(watch.milliseconds)
        report("Stop hook to row on screen", durations[1:])


def weigh_at_rest(naseem: Naseem, when: str) -> None:
    naseem("wait")
    daemon = daemon_of(naseem)
    time.sleep(5)
    with stopwatch(daemon) as watch:
        time.sleep(10)
    share = 100 * watch.daemon_cpu / watch.seconds
    own, model = daemon.memory_info().rss, sum(child.memory_info().rss for child in daemon.children())
    print(
        f"daemon at rest, {when}: {own / 1e6:.0f} MB + {model / 1e6:.0f} MB for the model,"
        f" {share:.1f}% of a core"
    )


def main(entries: int = 2000, messages: int = 100_000, *, meaning: bool) -> None:
    random.seed(2)
    with tempfile.TemporaryDirectory() as root:
        naseem = Naseem(root, embeddings=Path(root, "hub") if meaning else None)
        try:
            project = fill(naseem, entries, messages)
            print(f"{entries:,} entries, {messages:,} messages")
            time_processes(naseem, project)
            asyncio.run(time_mcp(naseem, project))
            time_stop_to_screen(naseem, project)
            weigh_at_rest(naseem, "after all of the above")
            naseem("stop")
            report("start hook with the daemon down", timed(lambda: _cold_start(naseem, project), 3))
            naseem.conversation(project).say(f"Remember that {fact()}.")
            naseem("search", words.text(3), cwd=project)
            weigh_at_rest(naseem, "restarted, after a turn and a search")
            if meaning:
                time.sleep(IDLE_SECONDS)
                weigh_at_rest(naseem, "ten minutes later")
        finally:
            naseem("stop")


def _cold_start(naseem: Naseem, project: Path) -> None:
    assert "naseem-memory" in naseem.conversation(project).start()
    naseem.kill()


if __name__ == "__main__":
    main(*(int(word) for word in sys.argv[1:] if word.isdecimal()), meaning="--meaning" in sys.argv)
