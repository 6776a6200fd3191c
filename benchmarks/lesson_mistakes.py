"""Plays written mistakes through the hooks, and scores the lesson that each gives.

uv run python -m benchmarks.lesson_mistakes FILE.json [NAME...]

The file holds a list of cases:

    name, kind      what to call it, and which total it counts towards
    conversations   each a list of turns: {human, reply, calls: [{command, output, outcome, feedback}]},
                    where outcome is ok, failed, denied or blocked
    must_mention    what the lesson's words must hold
    wrong           a command line that Stop must refuse; by default the first mistake of the conversations
    right           command lines that Stop must let through, in order; by default those that followed it

A case is right when one lesson, filed or proposed, has those words and its Stop rule does both.
"""

import json
import os
import sys
import tempfile
import uuid
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import django

Case = dict[str, Any]
_REJECTED = "The user doesn't want to proceed with this tool use."


def play(conversation: Any, turn: Case) -> None:
    from tests.history import lines

    conversation.prompt(turn["human"])
    entries = [lines.user(turn["human"])]
    for call in turn.get("calls", ()):
        said = call.get("feedback") and f" To tell you how to proceed, the user said:\n{call['feedback']}"
        output = {
            "denied": _REJECTED + (said or ""),
            "failed": f"Exit code 1\n{call.get('output', '')}",
        }.get(call["outcome"], call.get("output", ""))
        id = uuid.uuid4().hex
        entries.append(lines.call(id, "Bash", command=call["command"]))
        entries.append(lines.result(id, output, error=call["outcome"] != "ok"))
    entries.append(lines.assistant(turn.get("reply") or "Done."))
    place = {"sessionId": conversation.session, "cwd": str(conversation.cwd)}
    now = {"timestamp": datetime.now(UTC).isoformat()}
    lines.write(conversation.path, *(entry | place | now for entry in entries))
    conversation.hook("Stop")
    conversation.naseem("wait")


def wrong_and_right(case: Case) -> tuple[str, list[str]]:
    """The mistake is the first call that did not work, or else the one behind a pipe or objected to."""
    turns = case["conversations"][0]
    calls = [call for turn in turns for call in turn.get("calls", ())]
    refused = [each for each in calls if each["outcome"] in ("denied", "blocked")]
    failed = [each for each in calls if each["outcome"] == "failed"]
    piped = [each for each in calls if "|" in each["command"]]
    likely = refused or turns[0]["calls"][::-1] if case["kind"] == "objection" else failed or piped
    wrong = (piped if case["kind"] == "pipe" and piped else likely or calls)[0]
    after = calls[next(at for at, each in enumerate(calls) if each is wrong) + 1 :]
    right = case.get("right", [each["command"] for each in after if each["outcome"] == "ok"])
    return case.get("wrong", wrong["command"]), [right] if isinstance(right, str) else right


def refuses(conversation: Any, line: str) -> bool:
    reply = conversation.hook("PreToolUse", tool_name="Bash", tool_input={"command": line})
    return bool(reply.get("hookSpecificOutput", {}).get("permissionDecision") == "deny")


def fault_of(naseem: Any, project: Path, lesson: Case, case: Case) -> str:
    if lacking := [each for each in case["must_mention"] if each.lower() not in lesson["text"].lower()]:
        return f"lacks {lacking}"
    if naseem.run("lessons", "stop", lesson["id"], cwd=project, check=False).returncode:
        return "has no Stop rule"
    wrong, right = wrong_and_right(case)
    is_stopped = refuses(naseem.conversation(project), wrong)
    conversation = naseem.conversation(project)
    stopped = [line for line in right if refuses(conversation, line)]
    naseem("lessons", "stop", lesson["id"], "--off", cwd=project)
    return f"stops {stopped}" if stopped else "" if is_stopped else f"lets `{wrong}` through"


def score(naseem: Any, case: Case, project: Path) -> tuple[bool, bool]:
    """Whether its words are right, and whether its Stop rule is too."""
    for turns in case["conversations"]:
        conversation = naseem.conversation(project)
        conversation.start()
        for turn in turns:
            play(conversation, turn)
    filed = {each["id"] for each in naseem.json("lessons", cwd=project)}
    for proposal in naseem.json("inbox"):
        naseem.run("approve" if proposal["kind"] == "lesson" else "skip", proposal["id"], check=False)
    lessons = naseem.json("lessons", cwd=project)
    faults = [fault_of(naseem, project, each, case) for each in lessons]
    print(f"{'right' if '' in faults else 'WRONG'} {case['name']}")
    for lesson, fault in zip(lessons, faults, strict=True):
        how = "filed" if lesson["id"] in filed else "proposed"
        print(f"      {how}: {lesson['text']}" + f"  [{fault}]" * bool(fault))
    # One that holds everywhere would be met by the next case.
    for lesson in naseem.json("lessons"):
        naseem("forget", lesson["id"])
    return any(not each.startswith("lacks") for each in faults), "" in faults


def main() -> None:
    path, *names = sys.argv[1:]
    cases = [each for each in json.loads(Path(path).read_text()) if not names or each["name"] in names]
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"NASEEM_HOME": folder, "DJANGO_SETTINGS_MODULE": "naseem_web.settings"}
        django.setup()
        from tests.in_process import InProcess

        naseem = InProcess(Path(folder, "machine"))
        scores = [score(naseem, case, naseem.project(f"case-{at}")) for at, case in enumerate(cases)]
        naseem.close()
    right = Counter(case["kind"] for case, (_, both) in zip(cases, scores, strict=True) if both)
    print(f"Words right: {sum(words for words, _ in scores)} of {len(cases)}.")
    print(f"Words and Stop rule right: {right.total()} of {len(cases)}; by kind, {dict(right)}.")


if __name__ == "__main__":
    main()
