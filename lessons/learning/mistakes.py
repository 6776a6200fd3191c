"""The lessons that a turn teaches, if any. Pure: it reads no file and no database."""

from collections.abc import Sequence

from agents.turn import STOPPED, Turn
from lessons.attempts import Attempt, attempts_in, inspects
from lessons.learning import objections
from lessons.learning.failures import after_failure, works_later
from lessons.learning.findings import CERTAINTIES, Finding
from lessons.learning.guardrails import after_block
from lessons.learning.remarks import was_only_for_now

_ORIGIN = ("words", "guardrail", "work-around", "denial")


def lesson_from(turn: Turn, before: Turn | None = None) -> Finding | None:
    """`before` is the turn before it, whose denial this turn's prompt may explain."""
    return next(iter(findings_in(turn, before)), None)


def findings_in(turn: Turn, before: Turn | None = None) -> list[Finding]:
    """All that it could teach, the most telling first."""
    attempts = attempts_in(turn)
    found = [
        _explanation(turn, before),
        *(_finding(each, attempts[at + 1 :], turn.cwd) for at, each in enumerate(attempts)),
        _mended_late(attempts, before),
    ]
    return sorted((each for each in found if each and _fits(each, attempts)), key=_rank)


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
    return takes_back_denial(turn, before) or _explanation(turn, before) is not None


def takes_back_denial(turn: Turn, before: Turn | None) -> bool:
    """The person says that it was for the moment, or lets the same call through at the next try."""
    last = before.calls[-objections.LAST_CALLS :] if before else []
    denied = [call.command for call in last if call.outcome == "denied"]
    again = (call for call in turn.calls[:3] if call.outcome in ("ok", "failed") and call.command)
    return bool(denied) and (any(each.command in denied for each in again) or was_only_for_now(turn.human))


def _explanation(turn: Turn, before: Turn | None) -> Finding | None:
    if before is None or not before.calls or not turn.human or turn.scripted:
        return None
    return objections.in_next_prompt(turn.human, attempts_in(before), attempts_in(turn), before.cwd)


def _finding(attempt: Attempt, later: list[Attempt], cwd: str) -> Finding | None:
    if attempt.outcome == "ok" or STOPPED in attempt.call.output:
        return None
    if attempt.outcome == "failed":
        return after_failure(attempt, later, cwd)
    if not attempt.call.feedback and works_later(attempt, later):
        return None
    return (objections.after_denial if attempt.outcome == "denied" else after_block)(attempt, later, cwd)


def _mended_late(attempts: list[Attempt], before: Turn | None) -> Finding | None:
    """The turn before ended on a failure, and this one, with the person's hint, got past it."""
    if not (before and attempts):
        return None
    earlier = attempts_in(before)[::-1]
    last = next((each for each in earlier if each.call.edited or not all(map(inspects, each.acting))), None)
    if last is None or last.outcome != "failed" or last.refused_flags:
        return None
    return _finding(last, attempts, before.cwd)


def _fits(finding: Finding, attempts: list[Attempt]) -> bool:
    """A work-around must forbid the call that failed, and none that worked in the same turn."""
    if finding.origin != "work-around" or finding.wrong is None:
        return True
    stop_rule = finding.stop_rule
    worked = (each for each in attempts if each.has_worked)
    return bool(stop_rule.deny) and not any(stop_rule.verdict(each.as_call) == "deny" for each in worked)


def _rank(finding: Finding) -> tuple[int, int]:
    return CERTAINTIES.index(finding.certainty), _ORIGIN.index(finding.origin)
