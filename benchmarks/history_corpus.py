"""Generates Claude Code transcripts of a given size: 100,000 messages come to about 120 MiB.

Words follow Zipf's law, with English function words at the head, as in real text.
"""

import itertools
import json
import random
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path

FUNCTION_WORDS = "the to a and of in is it that for with this on we i not be as so but if".split(" ")  # noqa: SIM905
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
PER_CONVERSATION = 100
PROJECTS = 20


class Words:
    def __init__(self, seed: int) -> None:
        maker = random.Random(0)
        made = ("".join(maker.choices(SYLLABLES, k=maker.randint(2, 4))) for _ in range(60_000))
        self.words = FUNCTION_WORDS + list(dict.fromkeys(made))
        self.weights = list(itertools.accumulate(1 / rank for rank in range(2, len(self.words) + 2)))
        self.random = random.Random(seed)

    def text(self, count: int) -> str:
        return " ".join(self.random.choices(self.words, cum_weights=self.weights, k=count))

    def about(self, count: int) -> str:
        return self.text(self.random.randint(count // 4, count * 7 // 4))


def write_corpus(claude: Path, projects: Path, messages: int) -> int:
    """Returns the bytes written."""
    words, size = Words(seed=1), 0
    for number in range(messages // PER_CONVERSATION):
        project = projects / f"project-{number % PROJECTS}"
        (project / "naseem").mkdir(parents=True, exist_ok=True)
        session = str(uuid.UUID(int=words.random.getrandbits(128)))
        path = claude / "projects" / project.name / f"{session}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        start = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days=300 * number * PER_CONVERSATION / messages)
        lines = [
            {
                "type": role,
                "uuid": str(uuid.UUID(int=words.random.getrandbits(128))),
                "sessionId": session,
                "cwd": str(project),
                "timestamp": (start + timedelta(seconds=20 * place)).isoformat(),
                "message": {"role": role, "content": content},
            }
            for place, (role, content) in enumerate(
                message for turn in range(PER_CONVERSATION // 4) for message in _turn(words, f"call{turn}")
            )
        ]
        size += path.write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    return size


def _turn(words: Words, call: str) -> list[tuple[str, object]]:
    return [
        ("user", words.about(60)),
        (
            "assistant",
            [{"type": "tool_use", "id": call, "name": "Bash", "input": {"command": words.about(12)}}],
        ),
        ("user", [{"type": "tool_result", "tool_use_id": call, "content": words.about(320)}]),
        ("assistant", [{"type": "text", "text": words.about(230)}]),
    ]
