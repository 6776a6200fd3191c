from functools import partial

from django.apps import AppConfig


class HistoryConfig(AppConfig):
    name = "history"

    def ready(self) -> None:
        from core import events, health, work
        from history import admission, checks, follow, forgetting, relocating, scope
        from memory import projects

        admission.rules_for = scope.current_rules
        events.subscribe("projects", scope.forget_projects)
        projects.when_displaced.append(relocating.make_way)
        follower = follow.Follower()
        for watch in follower.watches:
            work.add_watcher(partial(follower.keep_watching, watch))
        events.subscribe("pause", follower.read_up_to_now)
        work.add_job("history index", follow.Indexer(), wakes_on=["history", "meaning"])
        work.add_job("moved projects", relocating.follow_moves, wakes_on=["projects"])
        forgetting.join()
        health.add_check(checks.transcripts)
        health.add_check(checks.search_index)
