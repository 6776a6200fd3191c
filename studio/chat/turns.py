"""A run as a turn: it joins History and is learned from as any agent's is."""

import time
from collections.abc import Iterable

from agents.readers.content import spell_out
from agents.turn import Outcome, ToolCall, Turn
from assistant import life
from assistant.hooks import PROMPT_CHARACTERS
from assistant.models import Conversation
from history.incoming.ingest import record_turn
from studio.chat.models import AGENT, Run
from studio.chat.steps import State, Step, walk
from studio.personas.runs import cast

_OUTCOMES: dict[State, Outcome] = {"ok": "ok", "failed": "failed", "denied": "denied", "blocked": "blocked"}


def conversation_of(run: Run) -> Conversation:
    """Hold `life.lock` until it is saved."""
    chat = run.chat
    conversation = Conversation.objects.filter(session=chat.session).first() or Conversation(
        chat.session, AGENT
    )
    conversation.cwd, conversation.project, conversation.seen_at = chat.cwd, chat.project, time.time()
    return conversation


def announce(run: Run, on_record: bool) -> None:
    """From here on the model's notes wait for the end of the reply."""
    with life.lock:
        cast(run.chat_id, run.chat.persona)
        conversation = conversation_of(run)
        if on_record:
            # A prompt given here counts as the person's words, which a program's are not.
            said = "" if run.scripted else run.prompt[:PROMPT_CHARACTERS]
            life.reply_began(conversation, said, run.started)
        conversation.save()


def hand_over(run: Run, on_record: bool) -> None:
    """Filing happens in its own job, so the reply never waits for it."""
    if on_record:
        recorded = record_turn(turn_of(run))
        run.message = run.message or recorded
    with life.lock:
        conversation = conversation_of(run)
        if not on_record:
            conversation.prompts = [each for each in conversation.prompts if each[1] != run.started]
        life.reply_ended(conversation, time.time())
        conversation.save()
    life.announce(conversation)


def turn_of(run: Run) -> Turn:
    # What a persona did and was denied is part of the turn; the code that reviewers read is not.
    steps = [each for step in run.steps for each in (walk([step]) if step.name == "run_plan" else [step])]
    return Turn(
        agent=AGENT,
        session=run.chat_id,
        id=run.pk,
        at=run.started,
        cwd=run.chat.cwd,
        human=run.prompt,
        reply=run.reply,
        reasoning="\n\n".join(step.text for step in run.steps if step.kind == "thought"),
        calls=calls_in(steps),
        skills=run.skills,
        interrupted=run.state != Run.State.DONE,
        scripted=run.scripted,
    )


def calls_in(steps: Iterable[Step]) -> list[ToolCall]:
    """A call that was stopped, or that nobody was there to allow, is no mistake to learn from."""
    return [
        ToolCall(
            name=step.name,
            input=spell_out(step.arguments),
            command=step.subject if step.name == "run_command" else "",
            edited=(step.subject,) if step.name == "edit_file" else (),
            output=step.text,
            outcome=_OUTCOMES[step.state],
            feedback=step.feedback,
        )
        for step in steps
        if step.kind == "call" and step.state in _OUTCOMES
    ]
