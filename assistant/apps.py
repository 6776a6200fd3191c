from django.apps import AppConfig


class AssistantConfig(AppConfig):
    name = "assistant"

    def ready(self) -> None:
        from assistant import forgetting
        from assistant.connect.state import check_agents
        from assistant.first_minute import FIND, IMPORT
        from assistant.first_minute.offering import FirstMinute
        from assistant.following import follow_conversations
        from assistant.recall.moments import get_ready
        from assistant.rejudging import judge_again
        from core import health, work
        from memory import proposals
        from memory.store import purge

        work.add_job("filing", follow_conversations, wakes_on=["conversations", "notes", "history"])
        work.add_job("first minute", FirstMinute(), ["history", "projects", "privacy"], work.UNHURRIED)
        work.add_job("recall", get_ready, ["starts"], work.UNHURRIED)
        work.add_job("judging again", judge_again, settle=work.UNHURRIED)
        proposals.register_kind(proposals.Kind(FIND, "From your history"))
        proposals.register_kind(proposals.Kind(IMPORT, "Import"))
        forgetting.join()
        purge.holds_no_words("inbox-announced")
        health.add_check(check_agents)
