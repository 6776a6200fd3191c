from typing import TYPE_CHECKING

from django.apps import AppConfig

if TYPE_CHECKING:
    from agents.turn import Turn
    from memory.models import Project
    from memory.store.entries import Entry


def learn_lessons(turn: "Turn", project: "Project | None", live: bool) -> None:
    from lessons.learning import learn  # Its patterns are compiled after the first turn, not at start-up.

    learn(turn, project, live)


def oppose(one: str, other: str) -> bool:
    from lessons.rules import rule_of
    from lessons.stop_rule import without_mark

    return rule_of(without_mark(one)).opposes(rule_of(without_mark(other)))


def filed_in_error(entry: "Entry") -> bool:
    from lessons.hindsight import was_filed_in_error

    return was_filed_in_error(entry)


class LessonsConfig(AppConfig):
    name = "lessons"

    def ready(self) -> None:
        from core import work
        from lessons.matching import read_ahead
        from lessons.models import Consent, Sighting
        from lessons.stop_rule import has_mark
        from lessons.upgrade import spell_out_rules
        from memory import after_turn, proposals
        from memory.store import purge
        from memory.tidy import lesson_rules

        lesson_rules.oppose, lesson_rules.stops = oppose, has_mark
        lesson_rules.filed_in_error = filed_in_error
        purge.holds_no_words(Sighting)
        purge.holds_no_words(Consent)
        after_turn.steps.append(learn_lessons)
        work.add_job("carrying lessons over", spell_out_rules, wakes_on=["projects"])
        work.add_job("lessons", read_ahead, wakes_on=["changes", "projects"])
        proposals.register_kind(proposals.Kind("lesson", "Lesson"))
        proposals.register_kind(proposals.Kind("retire", "Retire a lesson"))
        proposals.register_kind(proposals.Kind("stop", "Stop the agent"))
