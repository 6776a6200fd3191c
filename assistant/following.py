"""Following conversations: when a turn has ended, learn from it, then file the notes that are due."""

import logging
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from django.db.models import Min

from agents import connections
from agents.prompts import typed
from agents.turn import Turn
from assistant import life
from assistant.models import Conversation
from core.state import held
from history.conversations import recent_conversations
from history.incoming.ingest import ingest_file
from history.turns import turns_of
from memory import after_turn, privacy
from memory.caller import Caller
from memory.filing.filer import file_due_notes
from memory.filing.notes import LONGEST_REPLY, release_notes
from memory.models import Note
from memory.projects import project_for
from memory.store import purge

log = logging.getLogger(__name__)

# How long a note with no session of its own is taken to belong to the project's latest conversation.
RECENT_SECONDS = 3600.0
TURNS_THAT_BACK_A_NOTE = 30
MOST_PASSED_OVER = 20


@dataclass
class _Progress:
    last_message: int = 0


_history_seen = held(_Progress())


def running_reply(caller: Caller) -> str:
    """The session in whose running reply an agent makes this call. An MCP server may name an old one."""
    running = Conversation.objects.filter(replying=True, project=caller.project).order_by("-seen_at")
    if caller.agent:
        running = running.filter(agent=caller.agent)
    sessions = list(running.values_list("session", flat=True))
    return caller.session if caller.session in sessions else next(iter(sessions), "")


def follow_conversations(hurry: bool) -> float | None:
    """The job: learns from the conversations that are due, then files the notes that are due."""
    waiting = Conversation.objects.filter(due_at__isnull=False)
    try:
        _adopt_unannounced_turns()
        due = waiting if hurry else waiting.filter(due_at__lte=time.time())
        for conversation in due.order_by("due_at"):
            _follow(conversation, hurry)
    finally:
        # Turns wait for a damaged History to be mended. The person's own notes need not.
        next_note = file_due_notes(hurry, turns_behind)
    next_turn = waiting.aggregate(at=Min("due_at"))["at"]
    delays = [next_note, None if next_turn is None else max(next_turn - time.time(), 0.01)]
    return min((delay for delay in delays if delay is not None), default=None)


def turns_behind(note: Note) -> Sequence[Turn]:
    """The recent turns of the conversation that an agent's note came from."""
    recent = Conversation.objects.filter(project=note.project, seen_at__gt=time.time() - RECENT_SECONDS)
    conversation = (
        Conversation.objects.filter(session=note.session).first() or recent.order_by("seen_at").last()
    )
    if conversation is None:
        return turns_of(note.session)[-TURNS_THAT_BACK_A_NOTE:] if note.session else []
    _read_transcript(conversation)
    turns = turns_of(conversation.session)[-TURNS_THAT_BACK_A_NOTE:]
    return turns + _missing_from(turns, conversation, conversation.prompts)


def _follow(conversation: Conversation, hurry: bool) -> None:
    _read_transcript(conversation)
    turns = turns_of(conversation.session, after=conversation.learned_to)
    ended = conversation.prompts
    look_again_at = None if hurry else _may_go_on_until(conversation, turns)
    if look_again_at:
        *ended, (running, _) = ended or [["", 0]]
        if turns and (not running or _is_same_prompt(turns[-1].human, running)):
            turns.pop()
    passed_over = _learn_from(conversation, turns, ended)
    if ended or look_again_at is None:
        release_notes(conversation.session, conversation.project)
    with life.lock:
        current = Conversation.objects.get(pk=conversation.pk)
        current.prompts = current.prompts[len(ended) :]
        added_meanwhile = current.passed_over[len(conversation.passed_over) :]
        current.passed_over = (passed_over + added_meanwhile)[-MOST_PASSED_OVER:]
        current.learned_to = turns[-1].position if turns else current.learned_to
        # A hook that came meanwhile has moved it on itself.
        if current.due_at == conversation.due_at:
            life.learned(current, look_again_at)
        current.save()
    if ended and conversation.project and not conversation.project.keep_history:
        purge.empty_log()


