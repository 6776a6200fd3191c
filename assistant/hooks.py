"""What Naseem does on each of an agent's hook events."""

import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from agents import connections
from agents.editing import files_to_edit
from agents.failures import FAILURE_EVENTS, failure_in
from agents.readers import READERS
from assistant import following
from assistant.asking import invite
from assistant.briefing.compose import compose, wrap
from assistant.briefing.sections import Audience, roles
from assistant.briefing.updates import brief, point_to_skill, update
from assistant.models import Conversation
from assistant.notices import notice
from assistant.recall import moments
from assistant.recall.telling import Listener, Told
from core.text.confidence import WITHHELD
from history.ingest import skip_file
from lessons.delivery import after_failure, before_tool, forget_what_was_told
from memory import privacy
from memory.caller import Caller

# Enough for any statement that a person types; the rest of a huge paste is read from the transcript.
PROMPT_CHARACTERS = 20_000
_EVENTS = ("SessionStart", "SubagentStart", "UserPromptSubmit", "PreToolUse", "Stop", "SessionEnd")


class HookEvent(msgspec.Struct):
    hook_event_name: str
    session_id: str = ""
    cwd: str | None = None
    transcript_path: str | None = None
    source: Any = None
    prompt: str = ""
    tool_name: str = ""
    tool_input: Any = None
    tool_response: Any = None
    error: Any = None
    is_interrupt: Any = None
    agent_id: str | None = None


def handle_hook(agent: str, payload: bytes, environment: Mapping[str, str], missed_at: float = 0) -> bytes:
    """The reply for the agent, often empty. An event that was missed is recorded, and gets none."""
    try:
        event = msgspec.json.decode(payload, type=HookEvent)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return b""
    if agent not in READERS or event.hook_event_name not in (*_EVENTS, *FAILURE_EVENTS.values()):
        return b""
    caller = Caller(event.cwd or "", environment)
    audience = Audience(caller.project, caller.cwd, agent, environment, caller.persona)
    listener = Listener(audience, caller, event.session_id, event.agent_id or "")
    if event.hook_event_name == "PreToolUse":
        return _before_tool(event, caller, listener)
    if event.hook_event_name in FAILURE_EVENTS.values():
        return b"" if missed_at else _after_command(event, audience, listener)
    if event.hook_event_name == "SubagentStart":
        briefing = compose(audience)
        briefing.keep_receipt("Subagent", audience, event.session_id)
        return _reply(event, Told(briefing.text))
    with following.lock:
        for role in roles:
            role.cast(event.session_id, caller.persona)
        conversation = _conversation(event, audience, missed_at or time.time())
        _record(event, conversation, caller, missed_at or time.time())
        if missed_at and event.hook_event_name in ("SessionStart", "UserPromptSubmit"):
            # Whatever it was to be told never arrived, so its next prompt gets the whole briefing.
            conversation.briefed_to = None
        answer = Told() if missed_at else _answer(event, conversation, audience)
        conversation.save()
    # Outside the lock, since other conversations need not wait for a search.
    recalled = Told() if missed_at else _recall(event, listener)
    following.changed(conversation)
    return _reply(event, answer, recalled)


