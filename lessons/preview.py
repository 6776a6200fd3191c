"""What a stop rule would do, shown on the calls that the person's agents have made."""

from dataclasses import dataclass, field

from core import events
from core.text.excerpts import excerpt
from core.text.redaction import redact
from lessons.attempts import attempts_in, relative
from lessons.book import Lesson
from lessons.calls import Call, call_from
from lessons.past_calls import recent_turns
from lessons.stop_rule import StopRule, Verdict
from memory import facts
from memory.store import places

CALLS_READ = 2000
EXAMPLES = 5


@dataclass
class Examples:
    count: int = 0
    lines: list[str] = field(default_factory=list)


def examples(lesson: Lesson, rule: StopRule) -> dict[Verdict, Examples]:
    """Of the calls that it allows, only those that run a program which it names."""
    found: dict[Verdict, Examples] = {"deny": Examples(), "pause": Examples(), "allow": Examples()}
    for shown, call in _recent_calls(lesson.entry.key, lesson.entry.owner):
        verdict = rule.verdict(call)
        if verdict != "allow" or rule.is_about(call):
            found[verdict].count += 1
            lines = found[verdict].lines
            if len(lines) < EXAMPLES and (line := excerpt(redact(shown), 160)) not in lines:
                lines.append(line)
    return found


def tried(lesson: Lesson, rule: StopRule, line: str, cwd: str = "") -> Verdict:
    """The command is only read, never run."""
    project = places.project_of(lesson.entry.key)
    return rule.verdict(call_from("Bash", line, cwd or (project.path if project else ".")))


@events.cached_until("history", "projects")
def _recent_calls(key: str, owner: str) -> list[tuple[str, Call]]:
    """Newest first, from the conversations in which a lesson of this file applies."""
    calls: list[tuple[str, Call]] = []
    for turn in recent_turns(lambda project: facts.is_visible(key, owner, project)):
        for attempt in reversed(attempts_in(turn)):
            call = attempt.call
            paths = (relative(path, turn.cwd) for path in call.edited)
            calls.append((call.command or " ".join([call.name, *paths]), attempt.as_call))
        if len(calls) >= CALLS_READ:
            break
    return calls
