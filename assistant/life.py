"""A conversation's life, as a state machine. Only this module moves a conversation from stage to stage.

               prompt                stop               learned
    LEARNED ──────────▶ REPLYING ──────────▶ ENDED ──────────▶ LEARNED

Hooks and the built-in chat report prompts and stops. `following.py` learns from the turns when they are due.
Hold `lock` from reading a conversation's row until it is saved.
"""

import hashlib
from enum import Enum, auto

from agents.hooks import Sender
from agents.prompts import typed
from assistant.models import Conversation
from core import events, locks

# An interrupt brings no Stop, so this long without a word in the transcript also ends a turn.
QUIET_SECONDS = 60.0

lock = locks.Lock("conversations")


class Stage(Enum):
    # A prompt is being answered. The agent's notes wait for the end of the reply.
    REPLYING = auto()
    # No reply is known to be under way, and there are turns to learn from.
    ENDED = auto()
    # Nothing waits. A new conversation starts here.
    LEARNED = auto()


class Happening(Enum):
    PROMPT = auto()
    STOP = auto()
    # History has messages of it that no hook announced.
    GREW = auto()
    # It went off the record, or was purged.
    ABANDONED = auto()
    # Its turns were learned from, all but a last one that may still be going on.
    LEARNED_SOME = auto()
    LEARNED_ALL = auto()


REPLYING, ENDED, LEARNED = Stage.REPLYING, Stage.ENDED, Stage.LEARNED
NEXT_STAGE = {
    Happening.PROMPT:       {REPLYING: REPLYING, ENDED: REPLYING, LEARNED: REPLYING},
    Happening.STOP:         {REPLYING: ENDED,    ENDED: ENDED,    LEARNED: ENDED},
    Happening.GREW:         {REPLYING: REPLYING, ENDED: ENDED,    LEARNED: ENDED},
    Happening.ABANDONED:    {REPLYING: ENDED,    ENDED: ENDED,    LEARNED: LEARNED},
    Happening.LEARNED_SOME: {REPLYING: REPLYING, ENDED: ENDED,    LEARNED: LEARNED},
    Happening.LEARNED_ALL:  {REPLYING: LEARNED,  ENDED: LEARNED,  LEARNED: LEARNED},
}  # fmt: skip


def stage_of(conversation: Conversation) -> Stage:
    if conversation.replying:
        return REPLYING
    return LEARNED if conversation.due_at is None else ENDED


def reply_began(conversation: Conversation, prompt: str, now: float, sender: Sender = "person") -> None:
    # The transcript may not say who sent it, so that is kept until its turn is read.
    if sender != "person":
        conversation.passed_over = [
            *conversation.passed_over,
            digest_of(typed(prompt), scripted=sender == "script"),
        ]
    # The prompt before it, if still here, was interrupted, and can be learned from now.
    _move(conversation, Happening.PROMPT, now if conversation.prompts else now + QUIET_SECONDS)
    conversation.prompts = [*conversation.prompts, [prompt, now]]


def reply_ended(conversation: Conversation, now: float, stopped: bool = True) -> None:
    if stopped and stage_of(conversation) is not REPLYING:
        # A Stop with no prompt before it announces the transcript's last turn, whatever that said.
        conversation.prompts = [*conversation.prompts, ["", now]]
    _move(conversation, Happening.STOP, now)


def grew(conversation: Conversation, now: float) -> None:
    _move(conversation, Happening.GREW, conversation.due_at or now + QUIET_SECONDS)


def abandon_reply(conversation: Conversation) -> None:
    _move(conversation, Happening.ABANDONED, conversation.due_at)


def learned(conversation: Conversation, look_again_at: float | None) -> None:
    """`look_again_at` is given when the last turn may still be going on."""
    _move(conversation, Happening.LEARNED_SOME if look_again_at else Happening.LEARNED_ALL, look_again_at)


def announce(conversation: Conversation) -> None:
    """Call once it is saved, to wake the job that learns from it."""
    if stage_of(conversation) is not LEARNED:
        events.publish("conversations")


def digest_of(prompt: str, scripted: bool = False) -> str:
    """How a prompt is listed in `Conversation.passed_over`."""
    words = " ".join(prompt.split())[:2000].encode(errors="replace")
    return "script " * scripted + hashlib.blake2s(words, digest_size=8).hexdigest()


def _move(conversation: Conversation, happening: Happening, due_at: float | None) -> None:
    stage = NEXT_STAGE[happening][stage_of(conversation)]
    conversation.replying = stage is REPLYING
    conversation.due_at = None if stage is LEARNED else due_at
