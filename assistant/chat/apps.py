from django.apps import AppConfig


class ChatConfig(AppConfig):
    name = "assistant.chat"

    def ready(self) -> None:
        from assistant.chat import forgetting, runs
        from history.forgetting import session_erasers
        from memory import work
        from memory.store import purge

        work.add_job("chat", runs.catch_up, wakes_on=[runs.ORCHESTRATED])
        session_erasers.append(forgetting.erase_chats)
        purge.erasers.append(forgetting.erase_words)
