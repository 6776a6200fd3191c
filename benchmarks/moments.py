"""What recall brings back: python -m benchmarks.moments FOLDER [--set NAME] [--words-only] [--show]

FOLDER holds one project's Claude Code transcripts, whose names sort oldest first. Model-written decisions
and fixes are planted among them. All are replayed through the hooks, a turn at a time and in this process,
and then each planted point is asked about in a new conversation.
"""

import argparse
import json
import os
import random
import re
import subprocess
import tempfile
import tomllib
import uuid
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import chain
from pathlib import Path
from typing import Any

SETS = Path(__file__).parent / "data" / "recall"

Line = dict[str, Any]
# The lines of each turn.
Transcript = list[list[Line]]


def typed(line: Line) -> str:
    """What the prompt hook would have carried, if this line is a prompt."""
    if line.get("type") != "user" or any(
        map(line.get, ("isMeta", "isSidechain", "isCompactSummary", "planContent"))
    ):
        return ""
    content = line["message"]["content"]
    text = content if isinstance(content, str) else "\n".join(block.get("text", "") for block in content)
    return "" if text.lstrip().startswith(("<", "[Request interrupted")) else text.strip()


def read_transcript(path: Path, project: Path) -> Transcript:
    text = path.read_text()
    root = min(re.findall(r'"cwd": ?"(/[^"]+)', text), key=len)
    turns: Transcript = [[]]
    for line in map(json.loads, filter(None, text.replace(root, str(project)).split("\n"))):
        if typed(line):
            turns.append([])
        turns[-1].append(line)
    return turns


def planted_turn(turn: dict[str, str]) -> list[Line]:
    return [
        {
            "type": role,
            "uuid": str(uuid.uuid4()),
            "planted": True,
            "message": {"role": role, "content": turn[key]},
        }
        for role, key in (("user", "human"), ("assistant", "reply"))
    ]


def plant(cases: list[dict[str, Any]], transcripts: list[Transcript]) -> None:
    """Half go into the middle of a long conversation. An amendment is a conversation of its own, later on."""
    chance = random.Random(1)
    long = [each for each in transcripts if len(each) > 4]
    for case in cases:
        turns = [planted_turn(turn) for turn in case["turns"]]
        if case["place"] == "middle" and long:
            host = chance.choice(long)
            gaps = [at for at in range(2, len(host)) if not host[at][0].get("planted")]
            at = chance.choice(gaps)
            host[at:at] = turns
        else:
            transcripts.insert(chance.randint(0, len(transcripts)), host := turns)
        if "amendment" in case:
            after = next(at for at, each in enumerate(transcripts) if each is host) + 1
            transcripts.insert(chance.randint(after, len(transcripts)), [planted_turn(case["amendment"])])


class Replay:
    def __init__(self, root: Path, show: bool) -> None:
        self.root, self.project, self.show = root, root / "project", show
        self.now = datetime.now(UTC) - timedelta(days=300)
        self.counts: Counter[str] = Counter()

    def hook(self, event: str, session: str, counted_as: str, **fields: Any) -> str:
        from assistant.hooks import handle_hook

        sent = {"hook_event_name": event, "session_id": session, "cwd": str(self.project), **fields}
        reply = json.loads(handle_hook("claude", json.dumps(sent).encode(), {}) or "{}")
        told = reply.get("hookSpecificOutput", {}).get("additionalContext", "")
        recalled = "".join(re.findall(r"(?s)<naseem-recall>.*?</naseem-recall>", told))
        self.counts.update({counted_as: 1, f"{counted_as} recalled": bool(recalled)})
        if recalled and self.show:
            print(f"\n=== {counted_as}: {' '.join(str([*fields.values()]).split())[:400]}\n{recalled}")
        return recalled

    def play(self, transcript: Transcript, *, at_once: bool = False) -> None:
        """A turn at a time through the hooks, or at once into History."""
        session = str(uuid.uuid4())
        path = self.root / f"{session}.jsonl"
        for turn in [[*chain(*transcript)]] if at_once else filter(None, transcript):
            for event, counted_as, fields in () if at_once else events_of(turn):
                self.hook(event, session, counted_as, **fields)
            with path.open("a") as file:
                for line in turn:
                    self.now += timedelta(seconds=20)
                    place = {
                        "sessionId": session,
                        "cwd": str(self.project),
                        "timestamp": self.now.isoformat(),
                    }
                    file.write(json.dumps(line | place) + "\n")
            take_in(path)


