"""Following a subject from the turn that raised it to where it ended, and on to what amended it."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING

from agents.turn import Turn
from assistant.recall.passages import CHOICE, REASON, Passage, cut, gist, passages, terms_of
from core.text.confidence import WITHHELD
from core.text.prose import is_asserted, sentences
from core.text.words import phrases
from history.conversations import conversations_in
from history.search.ordering import AMENDS
from history.turns import turns_of
from memory.judgement.judge import judge

if TYPE_CHECKING:
    from history.search.exchanges import Exchanges, Likeness

LONGEST_TOPIC = 6
# How close in meaning a turn must be to go on with a subject, by whether the person pushed back.
GOES_ON, GOES_ON_AFTER_PUSHBACK = 0.3, 0.1
AMENDS_FROM = 0.33
MOST_AMENDMENTS = 3
SAID_BYTES = 200
_STILL_WRONG = phrases("still, same, again, nope, (?:did|does)(?: not|n['’]?t) (?:work|help|fix)\\w*")


def day_of(moment: float) -> str:
    return f"{datetime.fromtimestamp(moment):%Y-%m-%d}"


@dataclass(frozen=True)
class Step:
    """A turn, read for what it settles."""

    turn: Turn

    @cached_property
    def said(self) -> list[str]:
        """The person's own sentences, with those typed when refusing a call."""
        typed = [self.turn.human, *(call.feedback for call in self.turn.calls)]
        return [sentence for text in typed if text and text != WITHHELD for sentence in sentences(text)]

    @cached_property
    def passages(self) -> list[Passage]:
        return passages(self.turn.reply)

    @cached_property
    def terms(self) -> frozenset[str]:
        return terms_of(self.turn.human[:1000]).union(*(passage.terms for passage in self.passages))

    @cached_property
    def decided(self) -> list[str]:
        """What the person laid down themselves."""
        cued = (each for each in self.said if CHOICE.search(each) or REASON.search(each))
        return [each for each in cued if is_asserted(each) and len(each.split()) > 3]

    @cached_property
    def settles(self) -> bool:
        return bool(self.decided) or any(passage.settles for passage in self.passages)

    @cached_property
    def pushes_back(self) -> bool:
        return any(_STILL_WRONG.search(each) or judge(each).objects for each in self.said[:2])

    @property
    def day(self) -> str:
        return day_of(self.turn.at)

    def rules(self, sentence: str) -> bool:
        """Whether one of the person's sentences is meant to hold beyond the task in hand."""
        if not is_asserted(sentence):
            return False
        judged = judge(sentence)
        return not judged.once and (judged.lasting >= 0.5 or (judged.objects and sentence in self.decided))

    def quote(self, room: int = SAID_BYTES) -> str:
        """The person's words; of a long prompt, those that decide."""
        if len(self.turn.human) <= room and not any(call.feedback for call in self.turn.calls):
            return cut(self.turn.human, room)
        return cut(
            " ".join(dict.fromkeys([*self.said[:1], *self.decided, *self.said])) or self.turn.human, room
        )


