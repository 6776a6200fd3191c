"""The one lesson that a turn teaches, if any. Pure: it reads no file and no database."""

from collections.abc import Iterator, Sequence

from agents.turn import Turn
from lessons import corrections
from lessons.attempts import attempts_in
from lessons.findings import Finding
from lessons.workarounds import inferred

_CERTAINTY = ("sure", "unsure", "faint")
_ORIGIN = ("words", "guardrail", "work-around", "denial")


def lesson_from(turn: Turn, before: Turn | None = None) -> Finding | None:
    """`before` is the turn before it, whose denial this turn's prompt may explain."""
    return min(filter(None, [_explanation(turn, before), *_findings(turn)]), key=_rank, default=None)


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


def _findings(turn: Turn) -> Iterator[Finding]:
    if all(call.outcome == "ok" and "|" not in call.command for call in turn.calls):
        return
    attempts = attempts_in(turn)
    for attempt in attempts:
        if attempt.call.feedback and (finding := corrections.from_feedback(attempt, turn.cwd)):
            yield finding
    yield from inferred(attempts, turn.cwd)


def _rank(finding: Finding) -> tuple[int, int]:
    return _CERTAINTY.index(finding.certainty), _ORIGIN.index(finding.origin)
