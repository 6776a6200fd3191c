from django.apps import AppConfig


class ModelAccessConfig(AppConfig):
    name = "core.llm"

    def ready(self) -> None:
        from core import health
        from core.llm import checks, setup

        setup.adopt_own_environment()
        health.add_check(checks.model, banner=True)
