from django.apps import AppConfig


class ModelAccessConfig(AppConfig):
    name = "memory.llm"

    def ready(self) -> None:
        from memory import health
        from memory.llm import checks, setup

        setup.adopt_own_environment()
        health.add_check(checks.model, banner=True)
