"""Stored messages as turns: the shape in which filing, lessons and skills read conversations."""

import math
import re
from collections.abc import Iterator, Sequence

import msgspec

from agents.messages import COLUMNS, Message, message_number
from agents.turn import ToolCall, Turn
from core.text.confidence import WITHHELD, asks_not_to_keep
from history.conversations import find_conversation
from history.database import record

# In an agent with no tool for skills, the model follows one by printing its file.
_SKILL_READ = re.compile(r"\b(?:cat|sed -n|head|nl|bat)\b[^|;&>\n]*?([\w.-]+)/SKILL\.md")
# Any agent may also open one with its tool for files, or with Naseem's `read`.
_SKILL_OPENED = re.compile(r"(?:\bskill:|/skills/(?=[\w.-]+/SKILL\.md))([\w.-]+)")
PAGE = 1000


class Prompt(msgspec.Struct):
    """Something that a person typed."""

    agent: str
    session: str
    id: str
    position: int
    cwd: str
    at: float
    text: str
    scripted: bool


def turns_of(session: str, after: int = 0, *, until: float = math.inf, most: float = math.inf) -> list[Turn]:
    """The main thread's first turns above position `after`, up to `until`. The last may still be growing."""
    conversation = find_conversation(session)
    if not conversation:
        return []
    groups: list[list[Message]] = []
    with record.reading() as db:
        (first,) = db.execute(
            "SELECT min(id) FROM messages WHERE conversation = ? AND thread = ''", [conversation.number]
        ).fetchone()
        rows = db.execute(
            f"SELECT {COLUMNS} FROM messages WHERE conversation = ? AND id > ? AND thread = '' ORDER BY id",
            [conversation.number, after],
        )
        for message in map(Message.from_row, rows):
            if message.kind in ("prompt", "command") or message.number == first:
                if groups and len(groups[-1]) == 1 and groups[-1][0].kind == "command":
                    groups.pop()
                if message.number > until or len(groups) >= most:
                    break
                groups.append([])
            if groups:
                groups[-1].append(message)
    return [
        _turn(conversation.agent, session, conversation.cwd, group)
        for group in groups
        if len(group) > 1 or group[0].kind != "command"
    ]


def turns_holding(session: str, first: int, last: int) -> list[Turn]:
    """The whole turns that the messages from `first` to `last` belong to."""
    with record.reading() as db:
        opening = db.execute(
            """SELECT id FROM messages WHERE conversation = (SELECT id FROM conversations WHERE session = ?)
               AND id <= ? AND thread = '' AND kind IN ('prompt', 'command') ORDER BY id DESC LIMIT 1""",
            [session, first],
        ).fetchone()
    return turns_of(session, after=opening[0] - 1 if opening else 0, until=last)


def _skills_read(calls: list[ToolCall]) -> list[str]:
    """A skill that the turn went on to edit was being worked on rather than followed."""
    names = []
    for call in calls:
        if call.outcome == "ok":
            is_reading = call.name.lower().endswith("read")
            names += _SKILL_OPENED.findall(call.input) if is_reading else _SKILL_READ.findall(call.command)
    edited = [path for call in calls for path in call.edited] if names else []
    return [name for name in names if not any(path.endswith(f"{name}/SKILL.md") for path in edited)]


def turn_before(turn: Turn) -> Turn | None:
    """For a turn that History does not hold yet, the last one that it does."""
    conversation = find_conversation(turn.session)
    if not conversation:
        return None
    place = message_number(turn.id) or conversation.last_message + 1
    earlier = turns_holding(turn.session, place - 1, place - 1)
    return earlier[-1] if earlier else None


def _turn(agent: str, session: str, cwd: str, messages: list[Message]) -> Turn:
    opening = messages[0]
    if opening.kind == "prompt" and asks_not_to_keep(opening.text):
        # Release 0.1.0 stored such turns whole.
        opening.text, messages = WITHHELD, []
    calls = _calls(messages)
    skills = [message.text for message in messages if message.kind == "skill"]
    skills += _skills_read(calls)
    return Turn(
        agent=agent,
        session=session,
        id=opening.id,
        position=opening.number,
        at=opening.at,
        cwd=opening.detail.cwd or cwd,
        human=opening.text if opening.kind == "prompt" else "",
        reply="\n\n".join(message.text for message in messages if message.kind == "reply"),
        reasoning="\n\n".join(message.text for message in messages if message.kind == "thought"),
        calls=calls,
        skills=list(dict.fromkeys(skills)),
        interrupted=any(message.kind == "interrupt" for message in messages),
        scripted=opening.detail.scripted,
    )


def _calls(messages: list[Message]) -> list[ToolCall]:
    calls: list[ToolCall] = []
    by_id: dict[str, ToolCall] = {}
    for message in messages:
        detail = message.detail
        if message.kind == "call":
            calls.append(
                ToolCall(
                    name=detail.name,
                    input=message.text,
                    command=detail.command,
                    folder=detail.cwd,
                    edited=detail.edited,
                )
            )
            by_id[detail.call] = calls[-1]
        elif message.kind == "result" and (call := by_id.get(detail.call)):
            # A long-running command answers more than once.
            call.output = f"{call.output}\n{message.text}".strip()
            if call.outcome in ("ok", "failed") and detail.outcome != "ok":
                call.outcome = detail.outcome
        elif message.kind == "feedback" and (call := by_id.get(detail.call)):
            call.feedback = message.text
    return calls


def human_prompts(*, newest_first: bool = False, containing: Sequence[str] = ("",)) -> Iterator[Prompt]:
    """Every prompt in History, in the order they were stored or its reverse, that holds one of these."""
    holds = " OR ".join(["text LIKE ?"] * len(containing))
    after, beyond, order = (2**63 - 1, "<", "DESC") if newest_first else (0, ">", "ASC")
    while True:
        with record.reading() as db:
            rows = db.execute(
                f"""SELECT m.id, kind, thread, at, detail, text, agent, session, cwd
                    FROM messages m JOIN conversations c ON c.id = m.conversation
                    WHERE kind = 'prompt' AND m.id {beyond} ? AND agent != 'commit' AND ({holds})
                    ORDER BY m.id {order} LIMIT ?""",
                [after, *(f"%{part}%" for part in containing), PAGE],
            ).fetchall()
        for *row, agent, session, cwd in rows:
            message = Message.from_row(tuple(row))
            after, detail = message.number, message.detail
            if asks_not_to_keep(message.text):
                continue
            yield Prompt(
                agent,
                session,
                message.id,
                after,
                detail.cwd or cwd,
                message.at,
                message.text,
                detail.scripted,
            )
        if len(rows) < PAGE:
            return
