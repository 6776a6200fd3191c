"""A request or a symptom that an earlier conversation settled.

The exchanges that resemble a prompt are weighed by what the indexes know of them, and most prompts end
there. The likeliest are then read, followed to where they ended, and weighed again.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import log
from typing import TYPE_CHECKING

from assistant.recall.amendments import amend
from assistant.recall.chances import Signs, chances
from assistant.recall.errors import recall_error
from assistant.recall.passages import gist, size_of, terms_of
from assistant.recall.requests import Prompt, is_order, looks_back, subject_of
from assistant.recall.signatures import pasted_signatures
from assistant.recall.steps import steps_at
from assistant.recall.telling import EVIDENCE, MOST_TOKENS, Listener, Recollection, room_in
from assistant.recall.topics import Topic, follow, with_its_start
from core import meaning
from core.text.prose import is_asserted

if TYPE_CHECKING:
    from history.search.exchanges import Exchanges, Likeness

# The model may still be loading, and the hook has only so long.
WAIT_FOR_MEANING = 0.45
# Recall speaks when the subjects that it would give are together this likely to hold the answer.
# A long turn is about many things, so it resembles more prompts than it answers.
LIKELY, LIKELY_IF_LONG = 0.6, 0.72
# The chance, of all together and of each, from which subjects are read.
WORTH_READING, EACH_WORTH_READING = 0.15, 0.01
# The chance from which one is given beside the likeliest. A long one costs the agent more.
POSSIBLE, POSSIBLE_IF_LONG = 0.03, 0.15
SHORT_ACCOUNT, LEAST_ACCOUNT = 520, 350
ANOTHER = "Or this may be it:"
MOST_READ, MOST_GIVEN = 5, 3
ANSWER_BYTES = 300
# An answer with fewer subject words than this, and no cause or choice among them, says only "done".
SLIGHT = 7


@dataclass(frozen=True)
class Asking:
    """A prompt, and the earlier exchanges that resemble it."""

    text: str
    subject: frozenset[str]
    exchanges: "Exchanges"
    resembling: list["Likeness"]


@dataclass(frozen=True)
class Match:
    likeness: "Likeness"
    topic: Topic
    signs: Signs


def recall_prompt(prompt: Prompt, listener: Listener) -> Recollection | None:
    if error := recall_error(pasted_signatures(prompt.whole), listener):
        return error
    asking = look_up(prompt, listener.earlier, listener.own)
    if not asking or not (matches := read(asking)):
        return None
    chance, matches = likeliest(matches)
    least = LIKELY if matches[0].signs["is short"] else LIKELY_IF_LONG
    return recollect(asking, matches, listener) if chance >= least else None


def look_up(prompt: Prompt, earlier: Sequence[int], own: Sequence[int]) -> Asking | None:
    # numpy is loaded by the first recall, not by every daemon.
    from history.search.exchanges import Exchanges

    if not prompt.raises_a_subject:
        return None
    text, subject, embedding, vector = prompt.text, prompt.subject, prompt.embedding, None
    exchanges = Exchanges([*earlier, *own])
    words = exchanges.words_of(text)
    with suppress(TimeoutError):
        vector = embedding.result(WAIT_FOR_MEANING)[0] if embedding else None
    found = exchanges.resembling(words, vector)
    here = [each for each in found if each.conversation in own]
    found = [each for each in found if each.conversation not in own]
    signs = {
        # The more a prompt says, the less it resembles anything by chance.
        "substance": log(min(len(subject), 14)),
        "length": log(min(max(len(prompt.whole), 200), 2000) / 200),
        "order": is_order(text),
        "question": not is_asserted(text),
        "looks back": looks_back(text),
        # The running conversation may be at work on the subject already.
        "under way": bool(own),
        "meaning here": sum(_best(here, "meaning")[:1]),
        "coverage here": sum(_best(here, "coverage")[:1]),
        # What resembles many exchanges is not about any one of them.
        "crowd's meaning": sum(_best(found, "meaning")[4:12]) / 8,
        "crowd's coverage": sum(_best(found, "coverage")[2:8]) / 6,
    }
    for each in found:
        each.signs.update(signs)
    return Asking(text, subject, exchanges, found)


def _best(found: list["Likeness"], sign: str) -> list[float]:
    return sorted((max(each.signs.get(sign, 0), 0) for each in found), reverse=True)


def read(asking: Asking) -> list[Match]:
    """The likeliest subjects, each once, though several of its turns may resemble the prompt."""
    first = chances("resembles", [each.signs for each in asking.resembling])
    ranked = sorted(zip(first, asking.resembling, strict=True), key=lambda each: -each[0])[:MOST_READ]
    if sum(chance for chance, _ in ranked) < WORTH_READING:
        return []
    matches: list[Match] = []
    taken: set[int] = set()
    for chance, likeness in ranked:
        is_open = likeness.opening not in taken and chance >= EACH_WORTH_READING
        if is_open and (topic := _topic(asking, likeness)):
            if not topic.positions & taken:
                matches.append(Match(likeness, topic, _signs_of_answer(asking, topic, likeness)))
            taken |= topic.positions
    return matches


def likeliest(matches: list[Match]) -> tuple[float, list[Match]]:
    """The subjects to give, the best first, and the chance that the answer is among them."""
    weighed = chances("answers", [each.signs for each in matches])
    given = worth_giving(weighed, [each.signs for each in matches])
    return sum(weighed[place] for place in given), [matches[place] for place in given]


def worth_giving(weighed: Sequence[float], signs: Sequence[Signs]) -> list[int]:
    ranked = sorted(range(len(weighed)), key=lambda place: -weighed[place])
    others = [
        place
        for place in ranked[1:]
        if weighed[place] >= (POSSIBLE if signs[place]["is short"] else POSSIBLE_IF_LONG)
    ]
    return [*ranked[:1], *others][:MOST_GIVEN]


def _topic(asking: Asking, likeness: "Likeness") -> Topic | None:
    """None where it ended with nothing said, or was a task that has no bearing on the next like it."""
    steps = steps_at(likeness)
    if (first := next(steps, None)) is None or first.is_echo:
        return None
    about = asking.subject | subject_of(first.turn.human[:200])
    topic = with_its_start(follow(first, steps, asking.exchanges, about), asking.exchanges)
    is_one_more = is_order(asking.text) and topic.was_only_a_task(asking.subject)
    return topic if topic.steps[-1].has_outcome and not is_one_more else None


def _signs_of_answer(asking: Asking, topic: Topic, likeness: "Likeness") -> Signs:
    first, end = topic.steps[0], topic.steps[-1]
    matched = next(step for step in topic.steps if step.turn.position == likeness.opening)
    answer = " ".join([*end.decided[:1], gist(end.passages, asking.subject, ANSWER_BYTES)])
    account = " ".join([*dict.fromkeys([first.quote(), end.quote()]), answer])
    settles = bool(end.findings(asking.subject))
    signs = likeness.signs | {
        "words told": len(asking.subject & terms_of(account)) / len(asking.subject),
        "settles": settles,
        "is short": end.is_short,
        "leans back": matched.leans_back,
        "says only done": not settles and len(subject_of(answer)) < SLIGHT,
        "was a task": topic.was_only_a_task(asking.subject),
        "named a subject": min(len(subject_of(" ".join(step.turn.human for step in topic.steps))), 3) / 3,
    }
    if "meaning" in signs:
        # Stored vectors know only how messages begin. This is what would be told.
        signs["words met"] = meaning.words_met(asking.text, account)
    return signs


def recollect(asking: Asking, matches: list[Match], listener: Listener) -> Recollection | None:
    given: dict[str, Match] = {}
    for match in matches:
        outcome = amend(match.topic, asking.exchanges, asking.subject).outcome.turn.id
        if listener.wants(outcome):
            # A subject and its amendment may both have matched, and the subject tells the whole story.
            given[outcome] = match if outcome not in given or match.topic.amendments else given[outcome]
        elif not given:
            # When the best was told or stopped, the next best is no substitute for it.
            return None
    matches, lines = [*given.values()], [EVIDENCE]
    best, room = matches[0], room_in(MOST_TOKENS)
    for place, match in enumerate(matches):
        # The likeliest leaves enough for a short account of one more.
        left = room - size_of(lines[1:]) - SHORT_ACCOUNT * (not place and len(matches) > 1)
        if left < LEAST_ACCOUNT:
            del matches[place:]
            break
        lines += [ANOTHER] * bool(place)
        lines += match.topic.lines(terms_of(asking.text), left - size_of([ANOTHER]))
    # Only words that are told, since one that was masked is a secret.
    told = terms_of(" ".join(lines))
    shared = [word for word in best.likeness.shared if terms_of(word) <= told]
    evidence = ["is close in meaning"] * ("meaning" in best.signs)
    evidence += [f"shares the words {', '.join(shared[:4])}"] * bool(shared)
    return Recollection(
        subject=" ".join([*given][: len(matches)]),
        lines=lines,
        headline=f"“{best.topic.steps[0].quote(70)}” from {best.topic.outcome.day}",
        why=f"The prompt {' and '.join(evidence)}.",
        source=best.topic.outcome.turn.id,
        sessions=[session for each in matches for session in each.topic.sessions],
    )
