from django.apps import AppConfig


class ChatConfig(AppConfig):
    name = "studio.chat"

    def ready(self) -> None:
        from core import work
        from history.forgetting import session_erasers
        from memory.store import purge
        from studio.chat import forgetting, runs
        from studio.chat.models import Chat, Run

        work.add_job("chat", runs.catch_up, wakes_on=[runs.ORCHESTRATED])
        session_erasers.append(forgetting.erase_chats)
        purge.join(Chat, Run, erase=forgetting.erase_words)
