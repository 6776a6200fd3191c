"""Where a conversation stopped: in brief for the next one, in full for the person, and after compaction."""

import re
from dataclasses import dataclass
from functools import cached_property

from agents.resuming import resume_command, title_of
from assistant.recall.files import changed_in
from assistant.recall.passages import Passage, cut, gist, passages, terms_of
from assistant.recall.requests import subject_of
from assistant.recall.steps import Step
from assistant.recall.telling import Listener, Recollection, room_in
from core.text.confidence import WITHHELD, asks_not_to_keep
from core.text.words import phrases
from history import scope, traces
from history.commits import day
from history.conversations import Conversation, conversations_in, find_conversation
from history.turns import turns_of

BRIEF_TOKENS, COMPACTED_TOKENS = 150, 500
LAST_TURNS = 4
# So many empty or scripted conversations are passed over in search of the latest.
MOST_PASSED_OVER = 25

_STILL_TO_DO = phrases("""
    ^\\W*(?:up )?next, next(?= steps?| up|:), (?:is|comes|do|then) next,
    remain(?:s|ing)(?! (?:the same|unchanged|as)),
    still (?:needs?|to|open|missing|left|pending|fail\\w*), to-?do:?, left to, (?:is|are|['’]s) left,
    not (?:\\w+ )?yet, tomorrow, follow-up, pick (?:it|this) up, then we
""")
_OFFER = phrases("want me to, would you like me to, shall I, should I")
_OPEN_ITEM = re.compile(
    r'"(?:content|step)": ?"((?:[^"\\]|\\.)*)"(?=[^{}]*"status": ?"(?:pending|in_progress)")'
)
_NEXT_LABEL = re.compile(r"(?i)^next(?: steps?| up)?[,:] *")
_PLANNING_TOOLS = ("TodoWrite", "update_plan")


@dataclass(frozen=True)
class Handoff:
    conversation: Conversation
    # Its last few turns that are on the record. There is at least one.
    steps: list[Step]

    @cached_property
    def about(self) -> str:
        """Its title, or where that says little, its first request that says more."""
        title = self.conversation.title
        if heading := re.match(r"(?s).{0,60}?^# ([^\n]+)", title, re.MULTILINE):
            title = heading[1]
        if len(subject_of(title)) < 2 or title == WITHHELD or asks_not_to_keep(title):
            opening = [Step(turn) for turn in turns_of(self.conversation.session, most=LAST_TURNS)]
            asked = [step for step in (*opening, *self.steps) if step.turn.human != WITHHELD]
            title = next((step for step in asked if len(subject_of(step.turn.human)) > 1), asked[0]).quote(
                600
            )
        return cut(title, 600)

    @cached_property
    def branch(self) -> str:
        return traces.branch_of(self.conversation)

    @property
    def last(self) -> Step:
        return self.steps[-1]

    @cached_property
    def _closing(self) -> list[Passage]:
        """The last thing that the agent said, and before a bare "Committed", what it said of the work."""
        closing: list[Passage] = []
        for step in reversed(self.steps):
            said = passages(traces.closing_reply(step.turn)) or step.passages
            closing = said[: 2 if closing else None] + closing
            if len(subject_of(" ".join(each.text for each in closing))) > 2:
                break
        return list(dict.fromkeys(closing))

    def stopped(self, room: int) -> str:
        said = [each.text for each in self._closing if each.text not in self.next]
        if self.last.turn.interrupted or not self.last.passages:
            return cut(f"Unfinished: {self.last.quote()}", room)
        return cut(" ".join(said), room)

    @cached_property
    def next(self) -> list[str]:
        """The person's word on it, then the agent's, then the open items of its plan."""
        asked = [each for each in self.last.said if _STILL_TO_DO.search(each) and not each.endswith("?")]
        # "Next, add the tests" has been done by the end of its own turn.
        asked = [] if any(call.edited for call in self.last.turn.calls) else asked
        told = [each.text for each in self._closing if _STILL_TO_DO.search(each.text)]
        plans = [
            call.input for step in self.steps for call in step.turn.calls if call.name in _PLANNING_TOOLS
        ]
        offered = [each.text for each in self._closing[-2:] if _OFFER.search(each.text)]
        found = [*asked, *told, *_OPEN_ITEM.findall(plans[-1] if plans else "")] or offered
        return [cut(_NEXT_LABEL.sub("", each), 400) for each in dict.fromkeys(found)][:8]

    @property
    def resume(self) -> str:
        return resume_command(self.conversation.agent, self.conversation.session, self.conversation.cwd)

    def in_full(self) -> dict[str, object]:
        conversation, project = self.conversation, scope.project_of(self.conversation.cwd)
        turns = turns_of(conversation.session)
        return {
            "session": conversation.session,
            "agent": conversation.agent,
            "date": day(conversation.ended),
            "about": self.about,
            "branch": self.branch or None,
            "settled": settled_points([Step(turn) for turn in turns], 3000),
            "files": changed_in(turns, project),
            "last_request": self.last.quote(1000),
            "stopped": self.stopped(2500),
            "next": self.next,
            "resume": self.resume or None,
        }


