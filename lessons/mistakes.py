"""The one lesson that a turn teaches, if any. Pure: it reads no file and no database."""

from collections.abc import Iterator, Sequence

from agents.turn import Turn
from lessons import corrections
from lessons.attempts import Attempt, attempts_in
from lessons.findings import CERTAINTIES, Finding
from lessons.workarounds import inferred, inferred_from

_ORIGIN = ("words", "guardrail", "work-around", "denial")


def lesson_from(turn: Turn, before: Turn | None = None) -> Finding | None:
    """`before` is the turn before it, whose denial this turn's prompt may explain."""
    return next(iter(findings_in(turn, before)), None)


def findings_in(turn: Turn, before: Turn | None = None) -> list[Finding]:
    """All that it could teach, the most telling first."""
    attempts = attempts_in(turn)
    found = [_explanation(turn, before), *_findings(attempts, turn.cwd), _mended_late(attempts, before)]
    return sorted(filter(None, found), key=_rank)


def lessons_of(turns: Sequence[Turn]) -> list[tuple[Turn, Finding]]:
    """Those of a whole conversation. A denial that the next prompt explains counts once."""
    found: list[tuple[Turn, Finding]] = []
    for before, turn in zip([None, *turns], turns, strict=False):
        if (
            found
            and found[-1][0] is before
            and found[-1][1].origin == "denial"
            and settles_denial(turn, before)
        ):
            found.pop()
        if finding := lesson_from(turn, before):
            found.append((turn, finding))
    return found


def settles_denial(turn: Turn, before: Turn | None) -> bool:
    """Whether the prompt gives the denial's reason or takes it back, so that no guess is needed."""
    return corrections.was_only_for_now(turn.human) or _explanation(turn, before) is not None


def _explanation(turn: Turn, before: Turn | None) -> Finding | None:
    if before is None or not before.calls or not turn.human or turn.scripted:
        return None
    return corrections.from_next_prompt(turn.human, attempts_in(before), before.cwd)


def _findings(attempts: list[Attempt], cwd: str) -> Iterator[Finding]:
    for attempt in attempts:
        if attempt.call.feedback and (finding := corrections.from_feedback(attempt, cwd)):
            yield finding
    yield from inferred(attempts, cwd)


def _mended_late(attempts: list[Attempt], before: Turn | None) -> Finding | None:
    """The turn before ended on a failure, and this one, with the person's hint, got past it."""
    if not (before and attempts):
        return None
    last = next((each for each in attempts_in(before)[::-1] if each.acting or each.call.edited), None)
    if last is None or last.outcome != "failed" or last.refused_flags:
        return None
    return inferred_from(last, attempts, before.cwd)


def _rank(finding: Finding) -> tuple[int, int]:
    return CERTAINTIES.index(finding.certainty), _ORIGIN.index(finding.origin)
