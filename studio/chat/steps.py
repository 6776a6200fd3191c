"""What a run has said and done. The page, History and the model's next request are all made from these."""

import secrets
from collections.abc import Iterable, Iterator
from typing import Any, Literal

import msgspec

# `unasked`: it needed approval, and nobody was there to give it.
State = Literal["planned", "running", "waiting", "ok", "failed", "denied", "blocked", "unasked", "stopped"]
UNFINISHED: tuple[State, ...] = ("planned", "running", "waiting")
_VERBS = {
    "list_files": "List",
    "read_file": "Read",
    "search_files": "Search files for",
    "edit_file": "Edit",
    "run_command": "Run",
    "run_plan": "Plan",
    "review_codebase": "Codebase review",
    "report_finding": "Report",
    "search": "Search memory for",
    "read": "Recall",
}
_SUBJECTS = ("command", "title", "text", "query", "path", "id", "name", "message")


class Choice(msgspec.Struct):
    value: str
    label: str
    detail: str = ""


class Step(msgspec.Struct, omit_defaults=True):
    # A task is the work of a persona or a reviewer.
    kind: Literal["text", "thought", "call", "task"]
    # The tool, or whoever has the task.
    name: str = ""
    arguments: dict[str, Any] = {}
    # The words, the tool's answer or the task's outcome.
    text: str = ""
    state: State = "running"
    id: str = msgspec.field(default_factory=lambda: secrets.token_hex(6))
    # What the person needs in order to decide: an edit's diff, or a review's plan.
    preview: str = ""
    choices: list[Choice] = []
    # What the person typed when denying it.
    feedback: str = ""
    # What the lessons that this call meets have to say.
    advice: str = ""
    retried: bool = False
    steps: list["Step"] = []

    @property
    def verb(self) -> str:
        return _VERBS.get(self.name) or self.name.replace("_", " ").capitalize()

    @property
    def subject(self) -> str:
        return next((str(self.arguments[key]) for key in _SUBJECTS if self.arguments.get(key)), "")

    @property
    def log(self) -> str:
        """A task's calls, one a line. A verdict is told by its answer."""
        calls = (step for step in self.steps if step.kind == "call")
        return "\n".join(c.text if c.name == "give_verdict" else f"{c.verb} {c.subject}" for c in calls)

    @property
    def diff_lines(self) -> list[tuple[str, str]]:
        """Each line of the preview with the element that shows it."""
        return [({"+": "ins", "-": "del"}.get(line[:1], "span"), line) for line in self.preview.split("\n")]


def walk(steps: Iterable[Step]) -> Iterator[Step]:
    for step in steps:
        yield step
        yield from walk(step.steps)


def words_in(steps: Iterable[Step]) -> str:
    return "\n\n".join(step.text.strip() for step in steps if step.kind == "text" and step.text.strip())
