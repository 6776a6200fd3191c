"""Lessons inferred from what the agent did after a call failed."""

import re
from dataclasses import replace
from itertools import product

from core.text.shell import Command, only_looks
from lessons.attempts import Attempt, inspects, relative
from lessons.learning.findings import Finding, most_certain
from lessons.learning.naming import code, quoted
from lessons.learning.prerequisites import missing_step
from lessons.learning.retries.advice import Difference, without_flag
from lessons.learning.retries.differences import difference
from lessons.learning.routine import is_elsewhere
from lessons.programs import PACKAGE_MANAGERS, are_rivals

# How many calls later a success can still be the answer to a failure.
REACH = 8

# A watcher that never ends looks like a passing timeout, but comes back every time.
_ENDS_WATCHING = re.compile(r"watch|--run\b|--ci\b|`CI=")
_SETS_UP = re.compile(
    r"\b(?:install|add|sync|ci|up|start|restart|migrate|generate|build|venv|login|enable)\b"
)


def after_failure(failed: Attempt, later: list[Attempt], cwd: str) -> Finding | None:
    if not failed.commands:
        return _missing_argument(failed, later[:REACH])
    found = None if works_later(failed, later) else _changed_command(failed, later, cwd)
    # Where the call itself changed, what was run in between may only have been a look.
    return most_certain([found, missing_step(failed, later, cwd)]) or _refused_flag(failed, cwd)


def works_later(attempt: Attempt, later: list[Attempt]) -> bool:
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
    """The command that did not work, the one that then did, and how they differ."""
    never_started = _never_started(failed)
    is_changed = False
    for attempt in later[:REACH]:
        # A program that was missing is made up for by one that starts, even if the tests are then red.
        if attempt.outcome == "ok" or (
            never_started and attempt.is_code_at_fault and not _never_started(attempt)
        ):
            for wrong, right in product(failed.suspects, attempt.commands):
                # After a change to the code or the machine, there is no telling what made it work.
                is_clear = not is_changed or (
                    are_rivals(wrong.program, right.program) and not failed.is_code_at_fault
                )
                if (
                    is_clear
                    and _does_the_job(wrong, right)
                    and (found := difference(failed, wrong, right, cwd))
                ):
                    return wrong, right, found
            is_changed |= _changes_things(attempt, never_started)
    return None


def _does_the_job(wrong: Command, right: Command) -> bool:
    """Listing what there is to run is how the agent finds the fix, and is not the fix."""
    lists = inspects(right) or right.forms[-1][1:] in (("-l",), ("-h",), ("-T",))
    return only_looks(wrong) or not (only_looks(right) or (lists and not inspects(wrong)))


def _changes_things(attempt: Attempt, never_started: bool) -> bool:
    """A program that never started is not mended by an edit."""
    sets_up = any(_SETS_UP.search(" ".join(each.words[1:3])) for each in attempt.acting)
    return not never_started and (attempt.changes_files or sets_up)


def _never_started(attempt: Attempt) -> bool:
    return attempt.shows("missing", "unknown", "option")


def _changed_command(failed: Attempt, later: list[Attempt], cwd: str) -> Finding | None:
    if not (found := _way_round(failed, later, cwd)):
        return None
    wrong, right, change = found
    if failed.shows("transient") and not _never_started(failed):
        change = replace(change, certainty="unsure" if _ENDS_WATCHING.search(change.advice) else "faint")
    # What a program lacks is the machine's affair. The rest may be true of that folder alone.
    if not (failed.shows("missing") or failed.refused_flags):
        change = _in_its_place(change, failed, wrong, cwd)
    return _finding(
        failed, change, f"{quoted(wrong, cwd)} failed, then {quoted(right, cwd)} worked.", wrong, right
    )


def _in_its_place(change: Difference, failed: Attempt, wrong: Command, cwd: str) -> Difference:
    if is_elsewhere(wrong, cwd):
        return replace(change, certainty="faint")
    folder = relative(wrong.folder, cwd)
    # Each package of a repository has its own scripts, and may have its own package manager.
    went_there = folder != "." and any(each.program == "cd" for each in failed.commands)
    if went_there and wrong.program in PACKAGE_MANAGERS and change.advice.startswith("Use "):
        return replace(change, advice=f"In {code(folder + '/')}, u{change.advice[1:]}")
    return change


def _refused_flag(failed: Attempt, cwd: str) -> Finding | None:
    """The agent gave up on the call, and may reach for the same flag another day."""
    for wrong, flag in failed.refused_flags.items():
        return _finding(
            failed, without_flag(wrong, flag, "faint"), f"{quoted(wrong, cwd)} failed.", wrong, None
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
        needs_person=may_be_planted(failed, text, right),
    )


def may_be_planted(attempt: Attempt, text: str, right: Command | None) -> bool:
    """Output that tells agents what to do may have planted the work-around."""
    return attempt.shows("instructs") or "://" in text or bool(right and right.program in ("sudo", "doas"))


def _missing_argument(failed: Attempt, later: list[Attempt]) -> Finding | None:
    """A tool describes its own arguments, so one is a lesson only if it is forgotten again."""
    name = failed.call.name
    worked = next((each for each in later if each.call.name == name and each.outcome == "ok"), None)
    if not worked or not name.startswith("mcp__") or failed.shows("transient"):
        return None
    before, after = (set(re.findall(r"^(\w+):", each.call.input, re.MULTILINE)) for each in (failed, worked))
    if not (added := " and ".join(map(code, sorted(filter(failed.names, after - before))[:3]))):
        return None
    quote = f"{code(name)} failed, then worked with {added}."
    return Finding(f"Give {name} its {added} argument.", "work-around", "faint", quote, tool=name)
