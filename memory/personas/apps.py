from django.apps import AppConfig


class PersonasConfig(AppConfig):
    name = "memory.personas"

    def ready(self) -> None:
        from memory import after_turn, work
        from memory.personas.learning import learn_from_runs
        from memory.personas.runs import queue_if_cast

        after_turn.steps.append(queue_if_cast)
        work.add_job("personas", learn_from_runs, wakes_on=["persona runs"])
