"""Following a subject from the turn that raised it to where it ended."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from assistant.recall.passages import gist, size_of, terms_of
from assistant.recall.requests import carries_on, is_order, is_routine, subject_of
from assistant.recall.steps import SAID_BYTES, Step
from core.text.confidence import WITHHELD
from history.turns import turn_before

if TYPE_CHECKING:
    from history.search.exchanges import Exchanges

# How close in meaning a turn must be to replace the answer before it, to bear on it, and to object to it.
REPLACES, BEARS_ON, CORRECTS = 0.29, 0.15, 0.1
# The same for a turn that is no reaction, but a request of its own.
SAME_SUBJECT = 0.45
# And for one in which the person lays something down.
OVERRULES = 0.2
LONGEST_ANSWER = 1100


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
    def positions(self) -> set[int]:
        return {step.turn.position for step in (*self.steps, *self.amendments)}

    @property
    def sessions(self) -> list[str]:
        return list(dict.fromkeys(step.turn.session for step in (*self.steps, *self.amendments)))

    def was_only_a_task(self, about: frozenset[str]) -> bool:
        """An order that was carried out, with no cause, choice or reason given."""
        first = self.steps[0]
        return len(self.steps) == 1 and is_order(first.turn.human) and not first.findings(about)

    def lines(self, about: frozenset[str], room: int) -> list[str]:
        """Where it stands first. Answers that were corrected on the way are left out."""
        about |= terms_of(self.steps[0].turn.human[:500])
        later = [[step] for step in self.amendments[:-3:-1]]
        headings = ["Latest", "Earlier", "Earlier"] if later else ["Settled"]
        parts = [*zip(headings, [*later, self.steps], strict=False)]
        # The shortest go first, and the others share what they leave.
        parts.sort(key=lambda part: size_of(_exchange(part[0], part[1], about, room)))
        told: dict[tuple[float, int], list[str]] = {}
        for place, (heading, steps) in enumerate(parts):
            told[steps[-1].order] = lines = _exchange(heading, steps, about, room // (len(parts) - place))
            room -= size_of(lines)
        return [line for order in sorted(told, reverse=True) for line in told[order]]


def _exchange(heading: str, steps: list[Step], about: frozenset[str], room: int) -> list[str]:
    last, speaker = steps[-1], "Prompt" if steps[0].turn.scripted else "User"
    quoted = [*steps[:1], *steps[1:][-2:]]
    share = min(SAID_BYTES * (2 if last.decided else 1), room // (len(quoted) + 1))
    lines = [f"{heading} ({last.day}, {last.turn.id}):"]
    lines += [f"- {speaker}: {said}" for step in quoted if (said := step.quote(share))]
    left = room - size_of(lines) - len("- Agent: ")
    return lines + [f"- Agent: {gist(last.passages, about, min(left, LONGEST_ANSWER))}"] * bool(last.passages)


def follow(first: Step, later: Iterable[Step], exchanges: "Exchanges", about: frozenset[str]) -> Topic:
    """The turns that stay with the first one's subject, up to the last that settles anything about it."""
    topic = Topic([first])
    between: list[Step] = []
    for step, closeness, corrects in _on_the_subject(topic, later, exchanges, about):
        # A second answer may share no word with the first. One further on has to name the subject.
        follows = (corrects and step.is_short) or (step.reacts and not between and len(topic.amendments) < 2)
        goes_on = corrects or (step.reacts and closeness >= REPLACES)
        # Only an objection takes an answer away. Any other turn may just be the next thing that was said.
        is_refused = step.pushes_back and not between and not topic.amendments
        if not step.concludes(about, named=not follows):
            between.append(step)
        elif goes_on and (is_refused or not (topic.amendments or topic.outcome.stands(about))):
            topic.steps += [*between, step]
            between = []
        elif _adds_to(topic.outcome, step, about, corrects=corrects and not between):
            if goes_on and not topic.outcome.stands(about):
                del topic.amendments[-1:]
            topic.amendments.append(step)
    return topic


def _adds_to(outcome: Step, step: Step, about: frozenset[str], *, corrects: bool) -> bool:
    """Where either turn is long, the later has to name the subject."""
    if step.is_short and outcome.is_short:
        return True
    return step.changes(about) > 1 or (corrects and bool(step.findings(about, named=True)))


def _on_the_subject(
    topic: Topic, later: Iterable[Step], exchanges: "Exchanges", about: frozenset[str]
) -> Iterator[tuple[Step, float, bool]]:
    """Each with its closeness to the topic so far, and whether it corrects that. One aside is passed over."""
    strayed = False
    for step in later:
        closeness = _closeness(topic, step, exchanges)
        # After an aside, a reaction is to the aside unless it is plainly on the subject.
        if strayed and closeness < REPLACES:
            return
        corrects = _corrects(topic.outcome, step, about, closeness)
        if corrects or closeness >= (BEARS_ON if step.reacts else SAME_SUBJECT):
            strayed = not (corrects or step.leans_back or closeness >= REPLACES)
            yield step, closeness, corrects
        elif not step.is_short:
            return
        else:
            strayed = not is_routine(step.turn.human)


def _corrects(outcome: Step, step: Step, about: frozenset[str], closeness: float) -> bool:
    if step.pushes_back and closeness >= CORRECTS:
        return True
    if not (step.is_short and outcome.is_short):
        return step.reacts and outcome.is_tentative and closeness > 0
    if step.decided and closeness >= OVERRULES:
        return True
    # Until something is settled, a reaction belongs to the search for it, wherever that has led.
    is_open = outcome.is_tentative or not outcome.findings(about)
    least = 0 if outcome.is_tentative else BEARS_ON
    return step.reacts and is_open and (step.leans_back or closeness > least)


def with_its_start(topic: Topic, exchanges: "Exchanges") -> Topic:
    """A turn such as "still wrong" makes sense only after the one that it reacts to."""
    first = topic.steps[0]
    before = turn_before(first.turn) if first.reacts else None
    least = BEARS_ON if carries_on(first.turn.human) else REPLACES
    names_subject = before and before.human != WITHHELD and len(subject_of(before.human)) > 1
    if before and names_subject and _closeness(topic, Step(before), exchanges) >= least:
        topic.steps.insert(0, Step(before))
    return topic


def _closeness(topic: Topic, step: Step, exchanges: "Exchanges") -> float:
    """To both the start and the end so far, so that a long talk does not carry the subject away."""
    ends = (topic.steps[0], topic.outcome)
    first, last = (exchanges.closeness(each.turn.position, step.turn.position) for each in ends)
    if first is not None and last is not None:
        return (first + last) / 2
    shared = subject_of(" ".join(step.terms & (ends[0].terms | ends[1].terms)))
    is_open = not ends[1].findings(shared) and not step.turn.human.endswith("?")
    may_answer = step.is_short and ends[1].is_short and (step.leans_back or is_open or ends[1].is_tentative)
    return 2.2 * len(shared) / min(len(step.terms) + 1, 40) + BEARS_ON * may_answer
