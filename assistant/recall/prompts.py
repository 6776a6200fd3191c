"""A request or a symptom that an earlier conversation settled."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from statistics import fmean
from typing import TYPE_CHECKING

from assistant.recall import requests
from assistant.recall.errors import recall_error
from assistant.recall.passages import size_of, terms_of
from assistant.recall.signatures import signatures
from assistant.recall.telling import EVIDENCE, MOST_TOKENS, Listener, Recollection, room_in
from assistant.recall.topics import LONGEST_TOPIC, Topic, amend, follow, steps_at, with_its_start
from core import meaning
from core.text.prose import sentences

if TYPE_CHECKING:
    from history.search.catalogue import Scores
    from history.search.exchanges import Exchanges, Likeness

# A longer prompt is read for what the person typed in it.
READ_WHOLE = 500
SHORT_TOKENS, READ_TOKENS = 32, 48
# The model may still be loading, and the hook has only so long.
WAIT_FOR_MEANING = 0.3
# How far an exchange must stand out from the others that resemble the prompt; see `_scored`.
ENOUGH = 0.26
LEAST_MEANING, LEAST_CROWD = 0.28, 0.18
# Without vectors it must hold so many of the prompt's uncommon words, and a greater share than others do.
FEWEST_WORDS, COVERAGE_AHEAD, LEAST_COVERAGE_CROWD = 3, 0.2, 0.1
# The running conversation is at work on the subject when it comes this near to the earlier one.
OWN_MARGIN, OWN_COVERAGE = 0.2, 0.3
# In a long reply, the sentences that settle must themselves be this close to the prompt.
FINDING_MEANING = 0.45
# Longer than this, the earlier prompt was a plan or a paste, which resembles much.
LONGEST_OPENING = 1500
# Past this many characters a prompt says enough to be held to more, in words and in meaning.
SHORT_PROMPT, LONG_COVERAGE, LONG_MEANING = 150, 0.25, 0.47
MOST_WEIGHED = 4
# A second subject that scores this nearly as well is given too, since either may be the one.
RUNNER_UP = 0.06


@dataclass(frozen=True)
class Match:
    score: float
    likeness: "Likeness"
    topic: Topic


def recall_prompt(prompt: str, listener: Listener) -> Recollection | None:
    if not listener.earlier:
        return None
    return recall_error(signatures(prompt), listener) or _recall_subject(prompt, listener)


def _recall_subject(prompt: str, listener: Listener) -> Recollection | None:
    # numpy is loaded by the first recall, not by every daemon.
    from history.search.exchanges import Exchanges
    from history.search.ranking import embed_meanwhile

    text = prompt if len(prompt) <= READ_WHOLE else " ".join(sentences(prompt))[:READ_WHOLE]
    if len(requests.subject_of(text)) < 2 or (listener.own and requests.carries_on(text)):
        return None
    # A short prompt may match by meaning alone, so the model reads it while its words are looked up.
    is_long, vector = len(text) > SHORT_PROMPT, None
    embedding = None if is_long else embed_meanwhile(text, SHORT_TOKENS)
    exchanges = Exchanges([*listener.earlier, *listener.own])
    words = exchanges.words_of(text)
    if exchanges.coverage(words, listener.own) > OWN_COVERAGE:
        return None
    if is_long:
        if exchanges.coverage(words, listener.earlier) < LONG_COVERAGE:
            return None
        embedding = embed_meanwhile(text, READ_TOKENS)
    with suppress(TimeoutError):
        vector = embedding.result(WAIT_FOR_MEANING)[0] if embedding else None
    scored = _scored(text, exchanges.resembling(words, vector), listener.own)
    matches: list[Match] = []
    for match in _matches(text, vector, scored, exchanges):
        if not matches or (
            match.score >= matches[0].score - RUNNER_UP
            and match.topic.outcome.is_short
            and matches[0].topic.outcome.is_short
        ):
            matches.append(match)
    # When the best was told or stopped, the next best is no substitute for it.
    if not matches or not listener.wants(matches[0].topic.outcome.turn.id):
        return None
    return _recollection(text, [each for each in matches[:2] if listener.wants(each.topic.outcome.turn.id)])


def _scored(text: str, found: list["Likeness"], own: list[int]) -> list[tuple[float, "Likeness"]]:
    """Those that score enough, best first."""
    here = [each for each in found if each.conversation in own]
    earlier = [each for each in found if each.conversation not in own]
    meanings = sorted((each.meaning for each in earlier if each.meaning is not None), reverse=True)
    crowd = max(fmean(meanings[4:12] or [0]), LEAST_CROWD)
    floor = max([LEAST_MEANING, *((each.meaning or 0) + OWN_MARGIN for each in here)])
    need = requests.need_for_the_past(text) - 0.08 * bool(own)
    coverages = sorted((each.coverage for each in earlier), reverse=True)
    to_beat = max(fmean(coverages[3:8] or [0]), LEAST_COVERAGE_CROWD) + COVERAGE_AHEAD

    def score(each: "Likeness") -> float:
        """What resembles many exchanges, as the day's chores do, is not about any one of them."""
        if each.meaning is not None:
            return each.meaning - 0.8 * crowd + 0.08 * each.coverage + need if each.meaning >= floor else 0
        has_enough = len(requests.subject_of(" ".join(each.shared))) >= FEWEST_WORDS - (each.coverage > 0.6)
        return ENOUGH + each.coverage - to_beat + min(need, 0) - 0.15 * bool(own) if has_enough else 0

    scored = [(score(each), each) for each in earlier]
    return sorted((each for each in scored if each[0] >= ENOUGH), key=lambda each: -each[0])