def _before_tool(event: HookEvent, caller: Caller, listener: Listener) -> bytes:
    """Runs ahead of every tool call, so it takes no lock and leaves the conversation's row alone."""
    advice = before_tool(
        event.tool_name,
        event.tool_input,
        cwd=caller.cwd,
        project=caller.project,
        session=event.session_id,
        subagent=event.agent_id or "",
    )
    if advice is None or not advice.stop:
        recalled = moments.before_edit(listener, files_to_edit(event.tool_name, event.tool_input))
        return _reply(event, Told(wrap([advice.text]) if advice else ""), recalled)
    decision = {"permissionDecision": "deny", "permissionDecisionReason": advice.text}
    return msgspec.json.encode({"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}})


def _after_command(event: HookEvent, audience: Audience, listener: Listener) -> bytes:
    failure = failure_in(event.tool_input, event.error, event.tool_response)
    if failure is None or event.is_interrupt:
        return b""
    lessons = after_failure(
        failure,
        cwd=audience.cwd,
        project=audience.project,
        session=event.session_id,
        subagent=event.agent_id or "",
    )
    return _reply(event, Told(wrap([lessons]) if lessons else ""), moments.at_failure(listener, failure))


def _conversation(event: HookEvent, audience: Audience, now: float) -> Conversation:
    conversation = Conversation.objects.filter(session=event.session_id).first()
    if conversation is None:
        conversation = Conversation(session=event.session_id, agent=audience.agent)
        has_a_past = event.source in ("resume", "fork", "compact")
        conversation.live_since = connections.connected_at(audience.agent) or (now if has_a_past else 0)
    if conversation.project_id != (audience.project.pk if audience.project else None):
        conversation.briefed_to = None
    conversation.transcript = event.transcript_path or conversation.transcript
    conversation.cwd, conversation.project, conversation.seen_at = audience.cwd, audience.project, now
    return conversation


def _record(event: HookEvent, conversation: Conversation, caller: Caller, now: float) -> None:
    if caller.off_record:
        privacy.take_off_record(conversation.session)
    prompt = event.prompt[:PROMPT_CHARACTERS]
    if event.hook_event_name in ("Stop", "SessionEnd"):
        privacy.reply_ended(conversation.session)
    elif event.hook_event_name == "UserPromptSubmit" and privacy.reply_began(
        conversation.session, caller, event.prompt
    ):
        prompt = WITHHELD
    if caller.off_record or privacy.paused_at(now):
        conversation.replying = False
        if conversation.transcript and event.hook_event_name in ("Stop", "SessionEnd"):
            skip_file(Path(conversation.transcript), conversation.agent)
    elif event.hook_event_name == "UserPromptSubmit":
        following.reply_began(conversation, prompt, now, _sender(event))
    elif event.hook_event_name in ("Stop", "SessionEnd"):
        following.reply_ended(conversation, now, stopped=event.hook_event_name == "Stop")


def _sender(event: HookEvent) -> following.Sender:
    """A timer's wake-up and an agent's task for its subagent arrive as prompts too."""
    if event.agent_id or event.source not in (None, "user", "sdk"):
        return "machine"
    return "script" if event.source == "sdk" else "person"


def _answer(event: HookEvent, conversation: Conversation, audience: Audience) -> Told:
    match event.hook_event_name:
        case "SessionStart":
            if event.source in ("compact", "clear"):
                forget_what_was_told(event.session_id)
            occasion = "After compaction" if event.source == "compact" else "Conversation start"
            return Told(brief(conversation, audience, occasion))
        case "UserPromptSubmit":
            told = [say(conversation, audience, event.prompt) for say in (update, point_to_skill)]
            told.append(invite(conversation, audience, event.prompt) if _sender(event) == "person" else "")
            return Told("\n".join(filter(None, told)), notice(conversation))
        case "Stop":
            return Told(notice=notice(conversation))
    return Told()


def _recall(event: HookEvent, listener: Listener) -> Told:
    if event.hook_event_name == "SessionStart":
        return moments.at_start(listener, event.source)
    if event.hook_event_name == "UserPromptSubmit" and _sender(event) != "machine":
        return moments.at_prompt(listener, event.prompt)
    return Told()


def _reply(event: HookEvent, *parts: Told) -> bytes:
    context = "\n".join(part.context for part in parts if part.context)
    notice = "\n".join(part.notice for part in parts if part.notice)
    reply: dict[str, object] = {"systemMessage": notice} if notice else {}
    if context:
        reply["hookSpecificOutput"] = {"hookEventName": event.hook_event_name, "additionalContext": context}
    return msgspec.json.encode(reply) if reply else b""
