"""Lessons inferred from what the agent did after a call failed, was blocked or was denied."""

import re
from collections.abc import Iterator
from itertools import product

from agents.turn import STOPPED
from core.text.shell import Command, only_looks
from lessons.attempts import Attempt, relative
from lessons.learning import refusals
from lessons.learning.differences import Difference, difference, without_flag
from lessons.learning.findings import Finding, code
from lessons.learning.prerequisites import missing_step
from lessons.programs import are_rivals

# How many calls later a success can still be the answer to a failure.
REACH = 8

# A watcher that never ends looks like a passing timeout, but comes back every time.
_ENDS_WATCHING = re.compile(r"watch|--run\b|--ci\b|`CI=")
_SETS_UP = re.compile(
    r"\b(?:install|add|sync|ci|up|start|restart|migrate|generate|build|venv|login|enable)\b"
)


def inferred(attempts: list[Attempt], cwd: str) -> Iterator[Finding]:
    for at, attempt in enumerate(attempts):
        if finding := inferred_from(attempt, attempts[at + 1 :], cwd):
            yield finding


def inferred_from(attempt: Attempt, later: list[Attempt], cwd: str) -> Finding | None:
    if attempt.outcome == "ok" or STOPPED in attempt.call.output:
        return None
    if attempt.outcome == "failed":
        found = None if _works_later(attempt, later) else _after_failure(attempt, later[:REACH], cwd)
        if found and found.certainty == "sure":
            return found
        return missing_step(attempt, later, cwd) or found or _refused_flag(attempt, cwd)
    if _works_later(attempt, later):
        return None
    if attempt.outcome == "denied":
        # With a reason, the person's words are the lesson, or there is none.
        return None if attempt.call.feedback else _after_denial(attempt, later[:REACH], cwd)
    return _after_block(attempt, later, cwd) if refusals.is_guardrail(attempt) else None


def _works_later(attempt: Attempt, later: list[Attempt]) -> bool:
    """A flake, a red test that a change turned green, or a no that meant "not yet"."""
    worked = [each for each in later if each.outcome == "ok"]
    if attempt.call.edited:
        return any(set(each.call.edited) & set(attempt.call.edited) for each in worked)
    if not attempt.commands:
        return any(
            (each.call.name, each.call.input) == (attempt.call.name, attempt.call.input) for each in worked
        )
    wanted = attempt.acting or attempt.commands
    return any(set(wanted) <= set(each.commands) for each in worked)


def _way_round(failed: Attempt, later: list[Attempt], cwd: str) -> tuple[Command, Command, Difference] | None:
    never_started = _never_started(failed)
    is_changed = False
    for attempt in later:
        # A program that was missing is made up for by one that starts, even if the tests are then red.
        if attempt.outcome == "ok" or (never_started and attempt.is_red and not _never_started(attempt)):
            for wrong, right in product(failed.suspects, attempt.commands):
                # After a change to the code or the machine, there is no telling what made it work.
                is_clear = not is_changed or (are_rivals(wrong.program, right.program) and not failed.is_red)
                asks_only = only_looks(right) and not only_looks(wrong)
                if is_clear and not asks_only and (found := difference(failed, wrong, right, cwd)):
                    return wrong, right, found
            sets_up = any(_SETS_UP.search(" ".join(each.words[1:3])) for each in attempt.acting)
            is_changed |= (
                failed.outcome == "failed" and not never_started and (attempt.changes_files or sets_up)
            )
    return None


def _never_started(attempt: Attempt) -> bool:
    return any(map(attempt.shows, ("missing", "unknown", "option")))


def _after_failure(failed: Attempt, later: list[Attempt], cwd: str) -> Finding | None:
    is_passing = failed.shows("passing") and not _never_started(failed)
    if not failed.commands:
        return None if is_passing else _missing_argument(failed, later)
    if not (found := _way_round(failed, later, cwd)):
        return None
    wrong, right, change = found
    if is_passing and not _ENDS_WATCHING.search(change.advice):
        return None
    quote = f"{_quoted(wrong, cwd)} failed, then {_quoted(right, cwd)} worked."
    return _finding(failed, change, quote, wrong, right)


def _refused_flag(failed: Attempt, cwd: str) -> Finding | None:
    """The agent gave up on the call, and may reach for the same flag another day."""
    for wrong, flag in failed.refused_flags.items():
        return _finding(
            failed, without_flag(wrong, flag, "faint"), f"{_quoted(wrong, cwd)} failed.", wrong, None
        )
    return None


def _finding(
    failed: Attempt, change: Difference, quote: str, wrong: Command, right: Command | None
) -> Finding:
    is_clause = change.because.startswith("which")
    text = f"{change.advice}, {change.because} here." if is_clause else f"{change.advice}; {change.because}."
    return Finding(
        text,
        "work-around",
        change.certainty,
        quote,
        wrong=wrong,
        right=right,
        subject=change.subject,
        frame=tuple(text.split(code(change.subject), 1)) if change.subject else (),
        needs_person=_may_be_planted(failed, text, right),
    )


def _may_be_planted(attempt: Attempt, text: str, right: Command | None) -> bool:
    """Output that tells agents what to do may have planted the work-around."""
    return attempt.shows("instructs") or "://" in text or bool(right and right.program in ("sudo", "doas"))


def _quoted(command: Command, cwd: str) -> str:
    folder = relative(command.folder, cwd)
    names = (f"{variable.partition('=')[0]}=…" for variable in command.environment)
    return code(" ".join([*names, str(command)])) + (f" in {code(folder)}" if folder != "." else "")


def _missing_argument(failed: Attempt, later: list[Attempt]) -> Finding | None:
    name = failed.call.name
    worked = next((each for each in later if each.call.name == name and each.outcome == "ok"), None)
    if not worked or not name.startswith("mcp__"):
        return None
    before, after = (set(re.findall(r"^(\w+):", each.call.input, re.MULTILINE)) for each in (failed, worked))
    if not (added := " and ".join(map(code, sorted(after - before)[:3]))):
        return None
    quote = f"{code(name)} failed, then worked with {added}."
    return Finding(f"Give {name} its {added} argument.", "work-around", "unsure", quote, tool=name)


def _after_denial(denied: Attempt, later: list[Attempt], cwd: str) -> Finding | None:
    if found := _way_round(denied, later, cwd):
        wrong, right, change = found
        quote = f"You denied {_quoted(wrong, cwd)}, then allowed {_quoted(right, cwd)}."
        return Finding(
            f"{change.advice}.", "denial", "unsure", quote, wrong=wrong, right=right, needs_person=True
        )
    return refusals.asking_first(denied, refusals.culprit(denied), cwd)


def _after_block(blocked: Attempt, later: list[Attempt], cwd: str) -> Finding | None:
    found = _way_round(blocked, later[:REACH], cwd)
    # Another folder or value shows only that the guardrail minded that one.
    if not found or refusals.slips_past(*found[:2]) or (found[2].subject and found[0].program == "git"):
        return refusals.after_block(blocked, later, cwd)
    wrong, right, change = found
    text = f"{change.advice}; a guardrail blocks it otherwise."
    if change.advice.startswith(("Use", "Do not")):
        text = f"{change.advice}, which a guardrail blocks."
    quote = f"{_quoted(wrong, cwd)} was blocked, then {_quoted(right, cwd)} ran."
    is_doubtful = _may_be_planted(blocked, text, right) or wrong.environment != right.environment
    return Finding(text, "guardrail", "sure", quote, wrong=wrong, right=right, needs_person=is_doubtful)
