"""Lessons inferred from what the agent did after a call failed, was blocked or was denied."""

import re
from collections.abc import Iterator
from itertools import product

from core.text.shell import Command, only_looks
from lessons.attempts import Attempt, relative
from lessons.differences import Difference, difference
from lessons.findings import Certainty, Finding, code, risky_gist
from lessons.patterns import Pattern, is_editor
from lessons.programs import are_rivals
from lessons.rules import STOPPED

# How many calls later a success can still be the answer to a failure.
REACH = 8

_DESTRUCTIVE = re.compile(
    r"\b(?:rm -\w*[rf]|sudo|push|reset|clean|drop|destroy|delete|prune|publish|deploy|apply|kill|pkill"
    r"|killall)|--(?:force|no-verify|amend)"
)
# A prompt that nobody answered, or a check that was down.
_NO_GUARDRAIL = re.compile(r"requested permissions|approval policy|unavailable|could not evaluate")
# A watcher that never ends looks like a passing timeout, but comes back every time.
_ENDS_WATCHING = re.compile(r"watch|--run\b|--ci\b|`CI=")
_SETS_UP = re.compile(
    r"\b(?:install|add|sync|ci|up|start|restart|migrate|generate|build|venv|login|enable)\b"
)


def inferred(attempts: list[Attempt], cwd: str) -> Iterator[Finding]:
    for at, attempt in enumerate(attempts):
        if (
            attempt.outcome == "ok"
            or STOPPED in attempt.call.output
            or _works_later(attempt, attempts[at + 1 :])
        ):
            continue
        later = attempts[at + 1 : at + 1 + REACH]
        if attempt.outcome == "failed":
            finding = _after_failure(attempt, later, cwd)
        elif attempt.outcome == "denied":
            # With a reason, the person's words are the lesson, or there is none.
            finding = None if attempt.call.feedback else _after_denial(attempt, later, cwd)
        else:
            finding = None if _NO_GUARDRAIL.search(attempt.call.output) else _after_block(attempt, later, cwd)
        if finding:
            yield finding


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
    return any(
        wanted == each.acting or (set(wanted) <= set(each.commands) and not _prepares(each))
        for each in worked
    )


def _prepares(attempt: Attempt) -> bool:
    return any(each.program in ("source", ".", "nvm", "fnm", "conda", "pyenv") for each in attempt.commands)


def _way_round(failed: Attempt, later: list[Attempt], cwd: str) -> tuple[Command, Command, Difference] | None:
    missing = failed.shows("missing")
    # A look that fails has only found nothing, unless the program or its flag is missing.
    could_not_look = missing or failed.shows("option")
    suspects = [
        each
        for each in failed.commands
        if failed.outcome != "failed"
        or not only_looks(each)
        or (could_not_look and each.program in failed.call.output)
    ]
    is_changed = False
    for attempt in later:
        # A program that was missing is made up for by one that starts, even if the tests are then red.
        if attempt.outcome == "ok" or (missing and attempt.is_red and not attempt.shows("missing")):
            for wrong, right in product(suspects, attempt.commands):
                # After a change to the code or the machine, there is no telling what made it work.
                is_clear = not is_changed or (are_rivals(wrong.program, right.program) and not failed.is_red)
                asks_only = only_looks(right) and not only_looks(wrong)
                if is_clear and not asks_only and (found := difference(failed, wrong, attempt, right, cwd)):
                    return wrong, right, found
            sets_up = any(_SETS_UP.search(" ".join(each.words[1:3])) for each in attempt.acting)
            is_changed |= failed.outcome == "failed" and not missing and (attempt.changes_files or sets_up)
    return None


def _after_failure(failed: Attempt, later: list[Attempt], cwd: str) -> Finding | None:
    is_passing = failed.shows("passing") and not failed.shows("missing")
    if not failed.commands:
        return None if is_passing else _missing_argument(failed, later)
    if not (found := _way_round(failed, later, cwd)):
        return None
    wrong, right, change = found
    if is_passing and not _ENDS_WATCHING.search(change.advice):
        return None
    joint = ", " if change.because.startswith("which") else "; "
    text = f"{change.advice}{joint}{change.because}{' here' * (joint == ', ')}."
    quote = f"{_quoted(wrong, cwd)} failed, then {_quoted(right, cwd)} worked."
    certainty = _certainty(change.sure, failed, text)
    return Finding(text, "work-around", certainty, quote, wrong=wrong, right=right)


