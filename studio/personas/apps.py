from django.apps import AppConfig


class PersonasConfig(AppConfig):
    name = "studio.personas"

    def ready(self) -> None:
        from assistant.briefing.sections import roles
        from core import work
        from memory import after_turn
        from memory.filing.capture import claimants
        from studio import forgetting
        from studio.personas.briefing import PersonaRole
        from studio.personas.learning import learn_from_runs
        from studio.personas.runs import claims, queue_if_cast

        roles.append(PersonaRole())
        claimants.append(claims)
        forgetting.join()
        after_turn.steps.append(queue_if_cast)
        work.add_job("personas", learn_from_runs, wakes_on=["persona runs"])
