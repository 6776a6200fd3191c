"""Valid files with random damage: each reader gives a usable result."""

import copy
import json
import random

from skills import manifest
from tests.history.lines import call, header, item, result, said, user, write

SKILL = "---\nname: ship\ndescription: Ship it\nmetadata:\n  triggers: [ship, release]\n---\nSteps\n"
SPLINTERS = [
    "\n",
    "\r",
    "\t",
    ": ",
    "---\n",
    "&a ",
    "*a",
    "!!binary ",
    "? ",
    "{",
    "[",
    "'",
    "1: 2\n",
    "Name: ",
]
WRONG = [None, -1, 1e300, True, "", "\ud800", "a\0b", [], {}, [None], {"text": 1}, "{", '{"command": 1}']


def test_a_damaged_skill_can_always_be_written_in_the_strict_format():
    rng = random.Random(1)
    for _ in range(1000):
        text = SKILL
        for _ in range(3):
            at = rng.randrange(len(text))
            text = text[:at] + rng.choice(SPLINTERS) + text[at + rng.randrange(4) :]
        strict = manifest.render(manifest.made_strict(manifest.parse(text), "ship"))
        assert manifest.parse(strict).fields["name"] == "ship", text


def damaged(value, rng):
    if not (isinstance(value, dict | list) and value and rng.random() < 0.85):
        return copy.deepcopy(rng.choice(WRONG))
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    value[key] = damaged(value[key], rng)
    return value


def test_a_field_of_the_wrong_type_never_costs_the_lines_after_it(naseem):
    rng = random.Random(1)
    for number in range(150):
        id = f"s{number}"
        claude = [user("Hello", id), call("c", "Bash", id, command="ls"), result("c", "Failed", id, True)]
        codex = [
            header(f"x{number}"),
            item("function_call", name="shell", arguments='{"command": ["ls"]}', call_id="c"),
            item("function_call_output", call_id="c", output="Exit code: 1"),
        ]
        last = f"Sentinel {number}"
        for path, lines, end in (
            (f".claude/projects/p/{id}.jsonl", claude, user(last, id)),
            (f".codex/sessions/rollout-2026-01-01T00-00-00-x{number}.jsonl", codex, said("user", last)),
        ):
            write(naseem.home / path, *(json.dumps(damaged(line, rng)) for line in lines), end)
    naseem("ingest")
    assert len(naseem.json("search", "sentinel", "--everywhere", "--top", 1000)["hits"]) == 300
