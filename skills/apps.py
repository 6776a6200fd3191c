from django.apps import AppConfig


class SkillsConfig(AppConfig):
    name = "skills"

    def ready(self) -> None:
        from memory import events, health, work
        from skills import links, matching, upkeep

        # Not left to the job: agents' folders must be right by the time that a command returns.
        for topic in ("changes", "agents"):
            events.subscribe(topic, links.keep_in_step)
        for topic in ("changes", "skills"):
            events.subscribe(topic, matching.library_changed)
        work.add_job("skills", upkeep.catch_up, wakes_on=["changes", "skills"])
        work.add_watcher(upkeep.watch_library)
        health.add_check(upkeep.check)
