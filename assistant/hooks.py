"""What Naseem does on each of an agent's hook events."""

import time
from collections.abc import Mapping
from pathlib import Path

import msgspec

from agents import connections
from agents.adapter import Agent
from agents.catalog import as_connected
from agents.hooks import Dialect, Event
from agents.senders import read_event
from assistant import life, untold
from assistant.asking import invite
from assistant.briefing.compose import compose, wrap
from assistant.briefing.sections import Audience, roles
from assistant.briefing.updates import brief, point_to_skill, update
from assistant.models import Conversation
from assistant.notices import notice
from assistant.recall import moments
from assistant.recall.requests import Prompt
from assistant.recall.telling import Listener, Told
from core.text.confidence import WITHHELD
from history.incoming.ingest import skip_file
from lessons.delivery import after_failure, before_tool, forget_what_was_told
from memory import privacy
from memory.caller import Caller

# Enough for any statement that a person types; the rest of a huge paste is read from the transcript.
PROMPT_CHARACTERS = 20_000


def handle_hook(route: str, payload: bytes, environment: Mapping[str, str], missed_at: float = 0) -> bytes:
    """The reply for the agent, often empty. An event that was missed is recorded, and gets none."""
    if not (read := read_event(route, payload)):
        return b""
    kind, event = read
    assert kind.dialect
    listener = _listener(kind, event, environment)
    if event.moment in ("before_tool", "after_tool") and missed_at:
        return b""
    if event.moment == "before_tool":
        return _before_tool(kind.dialect, event, listener)
    if event.moment == "after_tool":
        return _reply(kind.dialect, event, *_after_tool(event, listener))
    if event.moment == "subagent":
        briefing = compose(listener.audience)
        briefing.keep_receipt("Subagent", listener.audience, event.session)
        return _reply(kind.dialect, event, Told(briefing.text))
    if not event.transcript and event.moment != "prompt":
        event.transcript = as_connected(kind(environment)).transcript_of(event.session)
    return _reply(kind.dialect, event, *_follow(kind.dialect, event, listener, missed_at))


def brief_unrecorded(route: str, payload: bytes, environment: Mapping[str, str]) -> bytes | None:
    """Memory is in Markdown, so it can be told while nothing can be written. None unless this is a start."""
    if not (read := read_event(route, payload)) or read[1].moment not in ("start", "subagent"):
        return None
    kind, event = read
    assert kind.dialect
    return _reply(kind.dialect, event, Told(compose(_listener(kind, event, environment).audience).text))


def _listener(kind: type[Agent], event: Event, environment: Mapping[str, str]) -> Listener:
    caller = Caller(event.cwd, environment)
    audience = Audience(caller.project, caller.cwd, kind.name, environment, caller.persona)
    return Listener(audience, caller, event.session, event.subagent)


def _follow(dialect: Dialect, event: Event, listener: Listener, missed_at: float) -> list[Told]:
    caller, audience, now = listener.caller, listener.audience, missed_at or time.time()
    is_asked = event.moment == "prompt" and event.sender != "machine" and not missed_at
    prompt = moments.read_ahead(listener, event.prompt) if is_asked else None
    with life.lock:
        for role in roles:
            role.cast(event.session, caller.persona)
        conversation = _conversation(event, audience, now)
        _record(event, conversation, caller, now)
        if missed_at and event.moment in ("start", "prompt"):
            # Whatever it was to be told never arrived, so its next prompt gets the whole briefing.
            conversation.briefed_to = None
        told = [] if missed_at else [Told(text) for text in _answer(event, conversation, audience)]
        if event.moment in ("prompt", "stop") and dialect.shows_notices and not missed_at:
            is_watched = event.moment == "prompt" and event.sender == "person"
            told.append(Told(notice=notice(conversation, is_watched)))
        conversation.save()
    # Outside the lock, since other conversations need not wait for a search.
    recalled = Told() if missed_at else _recall(event, listener, prompt)
    life.announce(conversation)
    return [*told, recalled]


