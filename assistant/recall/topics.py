"""Following a subject from the turn that raised it to where it ended, and on to what amended it."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING

from agents.turn import Turn
from assistant.models import Receipt
from assistant.recall.passages import CHOICE, REASON, Passage, cut, gist, passages, size_of, terms_of
from assistant.recall.requests import carries_on, is_order, is_routine, subject_of
from assistant.recall.telling import AT_A_PROMPT
from core.text.confidence import WITHHELD, asks_not_to_keep
from core.text.prose import is_asserted, sentences
from core.text.words import phrases
from history.conversations import conversations_in
from history.search.ordering import AMENDS
from history.turns import turn_before, turns_of
from memory.judgement.cues import has_cue
from memory.judgement.judge import judge

if TYPE_CHECKING:
    from history.search.exchanges import Exchanges, Likeness

LONGEST_TOPIC = 6
# How close in meaning a turn must be to replace the answer before it, and to bear on it at all.
REPLACES, BEARS_ON = 0.29, 0.15
# The same for a turn that is no reaction, but a request of its own.
SAME_SUBJECT = 0.45
# A prompt of no more words than this leans on the turn before it.
REACTION_WORDS = 16
# A reply of no more sentences and calls than these is about one thing.
SHORT_REPLY, FEW_CALLS = 6, 8
# An amendment holds this share of the outcome's words, and with closeness in meaning comes to the second.
AMENDS_BY_WORDS, AMENDS_IN_ALL = 0.17, 0.44
# An outright reversal needs less. Without vectors, meaning is taken to be middling.
REVERSES_FROM, MEANING_UNKNOWN = 0.35, 0.25
MOST_AMENDMENTS = 3
SAID_BYTES = 200
_HEDGE = phrases("I['’]d, I can, I could, we could, you can, could, would, may, might, probably, looks like")
_REVERSES = phrases("""
    actually, instead, revert\\w*, undo, roll (?:it )?back, drop, ditch, scrap, get rid of, stop using,
    no longer, after all
