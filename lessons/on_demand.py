"""What other packages ask of lessons. The learner compiles many patterns, so it loads at first use."""

from agents.turn import Turn
from lessons.rules import rule_of
from lessons.stopping.stop_rule import has_mark, without_mark
from memory.models import Project
from memory.store.entries import Entry


def learn_lessons(turn: Turn, project: Project | None, live: bool) -> None:
    from lessons.learning.filing import learn

    learn(turn, project, live)


def oppose(one: str, other: str) -> bool:
    return rule_of(without_mark(one)).opposes(rule_of(without_mark(other)))


def stops(text: str) -> bool:
    return has_mark(text)


def filed_in_error(entry: Entry) -> bool:
    from lessons.learning.hindsight import was_filed_in_error

    return was_filed_in_error(entry)