def events_of(turn: list[Line]) -> Iterator[tuple[str, str, dict[str, Any]]]:
    if (prompt := typed(turn[0])) and not turn[0].get("planted"):
        yield "UserPromptSubmit", "real prompts", {"prompt": prompt}
    calls = {}
    for line in turn:
        content = line["message"].get("content") if isinstance(line.get("message"), dict) else None
        for block in content if isinstance(content, list) else ():
            if block.get("type") == "tool_use":
                calls[block["id"]] = call = {"tool_name": block["name"], "tool_input": block["input"]}
                if block["name"] in ("Edit", "Write"):
                    yield (
                        "PreToolUse",
                        "real edits",
                        call | {"tool_input": {"file_path": block["input"].get("file_path")}},
                    )
            elif block.get("is_error") and calls.get(block["tool_use_id"], {}).get("tool_name") == "Bash":
                yield (
                    "PostToolUseFailure",
                    "real failures",
                    {"error": block["content"], **calls[block["tool_use_id"]]},
                )


def take_in(path: Path) -> None:
    from core import meaning
    from history.incoming.ingest import ingest_file
    from history.search import index, vectors

    ingest_file(path, "claude")
    index.catch_up()
    while meaning.ready() and vectors.backlog.embed_step():
        pass


def open_naseem(root: Path, words_only: bool) -> None:
    import django

    from core import meaning

    os.environ["HF_HUB_CACHE"] = str(root / "no model" if words_only else meaning.hub_cache())
    os.environ |= {"HOME": str(root), "NASEEM_HOME": str(root / "data")}
    os.environ["DJANGO_SETTINGS_MODULE"] = "naseem_web.settings"
    (root / "data").mkdir()
    subprocess.run(["git", "init", "-q", root / "project"], check=True)
    django.setup()
    from naseem_web.startup import open_data_folder

    open_data_folder(root / "data")
    if not words_only:
        meaning.download()


def measure(root: Path, folder: Path, planted: dict[str, Any], show: bool) -> Counter[str]:
    replay = Replay(root, show)
    transcripts = [read_transcript(path, replay.project) for path in sorted(folder.glob("*.jsonl"))]
    plant(planted["case"], transcripts)
    for transcript in transcripts:
        replay.play(transcript)
    for number, case in enumerate(planted["case"]):
        told = replay.hook(
            "UserPromptSubmit", f"asked-{number}", "planted points", prompt=case["ask"]
        ).lower()
        replay.counts["planted points answered"] += all(word in told for word in case["answer"])
    for number, prompt in enumerate(planted["unrelated"]):
        replay.hook("UserPromptSubmit", f"unrelated-{number}", "unrelated prompts", prompt=prompt)
    return replay.counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    sets = {path.stem: path for path in sorted(SETS.glob("*.toml"))}
    parser.add_argument("--set", choices=sets, default="score", help="what to plant and ask")
    parser.add_argument("--words-only", action="store_true", help="without the embedding model")
    parser.add_argument("--show", action="store_true", help="print every recall")
    options = parser.parse_args()
    planted = tomllib.loads(sets[options.set].read_text())
    with tempfile.TemporaryDirectory() as root:
        open_naseem(Path(root).resolve(), options.words_only)
        counts = measure(Path(root).resolve(), options.folder, planted, options.show)
    print(json.dumps(dict(sorted(counts.items()))))


if __name__ == "__main__":
    main()