def _matches(
    text: str, vector: "Scores | None", scored: list[tuple[float, "Likeness"]], exchanges: "Exchanges"
) -> Iterator[Match]:
    """Each subject once, though several of its turns may resemble the prompt."""
    taken: set[int] = set()
    for score, likeness in scored[:MOST_WEIGHED]:
        steps = [] if likeness.opening in taken else steps_at(likeness, LONGEST_TOPIC)
        if not steps or len(steps[0].turn.human) > LONGEST_OPENING or steps[0].is_echo:
            continue
        if likeness.meaning is not None and score < ENOUGH + _doubt(text, steps[0].turn.human):
            continue
        about = requests.subject_of(f"{text} {steps[0].turn.human[:200]}")
        if _is_settled(topic := follow(steps, exchanges, about), likeness, text, vector):
            turns = {step.turn.position for step in (*amend(topic, exchanges).steps, *topic.amendments)}
            if not turns & taken:
                yield Match(score, likeness, with_its_start(topic, exchanges))
            taken |= turns


def _doubt(text: str, opening: str) -> float:
    """More is asked of a turn that does not name its own subject, and of a fix for one who has no trouble."""
    is_other_kind = bool(requests.TROUBLE.search(opening)) and not requests.TROUBLE.search(text)
    return 0.07 * requests.carries_on(opening) + 0.06 * is_other_kind


def _is_settled(topic: Topic, likeness: "Likeness", text: str, vector: "Scores | None") -> bool:
    """Whether it ended with something to say about this prompt, and not only with work done."""
    opening, end = topic.steps[0].turn.human, topic.outcome
    findings = end.findings(requests.subject_of(text))
    # Meaning alone is trusted between two short texts. Long ones on one subject have words in common.
    is_long = max(len(text), len(opening)) > SHORT_PROMPT or not all(
        each.is_short for each in (*topic.steps, end)
    )
    if is_long and (likeness.coverage < LONG_COVERAGE or (likeness.meaning or 1) < LONG_MEANING):
        return False
    if end.is_short:
        was_task = requests.is_order(opening) or requests.carries_on(opening)
        # A task that was simply done settles only what its own turn says, whatever came after it.
        if was_task and len(topic.steps) == 1:
            end, findings = topic.steps[0], topic.steps[0].findings(requests.subject_of(text))
        answered = end.is_answer and not (was_task and end is topic.steps[0])
        return not requests.is_routine(opening) and (
            answered or bool(findings and (end.is_answer or end.decided or end.concludes))
        )
    if not any(each.settles > 1 or each.text in end.decided for each in findings):
        return False
    if vector is None:
        return any(len(each.terms & requests.subject_of(text)) >= FEWEST_WORDS for each in findings)
    found = meaning.embed([" ".join(each.text for each in findings[:2])], READ_TOKENS)[0]
    return float(found @ vector) >= FINDING_MEANING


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
