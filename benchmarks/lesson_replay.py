"""Replays Claude Code transcripts as live turns, and prints the lessons and skill drafts that they give.

uv run python -m benchmarks.lesson_replay FOLDER

FOLDER holds a folder of transcripts for each project, read in the order of their names. Every command is
then held against each lesson's stop rule, and those that it would refuse are listed.
"""

import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import django


def replay(transcripts: Path, folder: Path) -> None:
    from history.ingest import ingest_file
    from history.turns import turns_of
    from lessons.attempts import attempts_in
    from lessons.book import lessons_for
    from lessons.calls import Call
    from lessons.learning.filing import learn
    from memory import proposals
    from memory.projects import project_for
    from skills.learning.reading import read_conversations

    subprocess.run(["git", "init", "-q", folder], check=True)
    project, commands = project_for(folder), []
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
            commands += (each for attempt in attempts_in(turn) for each in attempt.commands)
        while read_conversations(hurry=True) is not None:
            pass
    print(f"\n# {folder.name}: {len(commands)} commands")
    for lesson in lessons_for(project):
        print(f"filed    {lesson.text}\n{'':14} {lesson.stop_rule}")
        stopped = (each for each in commands if lesson.stop_rule.verdict(Call("Bash", [each])) != "allow")
        for line, count in Counter(" ".join(each.words[:3])[:70] for each in stopped).most_common():
            print(f"{count:14} × {line}")
    for proposal in proposals.pending().exclude(pk__in=earlier):
        print(f"{proposal.kind:8} {proposal.summary}\n{'':14} {proposal.quote[:200]}")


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
