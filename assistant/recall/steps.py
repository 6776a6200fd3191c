"""A turn of an earlier conversation, read for what it settles."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from agents.turn import Turn
from assistant.models import Receipt
from assistant.recall.passages import CHOICE, REASON, Passage, cut, passages, terms_of
from assistant.recall.requests import carries_on, is_order, is_routine, subject_of
from assistant.recall.telling import AT_A_PROMPT
from core import events
from core.text.confidence import WITHHELD, asks_not_to_keep
from core.text.prose import is_asserted, sentences
from core.text.redaction import redact
from core.text.words import phrases
from history.commits import day
from history.conversations import conversations_in
from history.search.ordering import AMENDS
from history.traces import closing_reply
from history.turns import turns_of
from memory.judgement.cues import has_cue
from memory.judgement.judge import judge

if TYPE_CHECKING:
    from history.search.exchanges import Likeness

# A subject is followed for ten turns at most.
READ_AT_A_TIME = (1, 3, 5)
# A prompt of no more words than this leans on the turn before it.
REACTION_WORDS = 16
# A reply of no more sentences and calls than these is about one thing.
SHORT_REPLY, FEW_CALLS = 6, 8
# A closing reply with fewer subject words than this, such as "Pushed", does not sum up its turn.
SUMS_UP = 12
SAID_BYTES = 200
_STILL_WRONG = phrases("still, ^same, ^nope, (?:did|does)(?: not|n['’]?t) (?:work|help|fix)\\w*")
# "Is never called" reports on the code, where "is never to be called" lays something down.
_DESCRIBES = phrases("(?:is|are|was|were|but|and) never (?:called|used|read|reached|set|imported|referenced)")
_HEDGE = phrases("""
    I['’](?:d|ll), I can, you can, could, would, may, might, probably, possibly, likely, looks like, suggest
""")
_AGREES = phrases("(?:\\w+\\W+)?(?:go (?:ahead|on|with|for)|continue)")


@dataclass(frozen=True)
class Step:
    """A turn, read for what it settles."""

    turn: Turn

    @cached_property
    def said(self) -> list[str]:
        """The person's own sentences, with those typed when refusing a call. A secret may span several."""
        typed = [self.turn.human, *(call.feedback for call in self.turn.calls)]
        kept = (redact(text) for text in typed if text and not asks_not_to_keep(text))
        return [sentence for text in kept for sentence in sentences(text)]

    @cached_property
    def passages(self) -> list[Passage]:
        """Its closing reply, after any cause that it named on the way. The rest is running commentary."""
        closing = closing_reply(self.turn)
        summary = passages(closing)
        on_the_way = passages(self.turn.reply.removesuffix(closing))
        sums_up = len(subject_of(" ".join(each.text for each in summary))) >= SUMS_UP
        return [each for each in on_the_way if each.settles > 1 or not sums_up] + summary

    @cached_property
    def terms(self) -> frozenset[str]:
        return terms_of(self.turn.human[:1000]).union(*(passage.terms for passage in self.passages))

    @cached_property
    def decided(self) -> list[str]:
        """What the person laid down themselves."""
        cued = (
            each
            for each in self.said
            if CHOICE.search(each)
            or REASON.search(each)
            or (len(self.said) <= 3 and judge(each).lasting >= 0.5)
        )
        return [each for each in cued if is_asserted(each) and len(each.split()) > 3]

    @cached_property
    def changing(self) -> list[Passage]:
        """The sentences, of either side, that speak of a change."""
        said = [*map(Passage, filter(is_asserted, self.said)), *self.passages]
        cued = (each for each in said if AMENDS.search(each.text.lower()) or CHOICE.search(each.text))
        return [each for each in cued if not each.is_status]

    def changes(self, subject: frozenset[str]) -> int:
        """The most words of a subject that one such sentence holds."""
        return max((len(each.terms & subject) for each in self.changing), default=0)

    @property
    def has_outcome(self) -> bool:
        return bool(self.decided or (self.passages and not self.turn.interrupted))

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
        return len(subject_of(" ".join(said))) >= 7 and not self.asks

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

    def concludes(self, about: frozenset[str], *, named: bool) -> bool:
        return bool(self.findings(about, named=named)) or (not named and self.is_answer)

    def stands(self, about: frozenset[str]) -> bool:
        """Whether it is an answer in itself, and does not wait for the person's word."""
        answers = bool(self.findings(about)) or (self.is_answer and not self.leans_back)
        return answers and not (self.asks or self.is_tentative)

    @property
    def asks(self) -> bool:
        return bool(self.passages) and self.passages[-1].text.endswith("?")

    @property
    def is_tentative(self) -> bool:
        """A guess or a suggestion, which the next turn usually settles."""
        return self.is_short and any(_HEDGE.search(each.text) for each in self.passages[:1])

    @cached_property
    def reacts(self) -> bool:
        """Whether the prompt leans on the turn before it."""
        human = self.turn.human
        is_request = is_order(human) and not _AGREES.match(human)
        return not is_request and len(human.split()) <= REACTION_WORDS * (2 if carries_on(human) else 1)

    @property
    def leans_back(self) -> bool:
        """Whether the prompt makes no sense without the turn before it."""
        return carries_on(self.turn.human) or len(subject_of(self.turn.human)) < 2

    @cached_property
    def is_echo(self) -> bool:
        """The agent only repeated what had been recalled to it."""
        said = subject_of(" ".join(each.text for each in self.passages))
        return any(len(said & recalled) > 0.7 * len(said) for recalled in _recalled_to(self.turn.session))

    @cached_property
    def pushes_back(self) -> bool:
        return any(_STILL_WRONG.search(each) or judge(each).objects for each in self.said[:2])

    @property
    def order(self) -> tuple[float, int]:
        return self.turn.at, self.turn.position

    @property
    def day(self) -> str:
        return day(self.turn.at)

    def rules(self, sentence: str) -> bool:
        """Whether one of the person's sentences is meant to hold beyond the task in hand."""
        judged = judge(sentence)
        if judged.once or not is_asserted(sentence) or has_cue(sentence, "mention"):
            return False
        if _DESCRIBES.search(sentence):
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


def steps_at(likeness: "Likeness") -> Iterator[Step]:
    """None of a conversation that has been forgotten."""
    for conversation in conversations_in([likeness.conversation]):
        yield from steps_from(conversation.session, likeness.opening)


def steps_from(session: str, position: int) -> Iterator[Step]:
    """That turn and those after it which are on the record. Few are needed, so few are read at first."""
    turns = turns_of(session, position - 1, most=1)
    if not turns or turns[0].position != position or turns[0].human == WITHHELD:
        return
    yield Step(turns[0])
    for most in READ_AT_A_TIME:
        turns = turns and turns_of(session, turns[-1].position, most=most)
        yield from (Step(turn) for turn in turns if turn.human != WITHHELD)


@events.cached_until("recalls", "history")
def _recalled_to(session: str) -> list[frozenset[str]]:
    recalls = Receipt.objects.filter(session=session, occasion=AT_A_PROMPT)
    return [terms_of(text) for text in recalls.values_list("text", flat=True)]
