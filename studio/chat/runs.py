"""A run from start to end, in a thread of the daemon, and what is left to do after it."""

import logging
import threading
import time
from datetime import UTC, datetime

from django.db import connections

from assistant import life
from core import events
from core.errors import NaseemError
from core.llm import setup
from core.text.excerpts import excerpt
from memory.caller import Caller
from memory.store.journal import Source
from studio.chat import turns
from studio.chat.live import Live, Stopped, running, unkept
from studio.chat.models import AGENT, Chat, Run
from studio.chat.steps import UNFINISHED, walk
from studio.extraction import extract_notes
from studio.personas import profiles as personas

log = logging.getLogger(__name__)

ORCHESTRATED: events.Topic = "orchestrated"
PROMPT_CHARACTERS = 100_000
REVIEW_PROMPT = "Review this codebase."
CUT_SHORT = "Naseem was shut down during this reply. Your message is kept."


def start(chat: Chat, prompt: str, kind: str, asker: Caller, *, attended: bool, depth: str = "") -> Live:
    """Returns at once. A new chat is saved here, so one that is refused leaves nothing behind."""
    prompt = prompt.replace("\r\n", "\n").strip() or (REVIEW_PROMPT if kind == Run.Kind.REVIEW else "")
    _check(chat, prompt, kind)
    run = Run(chat=chat, kind=kind, prompt=prompt, scripted=not asker.is_person)
    return _begin(Live(run, asker, attended), depth)


def _begin(live: Live, depth: str = "") -> Live:
    chat = live.chat
    if (before := running.get(chat.session)) and before.run.state != Run.State.RUNNING:
        before.finished.wait()
    with life.lock:
        if chat.session in running:
            raise NaseemError("A reply is still being written. Wait for it, or stop it.")
        chat.active_at = time.time()
        chat.save()
        live.changed()
        running[chat.session] = live
    if live.run.kept and not chat.title:
        Chat.objects.filter(pk=chat.pk).update(title=excerpt(live.run.prompt, 80))
    threading.Thread(target=_work, args=(live, depth), daemon=True).start()
    return live


def try_again(run: Run, asker: Caller) -> None:
    """It stays the same turn, with what was filed from it, unless the first try has already done things."""
    _check(run.chat, run.prompt, run.kind)
    again = Run(chat=run.chat, kind=run.kind, prompt=run.prompt, scripted=not asker.is_person)
    if all(step.kind in ("text", "thought") for step in run.steps):
        again.pk, again.started, again.message = run.pk, run.started, run.message
        again._state.adding = False
        unkept[run.chat.session] = [each for each in unkept[run.chat.session] if each != run]
    _begin(Live(again, asker, attended=True))


def catch_up(_hurry: bool) -> None:
    """Closes the runs that a shutdown cut short, and takes studio notes from finished orchestrations."""
    with life.lock:
        active = list(running)
        cut_short = list(Run.objects.filter(state=Run.State.RUNNING).exclude(chat__in=active))
        Chat.objects.filter(runs=None).exclude(pk__in=[*active, *unkept]).delete()
    for run in cut_short:
        _close(run, Run.State.FAILED, CUT_SHORT)
        turns.hand_over(run, on_record=True)
        run.store()
        events.publish("chat")
    for run in Run.objects.filter(awaits_studio_notes=True):
        tasks = [step for step in walk(run.steps) if step.kind == "task"]
        plan = [f"{task.name}: {task.subject}" for task in tasks]
        source = Source("", AGENT, run.chat_id, run.message, datetime.fromtimestamp(run.started, UTC))
        extract_notes(run.prompt, plan, [task.text for task in tasks], source)
        Run.objects.filter(pk=run.pk).update(awaits_studio_notes=False)


def _check(chat: Chat, prompt: str, kind: str) -> None:
    setup.required()
    if kind not in Run.Kind.values:
        raise NaseemError(f"A message is one of {', '.join(Run.Kind.values)}.")
    if not prompt:
        raise NaseemError("Write a message first.")
    if len(prompt) > PROMPT_CHARACTERS:
        raise NaseemError(f"A message has at most {PROMPT_CHARACTERS:,} characters.")
    if chat.persona:
        chat.persona = personas.named(chat.persona).name
    if chat.project and not chat.root.is_dir():
        raise NaseemError(f"The project's folder, {chat.cwd}, cannot be found.")
    if kind == Run.Kind.REVIEW and not chat.project:
        raise NaseemError("A codebase review needs a project.")
    if kind == Run.Kind.ORCHESTRATE and not personas.all_personas():
        raise NaseemError("Orchestration hands steps to personas, and there are none yet. Make one first.")


def _work(live: Live, depth: str) -> None:
    run = live.run
    try:
        _close(run, *_outcome(live, depth))
        events.publish("chat")
        # Before it is stored as ended, so that a crash in between cannot keep it out of History.
        turns.hand_over(run, on_record=not live.off_record)
        run.awaits_studio_notes = _orchestrated(run) and not run.scripted
        live.save()
    finally:
        del running[live.chat.session]
        live.finished.set()
        events.publish(ORCHESTRATED if run.awaits_studio_notes else "chat")
        connections.close_all()


def _outcome(live: Live, depth: str) -> tuple[str, str]:
    try:
        turns.announce(live.run, on_record=not live.off_record)
        # It brings in pydantic-ai, which a daemon at rest does without.
        from studio.chat.answering import answer

        answer(live, depth)
    except Stopped:
        return Run.State.STOPPED, ""
    except NaseemError as error:
        return Run.State.FAILED, str(error)
    except Exception as error:
        log.exception("A chat run failed")
        return Run.State.FAILED, f"Something went wrong ({type(error).__name__}). See logs/naseem.log."
    return Run.State.DONE, ""


def _close(run: Run, state: str, problem: str) -> None:
    for step in walk(run.steps):
        if step.state in UNFINISHED:
            step.state, step.choices = "stopped", []
    run.state, run.problem = state, problem


def _orchestrated(run: Run) -> bool:
    plans = [step for step in run.steps if step.name == "run_plan" and step.steps]
    return run.state == Run.State.DONE and bool(plans) and all(plan.state == "ok" for plan in plans)
