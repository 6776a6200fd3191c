"""What History forgets goes from the chats too."""

import msgspec

from core import events
from memory.store.purge import Purge, strike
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


def erase_words(purge: Purge) -> None:
    if not purge.words:
        return
    in_memory = [live.run for live in running.values()] + [run for runs in unkept.values() for run in runs]
    stored = Run.objects.exclude(chat__in=list(running), state=Run.State.RUNNING).select_related("chat")
    for run in (*in_memory, *stored):
        if not purge.reaches(run.chat.project_id):
            continue
        before = msgspec.json.encode([run.prompt, run.problem, run.steps])
        answers_it = purge.words.are_in([run.prompt, *(step.arguments for step in walk(run.steps))])
        run.prompt, run.problem = purge.words.struck([run.prompt, run.problem])
        for step in walk(run.steps):
            step.text = purge.words.without_echoes(step.text, answers_it=answers_it and step.kind != "call")
            for part in ("arguments", "preview", "feedback", "advice"):
                setattr(step, part, purge.words.struck(getattr(step, part)))
        if run.kept and msgspec.json.encode([run.prompt, run.problem, run.steps]) != before:
            run.store()
    strike(purge, Chat.objects.all(), ["title"], "project")