""")
_DECIDES = phrases("decided, decision, settled on, went with, chose, agreed")
_SETS = phrases("make, set, change, switch, move, replace, raise, lower, increase, reduce, bump, use, remove")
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
        return [
            sentence for text in typed if text and not asks_not_to_keep(text) for sentence in sentences(text)
        ]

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

    @property
    def is_short(self) -> bool:
        return (
            len(self.passages) <= SHORT_REPLY
            and len(self.turn.calls) <= FEW_CALLS
            and len(self.turn.reply) < 1000
        )

    @property
    def is_answer(self) -> bool:
        """A short, whole reply with something in it, unlike "Committed" or "Glad that it works"."""
        if not self.is_short or self.turn.interrupted or is_routine(self.turn.human):
            return False
        said = [passage.text for passage in self.passages if not passage.is_status]
        return len(subject_of(" ".join(said))) >= 7 and not self.passages[-1].text.endswith("?")

    def findings(self, about: frozenset[str], *, named: bool = False) -> list[Passage]:
        """What it settles about a subject, the strongest first. A long reply settles other things too."""
        concluded = [] if self.turn.interrupted else [each for each in self.passages if each.settles]
        found = [*map(Passage, self.decided), *concluded]
        bearing = [
            each
            for each in found
            if (self.is_short and not named) or len(each.terms & about) >= 2 - self.is_short
        ]
        return sorted(bearing, key=lambda each: -each.settles - len(each.terms & about))

    @property
    def concludes(self) -> bool:
        """The reply names a cause or a decision outright, however briefly."""
        return any(each.settles > 1 or _DECIDES.search(each.text) for each in self.passages)

    @property
    def is_tentative(self) -> bool:
        """A guess or a suggestion, which the next turn usually settles."""
        return self.is_short and any(_HEDGE.search(each.text) for each in self.passages[:1])

    @property
    def reacts(self) -> bool:
        """Whether the prompt leans on the turn before it."""
        human = self.turn.human
        return not is_order(human) and len(human.split()) <= REACTION_WORDS * (2 if carries_on(human) else 1)

    @cached_property
    def is_echo(self) -> bool:
        """The agent only repeated what had been recalled to it."""
        said = subject_of(" ".join(each.text for each in self.passages))
        recalls = Receipt.objects.filter(session=self.turn.session, occasion=AT_A_PROMPT)
        return any(
            len(said & terms_of(text)) > 0.7 * len(said) for text in recalls.values_list("text", flat=True)
        )

    @cached_property
    def pushes_back(self) -> bool:
        return any(_STILL_WRONG.search(each) or judge(each).objects for each in self.said[:2])

    @property
    def order(self) -> tuple[float, int]:
        return self.turn.at, self.turn.position

    @property
    def day(self) -> str:
        return day_of(self.turn.at)

    def rules(self, sentence: str) -> bool:
        """Whether one of the person's sentences is meant to hold beyond the task in hand."""
        judged = judge(sentence)
        if judged.once or not is_asserted(sentence) or has_cue(sentence, "mention"):
            return False
        # A long prompt is mostly a report or a review, whose statements sound lasting too.
        if len(self.turn.human) > 2 * SAID_BYTES:
            return judged.lasting >= 0.9
        return judged.lasting >= 0.5 or (judged.may_last >= 0.35 and sentence in self.decided)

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
    # Later turns that changed the outcome or added to it, oldest first.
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
        lines: list[str] = []
        later = self.amendments[:-3:-1]
        for heading, step in zip(("Latest", "Earlier"), later, strict=False):
            lines += _exchange(heading, [step], about, (room - size_of(lines)) // 2)
        return lines + _exchange("Earlier" if later else "Settled", self.steps, about, room - size_of(lines))


def _exchange(heading: str, steps: list[Step], about: frozenset[str], room: int) -> list[str]:
    last, speaker = steps[-1], "Prompt" if steps[0].turn.scripted else "User"
    quoted = [*steps[:1], *steps[1:][-2:]]
    share = min(SAID_BYTES * (2 if last.decided else 1), room // (len(quoted) + 1))
    lines = [f"{heading} ({last.day}, {last.turn.id}):"]
    lines += [f"- {speaker}: {said}" for step in quoted if (said := step.quote(share))]
    left = room - size_of(lines) - len("- Agent: ")
    return lines + [f"- Agent: {gist(last.passages, about, min(left, 900))}"] * bool(last.passages)


def steps_at(likeness: "Likeness", most: int) -> list[Step]:
    """None of a conversation that has been forgotten, and no turn that is off the record."""
    steps = []
    for conversation in conversations_in([likeness.conversation]):
        steps = steps_from(conversation.session, likeness.opening, most)
    return steps


def steps_from(session: str, position: int, most: int = LONGEST_TOPIC) -> list[Step]:
    turns = turns_of(session, position - 1, most=most)
    if not turns or turns[0].position != position or turns[0].human == WITHHELD:
        return []
    return [Step(turn) for turn in turns if turn.human != WITHHELD]


def follow(steps: list[Step], exchanges: "Exchanges", about: frozenset[str]) -> Topic:
    """The turns that stay with the first one's subject, up to the last that settles anything about it."""
    topic = Topic(steps[:1])
    between: list[Step] = []
    for step in steps[1:]:
        closeness = _closeness(topic, step, exchanges)
        reacts = step.reacts
        corrects = closeness > 0 and (step.pushes_back or (reacts and topic.outcome.is_tentative))
        if not corrects and closeness < (BEARS_ON if reacts else SAME_SUBJECT):
            if step.is_short and is_routine(step.turn.human):
                continue
            break
        # A second answer may share no word with the first. One further on has to name the subject.
        follows = reacts and not between and not topic.amendments
        if not (step.findings(about, named=not follows) or (follows and step.is_answer)):
            between.append(step)
        elif corrects or (reacts and closeness >= REPLACES):
            topic.steps += [*topic.amendments, *between, step]
            topic.amendments, between = [], []
        elif step.is_short or closeness >= SAME_SUBJECT + BEARS_ON:
            topic.amendments.append(step)
    return topic


def with_its_start(topic: Topic, exchanges: "Exchanges") -> Topic:
    """A turn such as "still wrong" makes sense only after the one that it reacts to."""
    before = turn_before(topic.steps[0].turn) if carries_on(topic.steps[0].turn.human) else None
    if before and before.human != WITHHELD and _closeness(topic, Step(before), exchanges) >= BEARS_ON:
        topic.steps.insert(0, Step(before))
    return topic


def _closeness(topic: Topic, step: Step, exchanges: "Exchanges") -> float:
    """To both the start and the end so far, so that a long talk does not carry the subject away."""
    ends = (topic.steps[0], topic.outcome)
    first, last = (exchanges.closeness(each.turn.position, step.turn.position) for each in ends)
    if first is not None and last is not None:
        return (first + last) / 2
    shared = subject_of(" ".join(step.terms & (ends[0].terms | ends[1].terms)))
    return 2.5 * len(shared) / min(len(step.terms) + 1, 40) + BEARS_ON * (step.is_short and ends[1].is_short)


def amend(topic: Topic, exchanges: "Exchanges") -> Topic:
    """Adds the later turns, in any conversation, that change what it settled or change such a change."""
    settled: Step | None = topic.steps[-1]
    for _ in range(MOST_AMENDMENTS):
        if settled := settled and _amendment(settled, topic.steps[0].terms, exchanges):
            known = {step.turn.position: step for step in (*topic.amendments, settled)}
            topic.amendments = sorted(known.values(), key=lambda step: step.order)
    return topic


def _amendment(outcome: Step, about: frozenset[str], exchanges: "Exchanges") -> Step | None:
    settled = " ".join(
        [*outcome.decided, gist(outcome.passages, about, 400) * (outcome.is_answer or not outcome.decided)]
    )
    subject = subject_of(settled) | subject_of(" ".join(about)) if outcome.is_short else frozenset()
    found = []
    words, vector = exchanges.words_of(settled), exchanges.vector_of(outcome.turn.position)
    for likeness in exchanges.resembling(words, vector):
        score = likeness.coverage + (MEANING_UNKNOWN if likeness.meaning is None else likeness.meaning)
        for step in steps_at(likeness, 1) if likeness.shared and score >= REVERSES_FROM else ():
            if step.order <= outcome.order:
                continue
            # A long turn has the words of many subjects.
            is_close = score >= AMENDS_IN_ALL * (1 if step.is_short and outcome.is_short else 2)
            is_close = is_close and likeness.coverage >= AMENDS_BY_WORDS and len(likeness.shared) > 1
            shared = subject_of(" ".join(likeness.shared[:8]))
            changes = _is_told_to_change(step, shared, subject, score) or (
                is_close and _changes(step, shared)
            )
            if changes and not step.is_echo:
                found.append((score, step))
    return max(found, key=lambda each: each[0])[1] if found else None


def _is_told_to_change(step: Step, shared: frozenset[str], subject: frozenset[str], score: float) -> bool:
    """A short order such as "make the limit 8" or "revert it", to which the agent may say only "Done"."""
    human = step.turn.human
    if not subject or len(human) > SAID_BYTES or (human.rstrip().endswith("?") and not is_order(human)):
        return False
    named = subject_of(human)
    if _REVERSES.search(human):
        return bool(named & shared)
    return (
        bool(_SETS.search(human))
        and len(named & subject) >= max(2, len(named) / 2)
        and score >= AMENDS_IN_ALL
    )


def _changes(step: Step, subject: frozenset[str]) -> bool:
    """One sentence speaks of a change and names what was settled: in a long turn, by more than a word."""
    stated = [each for each in step.said if is_asserted(each) and not is_order(each)]
    # The person's own later statement on the same points needs no such word.
    if step.is_short and not step.is_answer and len(terms_of(" ".join(stated)) & subject) >= 4:
        return True
    said = [*filter(is_asserted, step.said), *(each.text for each in step.passages if not each.is_status)]
    changing = (
        each for each in said if AMENDS.search(each.lower()) or (step.is_short and CHOICE.search(each))
    )
    return any(len(terms_of(each) & subject) >= (1 if step.is_short else 3) for each in changing)
