"""The coding set as transcripts: one project, a conversation for each decision, amendment and distraction."""

import json
import tomllib
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple


class Case(NamedTuple):
    question: str
    # Sessions.
    decision: str
    amendment: str | None


def write_transcripts(claude: Path, project: Path, *, tuning: bool) -> list[Case]:
    (project / "naseem").mkdir(parents=True, exist_ok=True)
    folder = claude / "projects" / project.name
    folder.mkdir(parents=True, exist_ok=True)
    cases = []
    for place, case in enumerate(
        tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))["case"]
    ):
        talks = {
            "decision": (case["asked"], case["settled"]),
            "amendment": (case.get("amended"), "Understood, I have noted that."),
            "noise": ("What did you get done?", case["noise"]),
        }
        for month, (part, (prompt, reply)) in enumerate(talks.items()):
            at = datetime(2026, 1 + 2 * month, 1, tzinfo=UTC) + timedelta(days=place)
            session = f"{part}-{place}"
            common = {"sessionId": session, "cwd": str(project), "timestamp": at.isoformat()}
            lines = [
                {"type": role, "message": {"role": role, "content": text}, **common}
                for role, text in (("user", prompt), ("assistant", reply))
            ]
            if prompt:
                (folder / f"{session}.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in lines))
        if (place % 2 == 0) == tuning:
            cases.append(
                Case(case["question"], f"decision-{place}", case.get("amended") and f"amendment-{place}")
            )
    return cases


def measure(cases: list[Case], answers: list[list[str]]) -> dict[str, str]:
    """`answers` holds the sessions of each case's hits, in order."""
    first = top_five = above = 0
    for case, sessions in zip(cases, answers, strict=True):
        right = case.amendment or case.decision
        first += sessions[:1] == [right]
        top_five += right in sessions[:5]
        above += next((s for s in sessions if s in (case.decision, case.amendment)), "") == case.amendment
    return {
        "current decision first": f"{first}/{len(cases)}",
        "in the top five": f"{top_five}/{len(cases)}",
        "amendment above the original": f"{above}/{sum(bool(case.amendment) for case in cases)}",
    }
