"""An error that was met before: its cause, and what got past it."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, product, takewhile

from agents.failures import Failure
from agents.messages import NO_DETAIL, Message
from assistant.recall.amendments import amend
from assistant.recall.passages import Passage, cut, gist, passages, size_of, terms_of
from assistant.recall.signatures import Signature, signatures
from assistant.recall.steps import Step, steps_from
from assistant.recall.telling import EVIDENCE, MOST_TOKENS, Listener, Recollection, room_in
from assistant.recall.topics import Topic, follow
from core.text.confidence import WITHHELD
from core.text.shell import commands_in, only_looks
from history import traces
from history.commits import day
from history.conversations import conversations_in
from history.traces import Trace

MOST_MEETINGS = 12
# A fix that took more messages than this cannot be told from the work around it.
LONGEST_FIX = 60
# A turn with no more calls than this, which ends with the error, was about it.
SHORT_TURN = 12


@dataclass
class Aftermath:
    """What followed a failed command in its turn, until the same work went through."""

    failed: str
    said: list[Passage] = field(default_factory=list)
    # What was run or edited on the way, and the command that then worked.
    did: list[str] = field(default_factory=list)
    worked: str = ""
    # What the agent said next, and whether the turn ended with that.
    said_last: list[Passage] = field(default_factory=list)
    ended_turn: bool = False


def recall_failure(failure: Failure, listener: Listener) -> Recollection | None:
    """A command that only shows a log or a file has not failed, whatever errors it prints."""
    found = signatures(failure.output, failed=failure.certain)
    return recall_error(found, listener) if found and (failure.certain or _work_of(failure.command)) else None


def recall_error(found: list[Signature], listener: Listener) -> Recollection | None:
    for signature in found:
        for trace in _meetings(signature, listener):
            if recollection := _recollection(signature, trace, listener):
                return recollection
    return None


def _meetings(signature: Signature, listener: Listener) -> Iterator[Trace]:
    """Where a command failed with it or the person pasted it, newest first."""
    words = signature.telling[:6]
    found = [
        *traces.messages_holding(words, "result", listener.earlier, MOST_MEETINGS, '"outcome":"failed"'),
        *traces.messages_holding(words, "prompt", listener.earlier, MOST_MEETINGS),
    ]
    found.sort(key=lambda trace: (trace.message.at, trace.message.number), reverse=True)
    return (trace for trace in found if signature.is_in(trace.message.text[:20_000]))


def _recollection(signature: Signature, trace: Trace, listener: Listener) -> Recollection | None:
    conversation = next(iter(conversations_in([trace.conversation])), None)
    turn = conversation and traces.turn_of(trace, conversation)
    if not turn or turn.human == WITHHELD:
        return None
    lines = [EVIDENCE, f"This error was met before: {cut(signature.line, 160)}"]
    about, room = terms_of(" ".join(signature.telling)), room_in(MOST_TOKENS) - len(lines[1].encode()) - 1
    topic, outcome, is_subject = Topic([Step(turn)]), [], trace.message.kind == "prompt"
    if not is_subject:
        if (after := _aftermath(trace, signature)) is None:
            return None
        # Otherwise it was one hitch in some other work, and what came later says nothing about it.
        only_retyped = after.worked and not after.did
        is_subject = (
            after.ended_turn and len(turn.calls) <= SHORT_TURN and not (only_retyped or trace.message.thread)
        )
        outcome = _fix_in_words(after, trace.message, about, room, is_subject)
    if is_subject:
        from history.search.exchanges import Exchanges

        exchanges = Exchanges(listener.earlier)
        later = islice(steps_from(turn.session, turn.position), 1, None)
        topic = amend(follow(topic.outcome, later, exchanges, about), exchanges, about)
    moved_on = topic.outcome.turn.position != turn.position
    if moved_on or trace.message.kind == "prompt":
        outcome = topic.lines(about, room) if topic.outcome.passages or topic.outcome.decided else []
    if not outcome:
        return None
    return Recollection(
        subject=f"error:{signature.digest}",
        lines=lines + outcome,
        headline=f"what fixed “{cut(signature.line, 60)}” on {topic.outcome.day}",
        why="The same error was met before, paths and numbers aside.",
        source=topic.outcome.turn.id if moved_on else trace.message.id,
        sessions=topic.sessions,
    )


def _aftermath(trace: Trace, signature: Signature) -> Aftermath | None:
    """None if the error came back, since then what was tried did not help."""
    earlier, later = traces.messages_around(trace, 12, LONGEST_FIX)
    calls = {each.detail.call: each.detail for each in (*earlier, *later) if each.kind == "call"}
    after = Aftermath(calls.get(trace.message.detail.call, NO_DETAIL).command)
    in_turn = list(takewhile(lambda each: each.kind not in ("prompt", "command"), later))
    for message in in_turn:
        call = calls.get(message.detail.call, NO_DETAIL)
        if message.kind == "reply":
            after.said += after.said_last
            after.said_last = passages(message.text)
            if after.worked:
                after.ended_turn = message is in_turn[-1]
                return after
        elif message.kind != "result" or after.worked:
            continue
        elif signature.is_in(message.text) and _work_of(call.command):
            return None
        elif message.detail.outcome == "ok" and _does_same_work(call.command, after.failed):
            after.worked, after.said, after.said_last = call.command, after.said + after.said_last, []
        elif message.detail.outcome == "ok":
            after.did += [f"edited {os.path.basename(path)}" for path in call.edited]
            after.did += [f"ran `{call.command}`"] * bool(_work_of(call.command))
    after.ended_turn = len(in_turn) < LONGEST_FIX
    return after


def _work_of(line: str) -> list[list[str]]:
    """The first words of each command in it that does more than look."""
    commands = (each for each in commands_in(line) if not only_looks(each) and each.program != "cd")
    return list(
        filter(None, ([word for word in each.words if not word.startswith("-")][:4] for each in commands))
    )


def _does_same_work(line: str, failed: str) -> bool:
    """With a word more or less, or by another program on the same thing."""
    pairs = product(_work_of(failed), _work_of(line))
    return any(
        set(one) <= set(other) or set(one) > set(other) or one[-1] in other[1:] for one, other in pairs
    )


def _fix_in_words(
    after: Aftermath, failure: Message, about: frozenset[str], room: int, is_subject: bool
) -> list[str]:
    """Empty unless the agent explained it, or something was changed and the work then went through."""
    changed = bool(after.worked and (after.did or after.worked != after.failed))
    said = [*after.said, *after.said_last]
    if not is_subject:
        # The agent's first words are its diagnosis. Later ones count if they speak of the error.
        bearing = (each for each in said if each.settles and len(each.terms & about) >= min(2, len(about)))
        said = [*after.said[: 2 * changed], *bearing]
    if not (changed or any(each.settles for each in said)):
        return []
    lines = [f"Then ({day(failure.at)}, {failure.id}):"]
    lines += [f"- Failed: `{_brief(after.failed, 160)}`"] * bool(after.failed)
    steps = "; ".join(_brief(step, 140) for step in list(dict.fromkeys(after.did))[-3:])
    ending = [f"- On the way: {steps}"] * bool(steps and (after.worked or is_subject))
    ending += [f"- Worked: `{_brief(after.worked, 200)}`"] * bool(after.worked)
    room -= size_of([*lines, *ending]) + len("- Agent: ")
    told = gist(list(dict.fromkeys(said)), about, min(room, 700))
    return lines + [f"- Agent: {told}"] * bool(told) + ending


def _brief(command: str, room: int) -> str:
    """Without the text of a here-document, which is mostly a commit message."""
    return cut(re.sub(r"(?s)(<<-? ?\S+)\n.*", r"\1 …", command), room)
