"""The later turns, in any conversation, that change what a subject had settled."""

from math import log1p
from typing import TYPE_CHECKING

from assistant.recall import chances
from assistant.recall.passages import gist
from assistant.recall.requests import is_order, subject_of
from assistant.recall.steps import SAID_BYTES, Step, steps_at
from assistant.recall.topics import Topic
from core.text.words import phrases

if TYPE_CHECKING:
    from history.search.exchanges import Exchanges, Likeness

MOST_AMENDMENTS = 3
MOST_WEIGHED = 5
LIKELY = 0.35
# Without vectors, meaning is taken to be middling.
MEANING_UNKNOWN = 0.25
# The likeness, in meaning and words together, that an order to reverse something needs, and one to set it.
REVERSES_FROM, SETS_FROM = 0.35, 0.44
_REVERSES = phrases("""
    actually, instead, revert\\w*, undo, roll (?:it )?back, drop, ditch, scrap, get rid of, stop using,
    no longer, after all
""")
_SETS = phrases("make, set, change, switch, move, replace, raise, lower, increase, reduce, bump, use, remove")


def amend(topic: Topic, exchanges: "Exchanges", asked: frozenset[str]) -> Topic:
    """Adds those that change its outcome, or change such a change."""
    settled: Step | None = topic.steps[-1]
    for _ in range(MOST_AMENDMENTS):
        if settled := settled and _amendment(settled, topic, exchanges, asked):
            known = {step.turn.position: step for step in (*topic.amendments, settled)}
            topic.amendments = sorted(known.values(), key=lambda step: step.order)
    return topic


def _amendment(outcome: Step, topic: Topic, exchanges: "Exchanges", asked: frozenset[str]) -> Step | None:
    settled = " ".join([*outcome.decided, gist(outcome.passages, asked, 400)])
    if outcome.is_short and not outcome.is_answer:
        settled = f"{outcome.quote()} {settled}"
    subject = subject_of(settled) | subject_of(" ".join(topic.steps[0].terms))
    own = [step.turn.position for step in topic.steps]
    words, vector = exchanges.words_of(settled), exchanges.vector_of(own[0], outcome.turn.position)
    others = [each for each in exchanges.resembling(words, vector) if each.opening not in own]
    others.sort(key=_likeness, reverse=True)
    crowd = _likeness(others[4]) if len(others) > 4 else MEANING_UNKNOWN
    found = []
    for likeness in others[:MOST_WEIGHED]:
        for step in steps_at(likeness, 1):
            if step.order <= outcome.order or not step.has_outcome:
                continue
            is_told = outcome.is_short and _is_told_to_change(step, likeness, subject)
            chance = _chance(step, likeness, subject, crowd)
            # A long turn is about many things, and a conversation stays near its subject anyway.
            is_loose = not (step.is_short and outcome.is_short) or step.turn.session == outcome.turn.session
            is_likely = chance >= LIKELY and (
                not is_loose or step.changes(asked) > 1 or step.changes(subject) > 5
            )
            if (is_told or is_likely) and not step.is_echo:
                found.append((is_told + chance, step))
    return max(found, key=lambda each: each[0])[1] if found else None


def _likeness(likeness: "Likeness") -> float:
    return likeness.coverage + (MEANING_UNKNOWN if likeness.meaning is None else likeness.meaning)


def _chance(step: Step, likeness: "Likeness", subject: frozenset[str], crowd: float) -> float:
    # In a small History even "change" is rare. Without meaning to go by, one shared word may be chance.
    shares_words = len(subject_of(" ".join(likeness.shared))) > (likeness.meaning is None)
    signs = {
        "meaning": MEANING_UNKNOWN if likeness.meaning is None else likeness.meaning,
        "coverage": likeness.coverage * shares_words,
        "rarest word": likeness.rarest * shares_words,
        "crowd": crowd,
        "speaks of a change": bool(step.changing),
        "words in the change": min(step.changes(subject), 3),
        "size": log1p(len(step.terms)),
    }
    return chances.weigh(signs, chances.AMENDS)


def _is_told_to_change(step: Step, likeness: "Likeness", subject: frozenset[str]) -> bool:
    """A short order such as "make the limit 8" or "revert it", to which the agent may say only "Done"."""
    human = step.turn.human
    if len(human) > SAID_BYTES or (human.rstrip().endswith("?") and not is_order(human)):
        return False
    named = subject_of(human)
    if _REVERSES.search(human):
        shared = subject_of(" ".join(likeness.shared[:8]))
        return _likeness(likeness) >= REVERSES_FROM and bool(named & shared)
    names_it = len(named & subject) >= max(2, len(named) / 2)
    return names_it and bool(_SETS.search(human)) and _likeness(likeness) >= SETS_FROM
