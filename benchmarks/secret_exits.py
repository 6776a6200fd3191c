"""Sends forms of secret through a running Naseem, and searches every exit for them.

uv run python -m benchmarks.secret_exits FORMS.json

FORMS is a list of {"text", "secret"}. Each text is remembered, noted, typed as a prompt, given as a reply,
printed by a command and asked in the chat. A word planted beside it shows which exits it reached.
"""

import asyncio
import html
import json
import random
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from mcp import Client, StdioServerParameters

from tests.harness import COMMAND, Naseem
from tests.history.sync.steps import every_object
from tests.model_server import ModelServer

PAGES = ("/recent/", "/recent/not-filed/", "/inbox/", "/history/", "/history/commits/", "/briefing/")
# A long secret has leaked when this much of it has, leaving out its maker's prefix.
PIECE = 16


class Trial:
    def __init__(self, root: Path, model: ModelServer) -> None:
        self.naseem, self.model = Naseem(root), model
        self.naseem.env |= model.environment() | {"NASEEM_HOOK_SECONDS": "4"}
        self.project = self.naseem.project()
        self.exits: dict[str, list[str]] = defaultdict(list)
        self.sessions: list[str] = []

    def run(self, exit: str, *arguments: str) -> None:
        done = self.naseem.run(*arguments, cwd=self.project, check=False)
        self.exits[exit] += [done.stdout, done.stderr]

    async def use_tools(self, words: list[str]) -> None:
        calls = [("context", {}), *(("search", {"query": word}) for word in words)]
        calls += [("read", {"id": f"session:{each}"}) for each in self.sessions]
        server = StdioServerParameters(command=COMMAND, args=["mcp"], env=self.naseem.env, cwd=self.project)
        async with Client(server) as client:
            for name, arguments in calls:
                self.exits["MCP tools"] += [
                    part.text for part in (await client.call_tool(name, arguments)).content
                ]

    def send_in(self, word: str, text: str) -> None:
        text = f"The {word} job failed on the {word[::-1]} runner.\n{text}"
        talk = self.naseem.conversation(self.project)
        self.sessions.append(talk.session)
        self.exits["recall"].append(talk.say(text, f"It works now. {text}", [("cat notes.txt", text)]))
        self.run("terminal", "remember", text, "--scope", "general" if len(self.sessions) % 2 else "project")
        self.run("terminal", "note", text)
        self.run("terminal", "add", "-L", "9", "--session", talk.session)
        self.run("terminal", "commit", "-m", text, "--session", talk.session)
        self.run("terminal", "ask", text)
        self.run("terminal", "read", f"session:{talk.session}")
        self.run("terminal", "search", word, "--role", "all")
        later = self.naseem.conversation(self.project)
        self.exits["briefing"].append(later.start())
        self.exits["recall"].append(later.prompt(f"Why did the {word} job fail on the {word[::-1]} runner?"))

    def gather(self, words: list[str]) -> None:
        naseem, root = self.naseem, self.naseem.root
        naseem("wait")
        for command in ("context", "notes", "changes", "inbox", "sessions", "log", "status", "doctor"):
            self.run("terminal", command)
        asyncio.run(self.use_tools(words))
        naseem.git(root, "init", "-q", "--bare", "remote.git")
        naseem("remote", "add", "origin", root / "remote.git")
        naseem("sync")
        naseem("export", root / "export")
        pages = [*PAGES, *(f"/history/conversation/{each}/" for each in self.sessions)]
        with naseem.web() as web:
            for page in (*pages, *(f"/history/?q={word}" for word in words)):
                self.exits["dashboard"].append(html.unescape(web.get(page).raise_for_status().text))
        self.exits["sync remote"] = [every_object(root / "remote.git")]
        self.exits["model requests"] = [request.text for request in self.model.requests]
        self.exits["memory files"] = _texts(naseem.data, "*.md") + _texts(self.project, "*.md")
        self.exits["export"] = _texts(root / "export", "*")
        self.exits["logs"] = _texts(naseem.data / "logs", "*")


def _texts(folder: Path, pattern: str) -> list[str]:
    return [path.read_text(errors="replace") for path in folder.rglob(pattern) if path.is_file()]


def _traces(secret: str, surroundings: str) -> set[str]:
    starts = range(len(secret) // 3, len(secret) - PIECE + 1, 4)
    pieces = {secret[at : at + PIECE] for at in starts}
    plain = {secret, *(piece for piece in pieces if piece not in surroundings)}
    return plain | {json.dumps(each)[1:-1] for each in plain}


def main(path: str) -> None:
    forms, chance = json.loads(Path(path).read_text()), random.Random(0)
    words = ["".join(chance.choice("bdfgklmnprst") + chance.choice("aeiou") for _ in range(4)) for _ in forms]
    model = ModelServer()
    model.otherwise = "Fine."
    with tempfile.TemporaryDirectory() as folder:
        trial = Trial(Path(folder), model)
        try:
            for word, form in zip(words, forms, strict=True):
                trial.send_in(word, form["text"])
            trial.gather(words)
        finally:
            trial.naseem("stop")
            model.stop()
    surroundings = "\n".join(form["text"].replace(form["secret"], "\n") for form in forms)
    leaks = defaultdict(list)
    for exit, texts in trial.exits.items():
        text = "\n".join(texts)
        leaked = [
            n for n, f in enumerate(forms) if any(t in text for t in _traces(f["secret"], surroundings))
        ]
        print(f"{exit}: {sum(word in text for word in words)} forms reached it, {len(leaked)} secrets leaked")
        for number in leaked:
            leaks[number].append(exit)
    for number, exits in sorted(leaks.items()):
        print(f"  {forms[number]['text'][:150]!r}: {', '.join(exits)}")
    print(f"{len(forms) - len(leaks)} of {len(forms)} are masked at every exit")


if __name__ == "__main__":
    main(sys.argv[1])
