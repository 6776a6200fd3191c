"""What is filed from people's logs of their own prompts: python -m benchmarks.prompt_logs FOLDER [--show]

FOLDER holds a .txt file for each project. A line `=== conversation` starts a conversation, and a line
`--- none`, `--- may | GIST` or `--- keep | GIST` starts a prompt with that label. Logs have no replies, so
the agent answers each prompt with one command and "Done.".
"""

import argparse
import json
import os
import re
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import django

from core import meaning


class Prompt(NamedTuple):
    label: str
    text: str


def read_log(path: Path) -> list[list[Prompt]]:
    conversations = []
    for conversation in re.split(r"(?m)^=== conversation.*\n", path.read_text())[1:]:
        parts = re.split(r"(?m)^--- (none|may|keep)\b.*\n", conversation)[1:]
        conversations.append(
            [Prompt(*each) for each in zip(parts[::2], map(str.strip, parts[1::2]), strict=True)]
        )
    return conversations


def replay(path: Path, root: Path, show: bool) -> Counter[str]:
    from tests.in_process import InProcess

    naseem, counts, seen = InProcess(root, meaning.hub_cache()), Counter[str](), 0
    project = naseem.project()
    for prompts in read_log(path):
        conversation = naseem.conversation(project)
        conversation.start()
        counts["conversations"] += 1
        for prompt in prompts:
            told = conversation.say(prompt.text, calls=[("ls", "src")])
            notes = naseem.json("notes")[seen:]
            seen += len(notes)
            filed = [note["text"] for note in notes if note["outcome"] in ("added", "replaced")]
            outcomes = {note["outcome"] for note in notes} - {"dropped"}
            happened = {
                "prompts": True,
                "filed from": bool(filed),
                "invited": "<naseem-ask>" in told,
                "reached": bool(outcomes) or "<naseem-ask>" in told,
            }
            counts.update(
                name + each for name in happened if happened[name] for each in ("", f", {prompt.label}")
            )
            counts["entries"] += len(filed)
            for text in filed * show:
                print(f"{path.stem} filed ({prompt.label}): {text}")
    waiting = [each["summary"] for each in naseem.json("inbox")]
    lessons = [each["text"] for each in naseem.json("lessons", cwd=project)]
    for text in [*waiting, *lessons] * show:
        print(f"{path.stem} {'proposed' if text in waiting else 'lesson'}: {text}")
    naseem.close()
    return counts + Counter(proposals=len(waiting), lessons=len(lessons))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--show", action="store_true", help="print what is filed and proposed")
    options = parser.parse_args()
    meaning.download()
    os.environ["DJANGO_SETTINGS_MODULE"] = "naseem_web.settings"
    django.setup()
    counts = Counter[str]()
    for path in sorted(options.folder.glob("*.txt")):
        with tempfile.TemporaryDirectory() as root:
            counts += replay(path, Path(root), options.show)
    print(json.dumps(dict(sorted(counts.items()))))


if __name__ == "__main__":
    main()
