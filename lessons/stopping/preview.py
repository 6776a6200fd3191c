"""What a stop rule would do, shown on the calls that the person's agents have made."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from agents.turn import Turn
from core import events
from core.text.excerpts import excerpt
from core.text.redaction import redact
from lessons.attempts import attempts_in, relative
from lessons.book import Lesson
from lessons.calls import Call, call_from
from lessons.stopping.past_calls import recent_turns
from lessons.stopping.stop_rule import StopRule, Verdict
from memory import facts
from memory.store import places

CONVERSATIONS_READ = 40
CALLS_READ = 2000
EXAMPLES = 5


@dataclass
class Examples:
    count: int = 0
    lines: list[str] = field(default_factory=list)

    def add(self, shown: str) -> None:
        self.count += 1
        if len(self.lines) < EXAMPLES and (line := excerpt(redact(shown), 160)) not in self.lines:
            self.lines.append(line)


def examples(lesson: Lesson, rule: StopRule) -> dict[Verdict, Examples]:
    """Of the calls that it allows, only those that run a program which it names."""
    found: dict[Verdict, Examples] = {"deny": Examples(), "pause": Examples(), "allow": Examples()}
    for calls in _recent_calls(lesson.entry.key, lesson.entry.owner):
        for (shown, call), verdict in zip(calls, rule.verdicts(call for _, call in calls), strict=True):
            if verdict != "allow" or rule.is_about(call):
                found[verdict].add(shown)
    return found


def tried(lesson: Lesson, rule: StopRule, line: str, cwd: str = "") -> Verdict:
    """The command is only read, never run."""
    project = places.project_of(lesson.entry.key)
    return rule.verdict(call_from("Bash", line, cwd or (project.path if project else ".")))


@events.cached_until("history", "projects")
def _recent_calls(key: str, owner: str) -> list[list[tuple[str, Call]]]:
    """By conversation, the newest first, of those in which a lesson of this file applies."""
    conversations: list[list[tuple[str, Call]]] = []
    for turns in recent_turns(lambda project: facts.is_visible(key, owner, project), CONVERSATIONS_READ):
        conversations.append([each for turn in turns for each in _calls(turn)][-CALLS_READ:])
        if sum(map(len, conversations)) >= CALLS_READ:
            break
    return conversations


def _calls(turn: Turn) -> Iterator[tuple[str, Call]]:
    for attempt in attempts_in(turn):
        paths = (relative(path, turn.cwd) for path in attempt.call.edited)
        yield attempt.call.command or " ".join([attempt.call.name, *paths]), attempt.as_call
