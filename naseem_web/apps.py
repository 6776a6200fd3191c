from django.apps import AppConfig


class NaseemWebConfig(AppConfig):
    name = "naseem_web"

    def ready(self) -> None:
        from core import work
        from naseem_web.spool import replay_spool

        work.add_job("spool", replay_spool, wakes_on=["conversations"])
