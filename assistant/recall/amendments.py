"""The later turns, in any conversation, that change what a subject had settled."""

from itertools import islice
from typing import TYPE_CHECKING

from assistant.recall.chances import Signs, chances
from assistant.recall.passages import gist
from assistant.recall.requests import is_order, subject_of
from assistant.recall.steps import SAID_BYTES, Step, steps_at
from assistant.recall.topics import Topic
from core.text.words import phrases

if TYPE_CHECKING:
    from history.search.exchanges import Exchanges, Likeness

MOST_READ, MOST_WEIGHED = 8, 4
# For an amendment, then for one of that, and so on. What was settled before is still given, so a wrong
# one costs less than a missed one, until a chain of them leads away from the subject.
LIKELY = (0.13, 0.4, 0.4)
_REVERSES = phrases("""
    actually, instead, revert\\w*, undo, roll (?:it )?back, drop, ditch, scrap, get rid of, stop using,
    no longer, after all
""")
_SETS = phrases("make, set, change, switch, move, replace, raise, lower, increase, reduce, bump, use, remove")


def amend(topic: Topic, exchanges: "Exchanges", asked: frozenset[str]) -> Topic:
    """Adds those that change its outcome, or change such a change."""
    # What was added in its own conversation may be the real answer, or only an aside.
    for settled in [topic.steps[-1], *topic.amendments[-1:]]:
        for least in LIKELY:
            later = later_steps(settled, topic, exchanges, asked)
            weighed = chances("amends", [signs for _, signs in later])
            if max(weighed, default=0) < least:
                break
            settled = later[weighed.index(max(weighed))][0]
            topic.amendments = sorted([*topic.amendments, settled], key=lambda step: step.order)
    return topic


def later_steps(
    outcome: Step, topic: Topic, exchanges: "Exchanges", asked: frozenset[str]
) -> list[tuple[Step, Signs]]:
    """Those that resemble an outcome, each with the signs that it changes it."""
    settled = " ".join([*outcome.decided, gist(outcome.passages, asked, 400)])
    if outcome.is_short and not outcome.is_answer:
        settled = f"{outcome.quote()} {settled}"
    raised = subject_of(topic.steps[0].quote())
    subject = subject_of(settled) | subject_of(" ".join(topic.steps[0].terms))
    words = exchanges.words_of(settled)
    vector = exchanges.vector_of(topic.steps[0].turn.position, outcome.turn.position)
    others = [each for each in exchanges.resembling(words, vector) if each.opening not in topic.positions]
    others.sort(key=_likeness, reverse=True)
    crowd = sum(map(_likeness, others[2:6])) / 4
    steps = ((likeness, step) for likeness in others[:MOST_READ] for step in islice(steps_at(likeness), 1))
    later = (
        (step, {**likeness.signs, "crowd": crowd, **_signs_of_change(step, outcome, subject, raised)})
        for likeness, step in steps
        if step.order > outcome.order and step.has_outcome and not step.is_echo
    )
    # With no meaning to go by, one shared word may be chance.
    return [
        (step, signs)
        for step, signs in islice(later, MOST_WEIGHED)
        if "meaning" in signs or signs["told to reverse"] or len(step.terms & subject) > 1
    ]


def _likeness(likeness: "Likeness") -> float:
    return likeness.signs["coverage"] + likeness.signs.get("meaning", 0)


def _signs_of_change(step: Step, outcome: Step, subject: frozenset[str], raised: frozenset[str]) -> Signs:
    human = step.turn.human
    named = subject_of(human)
    is_brief = len(human) <= SAID_BYTES and (is_order(human) or not human.rstrip().endswith("?"))
    names_it = is_brief * len(named & subject) / max(len(named), 2)
    is_tight = step.is_short and step.turn.session != outcome.turn.session
    return {
        "words raised": len(step.terms & raised) / max(len(raised), 3),
        "settles": bool(step.findings(subject)),
        "speaks of a change": bool(step.changing),
        "words in the change": min(step.changes(subject), 3),
        # Orders such as "revert it" or "make the limit 8", to which the agent may say only "Done".
        "told to reverse": bool(names_it and _REVERSES.search(human)),
        "told to set": names_it * bool(_SETS.search(human)),
        # A long turn is about many things, and a conversation stays near its subject anyway.
        "loosely tied": not is_tight and step.changes(subject) < 3,
    }
