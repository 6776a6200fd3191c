"""A request or a symptom that an earlier conversation settled."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from math import log, log1p
from statistics import fmean
from typing import TYPE_CHECKING

from assistant.recall.amendments import amend
from assistant.recall.chances import ANSWERS, ANSWERS_BY_WORDS, Signs, weigh
from assistant.recall.errors import recall_error
from assistant.recall.passages import gist, size_of, terms_of
from assistant.recall.requests import carries_on, is_order, subject_of
from assistant.recall.signatures import signatures
from assistant.recall.steps import LONGEST_TOPIC, steps_at
from assistant.recall.telling import EVIDENCE, MOST_TOKENS, Listener, Recollection, room_in
from assistant.recall.topics import Topic, follow, with_its_start
from core import meaning
from core.text.prose import is_asserted, sentences
from memory.judgement.cues import has_cue

if TYPE_CHECKING:
    from history.search.catalogue import Scores
    from history.search.exchanges import Exchanges, Likeness

# A longer prompt is read for what the person typed in it.
READ_WHOLE = 500
READ_TOKENS = 48
# The model may still be loading, and the hook has only so long.
WAIT_FOR_MEANING = 0.45
# The chance at which recall speaks, and at which a second subject is given beside the first.
LIKELY, POSSIBLE = 0.52, 0.15
MOST_READ = 4
# Of real exchanges, 19 in 20 have at least (characters ** SIZE_GROWTH / SIZE_SCALE) different words.
SIZE_GROWTH, SIZE_SCALE = 0.7, 4.3
ANSWER_BYTES, ANSWER_TOKENS = 300, 64
# An answer with fewer subject words than this, and no cause or choice among them, says only "done".
SLIGHT = 7
# Two links to one site have most of their words in common.
_LINK = re.compile(r"https?://\S+")


@dataclass(frozen=True)
class Asking:
    """A prompt, and the earlier exchanges that resemble it."""

    text: str
    subject: frozenset[str]
    vector: "Scores | None"
    exchanges: "Exchanges"
    resembling: list["Likeness"]
    signs: Signs


@dataclass(frozen=True)
class Match:
    chance: float
    likeness: "Likeness"
    topic: Topic


def recall_prompt(prompt: str, listener: Listener) -> Recollection | None:
    if not listener.earlier:
        return None
    return recall_error(signatures(prompt), listener) or _recall_subject(prompt, listener)


def _recall_subject(prompt: str, listener: Listener) -> Recollection | None:
    asking = _look_up(prompt, listener)
    matches = sorted(_matches(asking), key=lambda each: -each.chance) if asking else []
    if not (asking and matches and matches[0].chance >= LIKELY):
        return None
    given: dict[str, Match] = {}
    # A second subject that is less likely must also cost little.
    second = [
        each for each in matches[1:2] if each.chance >= (POSSIBLE if each.topic.outcome.is_short else LIKELY)
    ]
    for match in (matches[0], *second):
        outcome = amend(match.topic, asking.exchanges, asking.subject).outcome.turn.id
        if listener.wants(outcome):
            # A subject and its amendment may both have matched, and the subject tells the whole story.
            given[outcome] = match if outcome not in given or match.topic.amendments else given[outcome]
        elif not given:
            # When the best was told or stopped, the next best is no substitute for it.
            return None
    return _recollection(asking.text, [*given.values()])


def _look_up(prompt: str, listener: Listener) -> Asking | None:
    # numpy is loaded by the first recall, not by every daemon.
    from history.search.exchanges import Exchanges
    from history.search.ranking import embed_meanwhile

    text = _LINK.sub("", prompt if len(prompt) <= READ_WHOLE else " ".join(sentences(prompt)))[:READ_WHOLE]
    subject = subject_of(text)
    if len(subject) < 2 or (listener.own and (carries_on(text) or len(subject) < 3)):
        return None
    embedding, vector = embed_meanwhile(text, READ_TOKENS), None
    exchanges = Exchanges([*listener.earlier, *listener.own])
    words = exchanges.words_of(text)
    with suppress(TimeoutError):
        vector = embedding.result(WAIT_FOR_MEANING)[0] if embedding else None
    found = exchanges.resembling(words, vector)
    here = [each.meaning or 0 for each in found if each.conversation in listener.own]
    earlier = [each for each in found if each.conversation not in listener.own]
    meanings = sorted((each.meaning or 0 for each in earlier), reverse=True)
    signs = {
        "substance": min(len(subject), 7),
        "length": log(min(max(len(prompt), 100), 2000) / 100),
        "order": is_order(text),
        "question": not is_asserted(text),
        # The running conversation may be at work on the subject already.
        "under way": bool(listener.own),
        "meaning here": max(here, default=0),
        "coverage here": exchanges.coverage(words, listener.own),
        # What resembles many exchanges, as the day's chores do, is not about any one of them.
        "crowd": max(fmean(meanings[4:12] or [0]), 0.15),
    }
    earlier.sort(key=lambda each: -(each.meaning or 0) - 0.3 * each.coverage)
    return Asking(text, subject, vector, exchanges, earlier, signs)


def _matches(asking: Asking) -> Iterator[Match]:
    """Each subject once, though several of its turns may resemble the prompt."""
    best = [(each, _signs_of_likeness(asking, each)) for each in asking.resembling[:MOST_READ]]
    if not any(_could_be_likely(likeness, signs) for likeness, signs in best):
        return
    taken: set[int] = set()
    for likeness, signs in best:
        is_open = likeness.opening not in taken and _chance(likeness, signs) >= POSSIBLE
        if is_open and (topic := _settled_topic(asking, likeness)):
            turns = {step.turn.position for step in (*topic.steps, *topic.amendments)}
            if not turns & taken:
                yield Match(_chance(likeness, signs | _signs_of_answer(asking, topic)), likeness, topic)
            taken |= turns


def _could_be_likely(likeness: "Likeness", signs: Signs) -> bool:
    """Most prompts end here: nearly all before any turn is read, and the rest after one."""
    least = log1p(likeness.length**SIZE_GROWTH / SIZE_SCALE)
    if _chance(likeness, {**signs, "size": max(least, signs["size"])}) < LIKELY:
        return False
    return any(
        first.reacts or _chance(likeness, {**signs, "size": log1p(len(first.terms))}) >= LIKELY
        for first in steps_at(likeness, 1)
    )


def _chance(likeness: "Likeness", signs: Signs) -> float:
    return weigh(signs, ANSWERS_BY_WORDS if likeness.meaning is None else ANSWERS)


def _signs_of_likeness(asking: Asking, likeness: "Likeness") -> dict[str, float]:
    rivals = [each for each in asking.resembling if each.conversation != likeness.conversation]
    closeness = min(likeness.meaning or 0, 0.75)
    return {
        **asking.signs,
        "meaning": closeness,
        "coverage": likeness.coverage,
        "rarest word": likeness.rarest,
        "rival's meaning": max([0.2, *(each.meaning or 0 for each in rivals)]),
        "rival's coverage": max((each.coverage for each in rivals), default=0),
        # The best that can be expected of its answer, until that has been read.
        "answer's meaning": closeness,
        "words told": min(likeness.coverage + 0.2, 1),
        "size": 2.5,
        "settles": 1,
        "slight": 0,
    }


def _settled_topic(asking: Asking, likeness: "Likeness") -> Topic | None:
    """None where it ended with nothing said, or was a task that was simply done."""
    steps = steps_at(likeness, LONGEST_TOPIC)
    if not steps or steps[0].is_echo:
        return None
    about = asking.subject | subject_of(steps[0].turn.human[:200])
    topic = with_its_start(follow(steps, asking.exchanges, about), asking.exchanges)
    opening, end = topic.steps[0].turn.human, topic.steps[-1]
    was_task = len(topic.steps) == 1 and is_order(opening) and not has_cue(opening, "failure")
    if not end.has_outcome or len(subject_of(" ".join(step.turn.human for step in topic.steps))) < 2:
        return None
    return topic if (end.findings(asking.subject) or not was_task) else None


def _signs_of_answer(asking: Asking, topic: Topic) -> dict[str, float]:
    first, end = topic.steps[0], topic.steps[-1]
    answer = " ".join(
        [*end.decided[:1] * (not end.is_answer), gist(end.passages, asking.subject, ANSWER_BYTES)]
    )
    settles = bool(end.findings(asking.subject))
    told = terms_of(f"{first.turn.human[:300]} {answer}")
    signs = {
        "words told": len(asking.subject & told) / len(asking.subject),
        # A long exchange resembles much.
        "size": log1p(len(first.terms)),
        "settles": settles,
        "slight": not settles and len(subject_of(answer)) < SLIGHT,
    }
    if asking.vector is not None:
        vector = meaning.embed([answer], ANSWER_TOKENS)[0]
        signs["answer's meaning"] = asking.exchanges.cosine(vector, asking.vector)
    return signs


def _recollection(text: str, matches: list[Match]) -> Recollection:
    best, lines, room = matches[0], [EVIDENCE], room_in(MOST_TOKENS)
    lines += best.topic.lines(terms_of(text), room)
    for other in matches[1:]:
        more = ["Or this may be it:", *other.topic.lines(terms_of(text), room)]
        if size_of([*lines[1:], *more]) <= room:
            lines += more
        else:
            matches = [best]
    evidence = ["is close in meaning"] * (best.likeness.meaning is not None)
    evidence += [f"shares the words {', '.join(best.likeness.shared[:4])}"] * bool(best.likeness.shared)
    return Recollection(
        subject=" ".join(each.topic.outcome.turn.id for each in matches),
        lines=lines,
        headline=f"“{best.topic.steps[0].quote(70)}” from {best.topic.outcome.day}",
        why=f"The prompt {' and '.join(evidence)}.",
        source=best.topic.outcome.turn.id,
        sessions=[session for each in matches for session in each.topic.sessions],
    )
