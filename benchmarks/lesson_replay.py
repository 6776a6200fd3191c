"""Replays Claude Code transcripts as live turns, and prints the lessons and skill drafts that they give.

uv run python -m benchmarks.lesson_replay FOLDER

FOLDER holds a folder of transcripts for each project, read in the order of their names. Every call is
then held against the stop rule of each lesson, filed or proposed. Those that it would refuse are listed
with how they had really ended.
"""

import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import django


def replay(transcripts: Path, folder: Path) -> None:
    from history.incoming.ingest import ingest_file
    from history.turns import turns_of
    from lessons.attempts import attempts_in
    from lessons.book import lessons_for
    from lessons.learning.filing import learn
    from lessons.stopping.stop_rule import suggested_rule
    from memory import proposals
    from memory.projects import project_for
    from skills.learning.reading import read_conversations

    subprocess.run(["git", "init", "-q", folder], check=True)
    project, conversations = project_for(folder), []
    earlier = list(proposals.pending().values_list("pk", flat=True))
    for path in sorted(transcripts.glob("*.jsonl")):
        content = path.read_bytes()
        top = min(re.findall(rb'"cwd":"(/[^"]+)', content), key=len)
        session = re.findall(rb'"sessionId":"([^"]+)', content)[-1].decode()
        moved = folder.with_name(f"{session}.jsonl")
        moved.write_bytes(re.sub(rb'"cwd":"/[^"]+', b'"cwd":"' + top, content).replace(top, bytes(folder)))
        ingest_file(moved, "claude")
        for turn in turns_of(session):
            learn(turn, project, live=not turn.scripted)
        conversations.append([attempt for turn in turns_of(session) for attempt in attempts_in(turn)])
        while read_conversations(hurry=True) is not None:
            pass
    print(
        f"\n# {folder.name}: {sum(len(each.commands) for calls in conversations for each in calls)} commands"
    )
    for lesson in lessons_for(project):
        report("filed", lesson.text, lesson.stop_rule, conversations)
    for proposal in proposals.pending().exclude(pk__in=earlier):
        if proposal.kind == "lesson":
            text = proposal.summary.partition("“")[2].rpartition("” in ")[0]
            report("proposed", text, suggested_rule(text), conversations)
        else:
            print(f"{proposal.kind:8} {proposal.summary}\n{'':14} {proposal.quote[:200]}")


def report(how: str, text: str, rule: Any, conversations: list[list[Any]]) -> None:
    print(f"{how:8} {text}\n{'':14} {rule}")
    refused: Counter[str] = Counter()
    for attempts in conversations:
        for attempt, verdict in zip(attempts, rule.verdicts(each.as_call for each in attempts), strict=True):
            if verdict != "allow":
                command = next((each for each in attempt.commands if rule.verdict_on(each) != "allow"), None)
                name = " ".join(command.words[:3])[:60] if command else attempt.call.name
                refused[f"{verdict} {name} ({attempt.outcome})"] += 1
    for line, count in refused.most_common():
        print(f"{count:14} × {line}")


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary).resolve()
        os.environ |= {"NASEEM_HOME": str(root / "data"), "DJANGO_SETTINGS_MODULE": "naseem_web.settings"}
        (root / "data").mkdir()
        django.setup()
        from naseem_web.startup import open_data_folder

        open_data_folder(root / "data")
        for transcripts in sorted(Path(sys.argv[1]).iterdir()):
            replay(transcripts, root / transcripts.name)


if __name__ == "__main__":
    main()
