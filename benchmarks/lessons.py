"""Times the tool hook and the Lessons page.

uv run python -m benchmarks.lessons
"""

import json

from benchmarks.timing import fresh_naseem, report, timed
from naseem_web.client import calling, wire
from tests.harness import Naseem


def time_lessons(naseem: Naseem, count: int) -> None:
    project = naseem.project(f"project-{count}")
    (project / "naseem").mkdir()
    rules = (f"- Use `tool{number} build`, not `old{number}`, which fails here.\n" for number in range(count))
    (project / "naseem/lessons.md").write_text("".join(rules))
    naseem("status", cwd=project)
    naseem("wait")

    def send(name: str) -> None:
        command = {"tool_name": "Bash", "tool_input": {"command": "cd web && ls -la | head && make test"}}
        event = {"hook_event_name": name, "session_id": "timed", "cwd": str(project), **command}
        list(calling.call(str(naseem.data), "hook", wire.pack(["claude"], json.dumps(event).encode())))

    report("an event that is ignored", timed(lambda: send("Notification"), 100))
    report(f"tool hook, {count} lessons", timed(lambda: send("PreToolUse"), 100))
    with naseem.web() as web:
        report(f"Lessons page, {count} lessons", timed(lambda: web.get("/lessons/").raise_for_status(), 20))


def main() -> None:
    with fresh_naseem() as naseem:
        for count in (50, 2000):
            time_lessons(naseem, count)


if __name__ == "__main__":
    main()
