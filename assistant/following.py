"""Following conversations: when a turn has ended, learn from it, then file the notes that are due."""

import hashlib
import logging
import os
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from django.db.models import Min

from assistant.models import Conversation
from history.conversations import recent_conversations
from history.ingest import ingest_file
from history.turns import turns_of
from memory import after_turn, agents, events, privacy
from memory.filing.filer import file_due_notes
from memory.filing.notes import release_notes
from memory.models import Note, Project
from memory.projects import project_for
from memory.turn import Turn

log = logging.getLogger(__name__)

# An interrupt brings no Stop, so this long without a word in the transcript also ends a turn.
QUIET_SECONDS = 120.0
# How long a note with no session of its own is taken to belong to the project's latest conversation.
RECENT_SECONDS = 3600.0
TURNS_THAT_BACK_A_NOTE = 30

# Hooks and the job both rewrite a conversation's row.
lock = threading.RLock()
_history_seen_to = 0


def reply_began(conversation: Conversation, prompt: str, now: float) -> None:
    # The prompt before it, if still here, was interrupted, and can be learned from now.
    conversation.due_at = now if conversation.prompts else now + QUIET_SECONDS
    conversation.prompts = [*conversation.prompts, [prompt, now]]
    conversation.replying = True


def reply_ended(conversation: Conversation, now: float) -> None:
    conversation.due_at, conversation.replying = now, False


def changed(conversation: Conversation) -> None:
    if conversation.due_at is not None:
        events.publish("conversations")


def running_reply(session: str, project: Project | None) -> str:
    """The conversation whose reply an agent's note belongs to. An MCP server's idea of it may be stale."""
    running = Conversation.objects.filter(replying=True, project=project).order_by("-seen_at")
    sessions = list(running.values_list("session", flat=True))
    return session if session in sessions else next(iter(sessions), "")


def follow_conversations(hurry: bool) -> float | None:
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
    ended, look_again_at = conversation.prompts, None
    if (
        conversation.replying
        and not hurry
        and (quiet_at := _last_written(conversation) + QUIET_SECONDS) > time.time()
    ):
        *ended, (running, _) = ended or [["", 0]]
        look_again_at = quiet_at
        if turns and (not running or _is_same_prompt(turns[-1].human, running)):
            turns.pop()
    heard = list(conversation.heard)
    for turn in turns:
        if (mark := _mark(turn.human)) in heard:
            heard.remove(mark)
            turn.human = ""
        announced = any(_is_same_prompt(turn.human, text) for text, _ in ended)
        is_last = bool(conversation.transcript) and turn is turns[-1] and look_again_at is None
        live = announced or turn.at >= conversation.live_since or (is_last and conversation.seen_at > 0)
        after_turn.learn_from(turn, project_for(turn.cwd) or conversation.project, live)
    for turn in _missing_from(turns, conversation, ended):
        heard.append(_mark(turn.human))
        after_turn.learn_from(turn, conversation.project, True)
    if ended or look_again_at is None:
        release_notes(conversation.session, conversation.project)
    with lock:
        current = Conversation.objects.get(pk=conversation.pk)
        current.prompts, current.heard = current.prompts[len(ended) :], heard[-20:]
        current.learned_to = turns[-1].position if turns else current.learned_to
        # A hook that came meanwhile has set its own time.
        if current.due_at == conversation.due_at:
            current.due_at, current.replying = look_again_at, look_again_at is not None
        current.save()


def _missing_from(
    turns: Sequence[Turn], conversation: Conversation, prompts: list[tuple[str, float]]
) -> list[Turn]:
    """Prompts that only the hook has told of: a transcript can lag, and Codex may keep none."""
    return [
        Turn(
            agent=conversation.agent,
            session=conversation.session,
            id="",
            at=at,
            cwd=conversation.cwd,
            human=text,
        )
        for text, at in prompts
        # A leading tag or slash marks a notification or a command, which only a reader can take apart.
        if not text.lstrip().startswith(("<", "/")) and not any(_is_same_prompt(t.human, text) for t in turns)
    ]


def _adopt_unannounced_turns() -> None:
    """A turn written after its agent was connected is live even when no hook told of it."""
    global _history_seen_to
    grown = recent_conversations(changed_after=_history_seen_to)
    _history_seen_to = max((each.last_message for each in grown), default=_history_seen_to)
    connections = agents.connections()
    for each in grown:
        connected_at = connections[each.agent].connected_at if each.agent in connections else None
        with lock:
            conversation = Conversation.objects.filter(session=each.session).first()
            if conversation is None and connected_at and each.ended >= connected_at:
                conversation = Conversation(each.session, each.agent, cwd=each.cwd, live_since=connected_at)
                conversation.project = project_for(each.cwd)
            if conversation and conversation.due_at is None and each.last_message > conversation.read_to:
                conversation.read_to, conversation.due_at = each.last_message, time.time() + QUIET_SECONDS / 4
                conversation.save()


def _read_transcript(conversation: Conversation) -> None:
    if conversation.transcript and conversation.session not in privacy.off_record_sessions():
        try:
            ingest_file(Path(conversation.transcript), conversation.agent)
        except (OSError, ValueError) as error:
            log.warning("The transcript of %s could not be read: %s", conversation.session, error)


def _last_written(conversation: Conversation) -> float:
    with suppress(OSError, ValueError):
        return max(os.stat(conversation.transcript).st_mtime, conversation.seen_at)
    return conversation.seen_at


def _is_same_prompt(from_transcript: str, from_hook: str) -> bool:
    """The transcript's reader strips wrappers that the hook leaves on."""
    return bool(from_transcript) and " ".join(from_transcript.split())[:200] in " ".join(from_hook.split())


def _mark(prompt: str) -> str:
    return hashlib.blake2s(
        " ".join(prompt.split())[:2000].encode(errors="replace"), digest_size=8
    ).hexdigest()
