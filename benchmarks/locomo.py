"""LoCoMo (Maharana et al., Snap Research) as Claude Code transcripts: a project for each pair of speakers."""

import json
import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

# Ranking was tuned on these three only. Figures are reported on the other seven.
TUNING = ("conv-26", "conv-30", "conv-41")


@dataclass
class Question:
    sample: str
    text: str
    # The turns that hold the answer, as (session, text).
    evidence: set[tuple[str, str]]


def write_transcripts(data: Path, claude: Path, projects: Path, *, tuning: bool) -> list[Question]:
    """Returns the questions of categories 1 to 4; the fifth has no answers."""
    questions = []
    for sample in json.loads(data.read_text(encoding="utf-8")):
        name = sample["sample_id"]
        if (name in TUNING) != tuning:
            continue
        (projects / name / "naseem").mkdir(parents=True, exist_ok=True)
        turns = _write_sessions(name, sample["conversation"], claude / "projects" / name, projects / name)
        for asked in sample["qa"]:
            cited = re.findall(r"D\d+:\d+", " ".join(asked["evidence"]))
            evidence = {turns[turn] for turn in cited if turn in turns}
            if asked["category"] != 5 and evidence:
                questions.append(Question(name, asked["question"], evidence))
    return questions


def _write_sessions(name: str, talk: dict, folder: Path, project: Path) -> dict[str, tuple[str, str]]:
    folder.mkdir(parents=True, exist_ok=True)
    turns = {}
    for key in filter(re.compile(r"session_\d+").fullmatch, talk):
        session, lines = f"{name}-{key}", []
        start = datetime.strptime(talk[f"{key}_date_time"], "%I:%M %p on %d %B, %Y")
        for place, turn in enumerate(talk[key]):
            role = "user" if turn["speaker"] == talk["speaker_a"] else "assistant"
            photo = f" [shares {turn['blip_caption']}]" if turn.get("blip_caption") else ""
            text = f"{turn['speaker']}: {turn['text']}{photo}".strip()
            turns[turn["dia_id"]] = (session, text)
            line = {
                "type": role,
                "uuid": turn["dia_id"],
                "sessionId": session,
                "cwd": str(project),
                "timestamp": (start + timedelta(seconds=30 * place)).astimezone().isoformat(),
                "message": {"role": role, "content": text},
            }
            lines.append(f"{json.dumps(line)}\n")
        (folder / f"{session}.jsonl").write_text("".join(lines))
    return turns


def measure(question: Question, hits: list[tuple[str, str]]) -> tuple[float, float, float]:
    """Right turns in the top ten; first hit in a right conversation; right conversations in the top five."""
    right = {session for session, _ in question.evidence}
    sessions = list(dict.fromkeys(session for session, _ in hits))
    return (
        len(question.evidence & set(hits[:10])) / len(question.evidence),
        float(bool(sessions) and sessions[0] in right),
        len(right & set(sessions[:5])) / len(right),
    )
