from typing import TYPE_CHECKING

from django.apps import AppConfig

if TYPE_CHECKING:
    from memory.models import Project
    from memory.turn import Turn


def learn_lessons(turn: "Turn", project: "Project | None", live: bool) -> None:
    from lessons.learning import learn  # Its patterns are compiled after the first turn, not at start-up.

    learn(turn, project, live)


class LessonsConfig(AppConfig):
    name = "lessons"

    def ready(self) -> None:
        from memory import after_turn, proposals

        after_turn.steps.append(learn_lessons)
        proposals.register_kind(proposals.Kind("lesson", "Lesson"))
        proposals.register_kind(proposals.Kind("retire", "Retire a lesson"))
        proposals.register_kind(proposals.Kind("stop", "Stop the agent"))