@dataclass
class Topic:
    # From the turn that raised it to the one that settled it.
    steps: list[Step]
    # Later turns that changed the outcome, oldest first.
    amendments: list[Step] = field(default_factory=list)

    @property
    def outcome(self) -> Step:
        return (self.amendments or self.steps)[-1]

    @property
    def sessions(self) -> list[str]:
        return list(dict.fromkeys(step.turn.session for step in (*self.steps, *self.amendments)))

    def lines(self, about: frozenset[str], room: int) -> list[str]:
        """Where it stands first. Answers that were corrected on the way are left out."""
        about |= terms_of(self.steps[0].turn.human[:500])
        lines = []
        if self.amendments:
            lines = _exchange("Latest", self.amendments[-1:], about, room * 3 // 5)
            room -= sum(len(line.encode()) + 1 for line in lines)
        earlier = self.amendments[-2:-1] or self.steps
        return lines + _exchange(
            "Before that, and since changed" if lines else "Settled", earlier, about, room
        )


def _exchange(heading: str, steps: list[Step], about: frozenset[str], room: int) -> list[str]:
    last, speaker = steps[-1], "Prompt" if steps[0].turn.scripted else "User"
    quoted = [*steps[:1], *steps[1:][-2:]]
    share = min(SAID_BYTES * (1 if last.settles and not last.decided else 2), room // (len(quoted) + 1))
    lines = [f"{heading} ({last.day}, {last.turn.id}):"]
    lines += [f"- {speaker}: {said}" for step in quoted if (said := step.quote(share))]
    left = room - sum(len(line.encode()) + 1 for line in lines) - len("- Agent: ")
    return lines + [f"- Agent: {gist(last.passages, about, min(left, 900))}"] * bool(last.passages)


def steps_at(likeness: "Likeness", most: int) -> list[Step]:
    """None of a conversation that has been forgotten, and none from a turn off the record onwards."""
    steps = []
    for conversation in conversations_in([likeness.conversation]):
        steps = steps_from(conversation.session, likeness.opening, most)
    return steps


def steps_from(session: str, position: int, most: int = LONGEST_TOPIC) -> list[Step]:
    turns = turns_of(session, position - 1, most=most)
    if not turns or turns[0].position != position or turns[0].human == WITHHELD:
        return []
    return [Step(turn) for turn in turns if turn.human != WITHHELD]


def follow(steps: list[Step], exchanges: "Exchanges") -> Topic:
    """The turns that stay with the first one's subject, up to the last that settles anything."""
    kept = steps[:1]
    for step in steps[1:]:
        if _goes_on(kept, step, exchanges):
            kept.append(step)
        elif len(step.terms) > 12:
            break
    while len(kept) > 1 and not (kept[-1].settles or (kept[-1].passages and kept[-1].pushes_back)):
        kept.pop()
    return Topic(kept)


def _goes_on(kept: list[Step], step: Step, exchanges: "Exchanges") -> bool:
    closeness = [exchanges.closeness(each.turn.position, step.turn.position) for each in (kept[0], kept[-1])]
    if closeness[0] is None or closeness[1] is None:
        shared = len(step.terms & (kept[0].terms | kept[-1].terms)) / (min(len(step.terms), 40) + 1)
        return shared >= 0.15 or step.pushes_back
    mean = (closeness[0] + closeness[1]) / 2
    return mean >= GOES_ON or (mean >= GOES_ON_AFTER_PUSHBACK and step.pushes_back)


def amend(topic: Topic, exchanges: "Exchanges") -> Topic:
    """Adds the later turns, in any conversation, that change what it settled."""
    while len(topic.amendments) < MOST_AMENDMENTS and (later := _amendment(topic, exchanges)):
        topic.amendments.append(later)
    return topic


def _amendment(topic: Topic, exchanges: "Exchanges") -> Step | None:
    outcome = topic.outcome
    settled = " ".join([*outcome.decided, gist(outcome.passages, topic.steps[0].terms, 400)])
    found = []
    for likeness in exchanges.resembling(settled, exchanges.vector_of(outcome.turn.position)):
        close = likeness.coverage >= 0.2 if likeness.meaning is None else likeness.meaning >= AMENDS_FROM
        for step in steps_at(likeness, 1) if close and likeness.shared else ():
            is_later = (step.turn.at, step.turn.position) > (outcome.turn.at, outcome.turn.position)
            if is_later and _changes(step, terms_of(" ".join(likeness.shared[:4]))):
                found.append(((likeness.meaning or 0) + likeness.coverage, step))
    return max(found, key=lambda each: each[0])[1] if found else None


def _changes(step: Step, subject: frozenset[str]) -> bool:
    """One sentence must both speak of a change and name what was settled."""
    said = [*filter(is_asserted, step.said), *(passage.text for passage in step.passages)]
    return any(AMENDS.search(each.lower()) and terms_of(each) & subject for each in said)
