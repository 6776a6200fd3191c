from django.apps import AppConfig


class PersonasConfig(AppConfig):
    name = "memory.personas"

    def ready(self) -> None:
        from memory import after_turn, work
        from memory.personas.learning import erase_runs, learn_from_runs
        from memory.personas.runs import queue_if_cast
        from memory.store import purge

        purge.session_erasers.append(erase_runs)
        after_turn.steps.append(queue_if_cast)
        work.add_job("personas", learn_from_runs, wakes_on=["persona runs"])