def _before_tool(dialect: Dialect, event: Event, listener: Listener) -> bytes:
    """Runs ahead of every tool call, so it takes no lock and leaves the conversation's row alone."""
    advice = before_tool(
        event.tool,
        event.arguments,
        cwd=event.cwd,
        project=listener.caller.project,
        session=event.session,
        subagent=event.subagent,
    )
    if advice and advice.stop:
        return msgspec.json.encode(dialect.denial(event, advice.text))
    recalled = moments.before_edit(listener, event.edited)
    return _reply(dialect, event, Told(wrap([advice.text]) if advice else ""), recalled)


def _after_tool(event: Event, listener: Listener) -> list[Told]:
    if event.failure is None:
        return []
    lessons = after_failure(
        event.failure,
        cwd=event.cwd,
        project=listener.caller.project,
        session=event.session,
        subagent=event.subagent,
    )
    return [Told(wrap([lessons]) if lessons else ""), moments.at_failure(listener, event.failure)]


def _conversation(event: Event, audience: Audience, now: float) -> Conversation:
    conversation = Conversation.objects.filter(session=event.session).first()
    if conversation is None:
        conversation = Conversation(session=event.session, agent=audience.agent)
        has_a_past = event.source in ("resume", "fork", "compact")
        conversation.live_since = connections.connected_at(audience.agent) or (now if has_a_past else 0)
    if conversation.project_id != (audience.project.pk if audience.project else None):
        conversation.briefed_to = None
    conversation.transcript = event.transcript or conversation.transcript
    conversation.cwd, conversation.project, conversation.seen_at = audience.cwd, audience.project, now
    return conversation


def _record(event: Event, conversation: Conversation, caller: Caller, now: float) -> None:
    if caller.off_record:
        privacy.take_off_record(conversation.session)
    prompt, has_ended = event.prompt[:PROMPT_CHARACTERS], event.moment in ("stop", "end")
    if has_ended:
        privacy.reply_ended(conversation.session)
    elif event.moment == "prompt" and privacy.reply_began(conversation.session, caller, event.prompt):
        prompt = WITHHELD
    if caller.off_record or privacy.paused_at(now):
        life.abandon_reply(conversation)
        if conversation.transcript and has_ended:
            skip_file(Path(conversation.transcript), conversation.agent)
    elif event.moment == "prompt":
        life.reply_began(conversation, prompt, now, event.sender)
    elif has_ended:
        life.reply_ended(conversation, now, stopped=event.moment == "stop")


def _answer(event: Event, conversation: Conversation, audience: Audience) -> list[str]:
    if event.moment == "start":
        is_late = conversation.replying and conversation.briefed_to is not None
        if is_late and event.source not in ("compact", "clear", "resume", "fork"):
            # Not every agent waits for its start hook, and the first prompt has brought the briefing.
            return []
        if event.source in ("compact", "clear"):
            forget_what_was_told(event.session)
        occasion = "After compaction" if event.source == "compact" else "Conversation start"
        return [brief(conversation, audience, occasion)]
    if event.moment == "prompt":
        may_ask = event.sender == "person" and event.can_note
        sayings = (update, point_to_skill, invite) if may_ask else (update, point_to_skill)
        return [say(conversation, audience, event.prompt) for say in sayings]
    return []


def _recall(event: Event, listener: Listener, prompt: Prompt | None) -> Told:
    if event.moment == "start":
        return moments.at_start(listener, event.source)
    return moments.at_prompt(listener, prompt) if prompt else Told()


def _reply(dialect: Dialect, event: Event, *parts: Told) -> bytes:
    context = "\n".join(untold.to_tell(event, [part.context for part in parts if part.context]))
    reply = dialect.answer(event, context, "\n".join(part.notice for part in parts if part.notice))
    return msgspec.json.encode(reply) if reply else b""
