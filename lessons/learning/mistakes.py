"""The one lesson that a turn teaches, if any. Pure: it reads no file and no database."""

from collections.abc import Iterator, Sequence

from agents.turn import Turn
from lessons.attempts import Attempt, attempts_in
from lessons.learning import corrections
from lessons.learning.findings import CERTAINTIES, Finding
from lessons.learning.refusals import culprit, what_stood_in, what_was_minded
from lessons.learning.workarounds import inferred, inferred_from

_ORIGIN = ("words", "guardrail", "work-around", "denial")


def lesson_from(turn: Turn, before: Turn | None = None) -> Finding | None:
    """`before` is the turn before it, whose denial this turn's prompt may explain."""
    return next(iter(findings_in(turn, before)), None)


def findings_in(turn: Turn, before: Turn | None = None) -> list[Finding]:
    """All that it could teach, the most telling first."""
    attempts = attempts_in(turn)
    found = [
        _narrowed(_explanation(turn, before), attempts),
        *_findings(attempts, turn.cwd),
        _mended_late(attempts, before),
    ]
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
    return takes_back_denial(turn, before) or _explanation(turn, before) is not None


def takes_back_denial(turn: Turn, before: Turn | None) -> bool:
    """The person says that it was for the moment, or lets the same call through at the next try."""
    denied = [call.command for call in before.calls[-3:] if call.outcome == "denied"] if before else []
    again = (call for call in turn.calls[:3] if call.outcome in ("ok", "failed") and call.command)
    return bool(denied) and (
        any(each.command in denied for each in again) or corrections.was_only_for_now(turn.human)
    )


def _explanation(turn: Turn, before: Turn | None) -> Finding | None:
    if before is None or not before.calls or not turn.human or turn.scripted:
        return None
    return corrections.from_next_prompt(turn.human, attempts_in(before), before.cwd)


def _findings(attempts: list[Attempt], cwd: str) -> Iterator[Finding]:
    for at, attempt in enumerate(attempts):
        if not (words := attempt.call.feedback):
            continue
        finding, later = corrections.from_feedback(attempt, cwd), attempts[at + 1 :]
        if finding is None and (wrong := culprit(attempt)) and not corrections.was_only_for_now(words):
            finding = what_was_minded(wrong, later, words) or what_stood_in(wrong, later, words)
        if finding and finding.certainty == "faint" and finding.wrong:
            finding = what_stood_in(finding.wrong, later, words) or finding
        if finding := _narrowed(finding, later):
            yield finding
    yield from inferred(attempts, cwd)


def _narrowed(finding: Finding | None, later: list[Attempt]) -> Finding | None:
    """Words that name no rule of their own are about the part of the call that the agent then left out."""
    if finding and finding.wrong and not finding.right and not finding.rule.avoid:
        return what_was_minded(finding.wrong, later, finding.quote) or finding
    return finding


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