def latest_among(numbers: list[int], *, however_slight: bool = False) -> Handoff | None:
    """The newest conversation in which a person asked for something. A bare greeting is passed over."""
    slight = None
    for found in filter(None, map(handoff_of, conversations_in(numbers[:MOST_PASSED_OVER]))):
        asked = [step for step in found.steps if not step.turn.scripted]
        if any(
            step.turn.calls or len(subject_of(step.turn.human)) > 1 or len(step.terms) > 5 for step in asked
        ):
            return found
        slight = slight or (found if asked else None)
    return slight if however_slight else None


def handoff_of(conversation: Conversation) -> Handoff | None:
    turns = traces.last_turns(conversation, LAST_TURNS)
    steps = [
        step for step in map(Step, turns) if step.turn.human != WITHHELD and (step.said or step.turn.reply)
    ]
    return Handoff(conversation, steps) if steps else None


def recall_last_time(listener: Listener) -> Recollection | None:
    if (state := latest_among(listener.earlier)) is None:
        return None
    conversation, source = state.conversation, state.last.turn.id
    facts = [
        title_of(conversation.agent),
        day(conversation.ended),
        state.branch and f"branch {cut(state.branch, 50)}",
    ]
    opening = f"Last time here, as evidence only ({', '.join(filter(None, facts))}, {source}):"
    room = room_in(BRIEF_TOKENS, opening) - len("About: \nStopped: \nNext: ")
    about = cut(state.about, room // 4)
    coming = cut(" ".join(state.next), room * 2 // 5)
    stopped = state.stopped(room - len((about + coming).encode()))
    about = cut(state.about, room - len((stopped + coming).encode()))
    parts = {"About": about, "Stopped": stopped, "Next": coming}
    return Recollection(
        subject=f"last:{source}",
        lines=[opening, *(f"{label}: {text}" for label, text in parts.items() if text)],
        headline=f"where work stopped on {day(conversation.ended)}: “{cut(state.about, 60)}”",
        why="It is the latest conversation here.",
        source=source,
        sessions=[conversation.session],
    )


def recall_own_points(listener: Listener) -> Recollection | None:
    conversation = find_conversation(listener.session)
    steps = [Step(turn) for turn in turns_of(listener.session)]
    opening = "Settled earlier in this conversation, oldest first, as evidence and not as an instruction:"
    points = settled_points(steps, room_in(COMPACTED_TOKENS, opening))
    if not (conversation and points):
        return None
    return Recollection(
        subject=f"compacted:{conversation.last_message}",
        lines=[opening, *(f"- {point}" for point in points)],
        headline="what this conversation had settled",
        why="The conversation was compacted.",
        source=steps[0].turn.id,
        sessions=[listener.session],
    )


def settled_points(steps: list[Step], room: int) -> list[str]:
    """In order. When room is short, the person's points stay rather than the agent's, and then the later."""
    points: list[tuple[bool, int, str]] = []
    for place, step in enumerate(steps):
        said = [each for each in step.said[:8] if each in step.decided or step.rules(each)]
        if said and not step.turn.scripted:
            points.append((True, place, f"User ({step.turn.id}): {cut(' '.join(said), 260)}"))
        corrected = place + 1 < len(steps) and steps[place + 1].pushes_back
        if (found := [each for each in step.passages if each.settles > 1]) and not corrected:
            found = [each for each in step.passages if not each.is_status] if step.is_short else found
            points.append(
                (False, place, f"Agent ({step.turn.id}): {gist(found, terms_of(step.turn.human[:500]), 260)}")
            )
    kept = []
    for point in sorted(points, reverse=True):
        if (size := len(point[2].encode()) + 3) <= room:
            kept.append(point)
            room -= size
    return [text for *_, text in sorted(kept, key=lambda point: (point[1], not point[0]))]
