from django.apps import AppConfig


class NaseemWebConfig(AppConfig):
    name = "naseem_web"

    def ready(self) -> None:
        from core import health, meaning, work
        from core.llm.models import ModelCall
        from memory import checks
        from memory.store import purge
        from naseem_web import forgetting
        from naseem_web.hooking import replay_spool

        forgetting.join()
        purge.join_table(ModelCall, "failure")
        health.add_check(checks.storage)
        work.add_job("spool", replay_spool, wakes_on=["conversations"])
        work.add_job("rest", meaning.rest)
