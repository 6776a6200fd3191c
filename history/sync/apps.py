from django.apps import AppConfig


class SyncConfig(AppConfig):
    name = "history.sync"

    def ready(self) -> None:
        from core import health, work
        from history.sync import commit_files, conflicts, remotes, skill_folders
        from memory import proposals

        proposals.register_kind(conflicts.KIND)
        proposals.register_kind(skill_folders.KIND)
        work.add_job("pulled commits", commit_files.place_commits, wakes_on=["projects"])
        health.add_check(remotes.check_remotes)
