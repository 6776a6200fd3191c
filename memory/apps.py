from django.apps import AppConfig


class MemoryConfig(AppConfig):
    name = "memory"

    def ready(self) -> None:
        from core import health, work
        from core.embedding_download import Download
        from memory import after_turn, checks, conflicts, disputes, inbox, proposals, purging, upkeep
        from memory.filing.capture import note_what_was_said
        from memory.store import undo, watching
        from memory.warming import Warming, load_judgement

        purging.join()
        after_turn.steps.append(note_what_was_said)
        proposals.register_kind(proposals.Kind("filing", "To file"))
        proposals.register_kind(proposals.Kind(disputes.KIND, "Correction"))
        proposals.register_kind(proposals.Kind("merge", "Merge"))
        proposals.register_kind(proposals.Kind("project", "Project memory"))
        proposals.register_kind(
            proposals.Kind(conflicts.KIND, "Git conflict", on_settled=conflicts.on_settled)
        )
        work.add_job("conflicts", conflicts.offer_choices, ["changes"], work.UNHURRIED)
        work.add_job("outside edits", watching.catch_up, ["files", "projects", "changes"], work.UNHURRIED / 2)
        work.add_job("projects", upkeep.look_after_projects, ["files", "projects"], work.UNHURRIED)
        work.add_job("inbox", inbox.keep_current, ["changes", "proposals"], work.UNHURRIED)
        work.add_job("undo", undo.complete_waiting_undos, wakes_on=["undo waiting", "projects"])
        work.add_job("embedding download", Download(), wakes_on=["settings"])
        work.add_job("indexing", Warming(), ["changes", "projects"], work.UNHURRIED)
        work.add_job("judgement", lambda _hurry: load_judgement())
        work.add_watcher(watching.watch_documents)
        health.add_check(checks.waiting_work, banner=True)
        health.add_check(checks.documents)
        health.add_check(checks.embeddings)