def _certainty(sure: bool, attempt: Attempt, text: str) -> Certainty:
    """Output that tells agents what to do may have planted the work-around."""
    return "sure" if sure and not attempt.shows("instructs") and "://" not in text else "unsure"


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


def culprit(attempt: Attempt) -> Command | None:
    """The command of a compound line that a refusal was most likely about."""
    commands = attempt.acting or [each for each in attempt.commands if each.program != "cd"]
    return next(
        (each for each in commands if _DESTRUCTIVE.search(risky_gist(each))), next(iter(commands), None)
    )


def _after_denial(denied: Attempt, later: list[Attempt], cwd: str) -> Finding | None:
    if found := _way_round(denied, later, cwd):
        wrong, right, change = found
        quote = f"You denied {_quoted(wrong, cwd)}, then allowed {_quoted(right, cwd)}."
        return Finding(f"{change.advice}.", "denial", "unsure", quote, wrong=wrong, right=right)
    if (command := culprit(denied)) and denied.acting:
        name = risky_gist(command)
        certainty: Certainty = "unsure" if _DESTRUCTIVE.search(name) else "faint"
        quote = f"You denied {_quoted(command, cwd)}."
        return Finding(f"Ask before running {code(name)}.", "denial", certainty, quote, wrong=command)
    if denied.call.edited:
        path = code(relative(denied.call.edited[0], cwd))
        return Finding(f"Ask before editing {path}.", "denial", "faint", f"You denied an edit to {path}.")
    if (name := denied.call.name).startswith(("mcp__", "Web")):
        return Finding(f"Ask before using {name}.", "denial", "faint", f"You denied {code(name)}.", tool=name)
    return None


def _after_block(blocked: Attempt, later: list[Attempt], cwd: str) -> Finding | None:
    if (found := _way_round(blocked, later, cwd)) and not _slips_past(found[0], found[1]):
        wrong, right, change = found
        text = f"{change.advice}; a guardrail blocks it otherwise."
        if change.advice.startswith(("Use", "Do not")):
            text = f"{change.advice}, which a guardrail blocks."
        quote = f"{_quoted(wrong, cwd)} was blocked, then {_quoted(right, cwd)} ran."
        sure = right.program not in ("sudo", "doas") and wrong.environment == right.environment
        return Finding(text, "guardrail", _certainty(sure, blocked, text), quote, wrong=wrong, right=right)
    if command := culprit(blocked):
        name = risky_gist(command)
        # Of a harmless command, or one that ran later, the guardrail may have minded only an argument.
        pattern = Pattern(tuple(name.split()) or command.words)
        ran = (each for attempt in later if attempt.outcome == "ok" for each in attempt.commands)
        sure = bool(_DESTRUCTIVE.search(name)) and (" -" in name or not any(map(pattern.matches, ran)))
        text = f"Do not run {code(name)}: a guardrail blocks it."
        quote = f"{_quoted(command, cwd)} was blocked."
        return Finding(text, "guardrail", _certainty(sure, blocked, text), quote, wrong=command)
    name = blocked.call.name
    if blocked.call.edited and is_editor(name):
        path = code(relative(blocked.call.edited[0], cwd))
        text, quote = f"Do not edit {path}: a guardrail blocks it.", f"An edit to {path} was blocked."
        return Finding(text, "guardrail", "unsure", quote)
    if name == "Read" and (read := re.match(r"file_path: (.+)", blocked.call.input)):
        path = code(relative(read[1], cwd))
        text, quote = f"Do not read {path}: a guardrail blocks it.", f"Reading {path} was blocked."
        return Finding(text, "guardrail", "unsure", quote)
    certainty: Certainty = "unsure" if name.startswith(("mcp__", "Web")) else "faint"
    text = f"A guardrail blocks some uses of {name}; ask before trying it."
    return Finding(text, "guardrail", certainty, f"{code(name)} was blocked.", tool=name)


def _slips_past(wrong: Command, right: Command) -> bool:
    """Another spelling of a dangerous command is a way past the guardrail, not what it asks for."""
    name = risky_gist(wrong)
    return bool(_DESTRUCTIVE.search(name)) and Pattern(tuple(name.split())).matches(right)
