"""What History forgets goes from the chats too."""

from typing import Any

import msgspec

from core import events
from core.text.excerpts import excerpt
from history.forgetting import ERASED, words_to_erase
from studio.chat.live import running, unkept
from studio.chat.models import Chat, Run
from studio.chat.steps import walk


def erase_chats(sessions: list[str]) -> None:
    for session in sessions:
        if live := running.get(session):
            live.erase()
        unkept.pop(session, None)
    Chat.objects.filter(pk__in=sessions).delete()
    events.publish("chat")


def erase_words(text: str) -> None:
    if (words := words_to_erase(text)) is None:
        return

    def erased(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: erased(each) for key, each in value.items()}
        if isinstance(value, list):
            return [erased(each) for each in value]
        return words.sub(ERASED, value) if isinstance(value, str) else value

    in_memory = [live.run for live in running.values()] + [run for runs in unkept.values() for run in runs]
    for run in (*in_memory, *Run.objects.exclude(chat__in=list(running), state=Run.State.RUNNING)):
        before = msgspec.json.encode([run.prompt, run.steps])
        title, run.prompt = excerpt(run.prompt, 80), erased(run.prompt)
        for step in walk(run.steps):
            for part in ("text", "arguments", "preview", "feedback", "advice"):
                setattr(step, part, erased(getattr(step, part)))
        if run.kept and msgspec.json.encode([run.prompt, run.steps]) != before:
            run.store()
            Chat.objects.filter(pk=run.chat_id, title=title).update(title=excerpt(run.prompt, 80))
