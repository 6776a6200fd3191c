from django.apps import AppConfig


class SkillsConfig(AppConfig):
    name = "skills"

    def ready(self) -> None:
        from core import events, health, work
        from history import reply_lines
        from history.sync.skill_folders import KIND as PULLED
        from memory import after_turn
        from memory.proposals import Kind, register_kind
        from memory.store import purge
        from skills import links, matching, runs, upkeep
        from skills.importing import proposing
        from skills.learning import drafts, reading
        from skills.models import Run, Trail

        # Not left to the job: agents' folders must be right by the time that a command returns.
        for topic in ("changes", "agents"):
            events.subscribe(topic, links.keep_in_step)
        for topic in ("changes", "skills"):
            events.subscribe(topic, matching.library_changed)
        work.add_job("skills", upkeep.catch_up, wakes_on=["changes", "skills"])
        work.add_job(
            "learning skills", reading.read_conversations, ["history", "turn for skills"], work.UNHURRIED
        )
        work.add_watcher(upkeep.watch_library)
        after_turn.steps.append(reading.notice_turn)
        purge.join_table(Trail, "steps", session="session")
        purge.join_table(Run, session="session")
        health.add_check(upkeep.check)
        reply_lines.sources.append(runs.lines_under_replies)
        row = "skills/_proposal.html"
        register_kind(Kind(drafts.DRAFT, "New skill", row))
        register_kind(Kind(drafts.EDIT, "Skill edit", row))
        register_kind(Kind(proposing.KIND, "Skill import", row, proposing.arrive_switched_off))
        register_kind(Kind(PULLED.name, PULLED.label, row))
