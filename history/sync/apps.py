from django.apps import AppConfig


class SyncConfig(AppConfig):
    name = "history.sync"

    def ready(self) -> None:
        from core import health, work
        from history.sync import commit_files, conflicts, remotes, run, skill_folders
        from history.sync.models import FormerRemote, Remote, Unplaced
        from memory import proposals
        from memory.store import purge

        proposals.register_kind(conflicts.KIND)
        proposals.register_kind(skill_folders.KIND)
        purge.join("sync.git", erase=run.erase)
        purge.holds_no_words(Remote, FormerRemote, Unplaced)
        work.add_job("pulled commits", commit_files.place_commits, wakes_on=["projects"])
        health.add_check(remotes.check_remotes)