def _learn_from(conversation: Conversation, turns: list[Turn], prompts: list[tuple[str, float]]) -> list[str]:
    """Takes the ended turns, and their prompts as hooks gave them. Returns the new `passed_over`."""
    passed_over = list(conversation.passed_over)
    missing = _missing_from(turns, conversation, prompts)
    had_bare_stop = any(not text for text, _ in prompts)
    for turn in turns:
        _attribute(turn, passed_over)
        times = [at for text, at in prompts if _is_same_prompt(turn.human, text)]
        # What an agent notes in its reply must count as later than the prompt.
        turn.at = min([turn.at, *times[-1:]])
        announced = bool(times) or (had_bare_stop and turn is turns[-1])
        live = announced or turn.at >= conversation.live_since
        after_turn.learn_from(turn, project_for(turn.cwd) or conversation.project, live)
    for turn in missing:
        digest = life.digest_of(turn.human)
        _attribute(turn, passed_over)
        passed_over.append(digest)
        after_turn.learn_from(turn, conversation.project, True)
    return passed_over


def _attribute(turn: Turn, passed_over: list[str]) -> None:
    """Marks the turn as not the person's, or as learned from already, if a hook said so in `passed_over`."""
    if (digest := life.digest_of(turn.human, scripted=True)) in passed_over:
        passed_over.remove(digest)
        turn.scripted = True
    elif (digest := life.digest_of(turn.human)) in passed_over:
        passed_over.remove(digest)
        turn.human = ""


def _may_go_on_until(conversation: Conversation, turns: Sequence[Turn]) -> float | None:
    """When to look at the last turn again. None once a hook or a long silence has ended it."""
    if not conversation.replying and (conversation.prompts or not turns):
        return None
    last_written = conversation.seen_at
    with suppress(OSError, ValueError):
        last_written = max(os.stat(conversation.transcript).st_mtime, last_written)
    # A call with no result yet is a long command, or waits for the person to allow it.
    in_a_call = turns and turns[-1].calls and not (turns[-1].calls[-1].output or turns[-1].interrupted)
    quiet_at = last_written + (LONGEST_REPLY.total_seconds() if in_a_call else life.QUIET_SECONDS)
    return quiet_at if quiet_at > time.time() else None


def _missing_from(
    turns: Sequence[Turn], conversation: Conversation, prompts: list[tuple[str, float]]
) -> list[Turn]:
    """Turns for the prompts that only a hook has told of. A transcript can lag, and Codex may keep none."""
    return [
        Turn(
            agent=conversation.agent,
            session=conversation.session,
            id="",
            at=at,
            cwd=conversation.cwd,
            human=typed(text),
        )
        for text, at in prompts
        # A leading tag or slash marks a notification or a command, which only a reader can take apart.
        if typed(text)[:1] not in ("", "<", "/") and not any(_is_same_prompt(t.human, text) for t in turns)
    ]


def _adopt_unannounced_turns() -> None:
    """A turn written after its agent was connected is live even when no hook told of it."""
    grown = recent_conversations(changed_after=_history_seen.last_message)
    _history_seen.last_message = max(
        (each.last_message for each in grown), default=_history_seen.last_message
    )
    connected = connections.connections()
    for each in grown:
        connected_at = connected[each.agent].connected_at if each.agent in connected else None
        with life.lock:
            conversation = Conversation.objects.filter(session=each.session).first()
            if conversation is None and connected_at and each.ended >= connected_at:
                conversation = Conversation(each.session, each.agent, cwd=each.cwd, live_since=connected_at)
                conversation.project = project_for(each.cwd)
            if conversation and each.last_message > conversation.read_to:
                conversation.read_to = each.last_message
                conversation.seen_at = max(min(each.ended, time.time()), conversation.seen_at)
                life.grew(conversation, time.time())
                conversation.save()


def _read_transcript(conversation: Conversation) -> None:
    if conversation.transcript and conversation.session not in privacy.off_record_sessions():
        try:
            ingest_file(Path(conversation.transcript), conversation.agent)
        except (OSError, ValueError) as error:
            log.warning("The transcript of %s could not be read: %s", conversation.session, error)


def _is_same_prompt(from_transcript: str, from_hook: str) -> bool:
    """Whether the first is within the second, which may still have wrappers that a reader strips."""
    return bool(from_transcript) and " ".join(from_transcript.split())[:200] in " ".join(from_hook.split())
