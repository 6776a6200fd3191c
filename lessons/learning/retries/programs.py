"""A retry with another runner, program or subcommand."""

import re
from difflib import SequenceMatcher

from core.text.shell import Command, only_looks
from core.text.words import word_set
from lessons.attempts import Attempt, relative
from lessons.learning.arguments import only_in
from lessons.learning.findings import Certainty
from lessons.learning.naming import gist
from lessons.learning.retries.advice import Difference, instead, is_a_slip, weighed
from lessons.learning.routine import RUNS_CODE, SITUATIONAL, is_inline, is_routine
from lessons.patterns import arguments_of
from lessons.programs import EXCLUSIVE, KNOWN, SAME_VERB, TEST_RUNNERS, are_rivals

_OTHER_JOBS = word_set("run install lint build test format dev docs clean deploy")
_FILLER = {"run", "pip", "exec", "dlx", "compose", "python", "x"}
_RUNS_TASKS = word_set("npm pnpm yarn bun make just task mise rake gradle gradlew")


def in_wrapper(failed: Attempt, wrong: Command, right: Command) -> Difference | None:
    """The same call, without what stood in front of it."""
    if (
        wrong.program == "timeout"
        and right.program != "gtimeout"
        and right.forms[-1][0] == wrong.forms[-1][0]
    ):
        return Difference("Do not run `timeout`", "it is not installed", "sure")
    dropped = wrong.words[: len(wrong.words) - len(right.words)]
    if dropped and wrong.words == dropped + right.words and failed.shows("unknown"):
        return instead(right.words[0], " ".join([*dropped, right.words[0]]), "sure")
    return None


def in_runner(failed: Attempt, wrong: Command, right: Command, cwd: str) -> Difference | None:
    """The same program, reached another way: `uv run pytest` or `.venv/bin/pytest` for `pytest`."""
    ours = next((form for form in wrong.forms if _position(form[0], right) is not None), None)
    # `python3 -m pytest` for `python -m pytest` is about python.
    if ours is None or (wrong.words[1:2] == right.words[1:2] and ours != wrong.words):
        return None
    start = _position(ours[0], right) or 0
    theirs = Command(right.words[start:])
    runs_it = start == 0 or theirs.words in right.forms
    changes = only_in(Command(ours), theirs, cwd) + only_in(theirs, Command(ours), cwd)
    is_the_same = all(each.is_incidental for each in changes)
    # Two searches for different things say nothing about the program that made them.
    if not is_the_same and (only_looks(wrong) or not (runs_it and failed.shows("missing", "setup"))):
        return None
    length = _length_of_the_name(failed, Command(ours), runs_it) if is_the_same else 1
    better = " ".join(relative(word, cwd) for word in right.words[: start + length])
    worse = " ".join(wrong.words[: len(wrong.words) - len(ours) + length])
    return instead(better, worse, _of_a_runner(failed, wrong, better, runs_it or right.program in KNOWN))


def _length_of_the_name(failed: Attempt, command: Command, is_an_environment: bool) -> int:
    """That `npm test` needs a container says nothing of `npm install`. A missing program stays so."""
    if failed.shows("missing") or (is_an_environment and RUNS_CODE.fullmatch(command.program)):
        return 1
    inner = command.forms[-1]
    return len(command.words) - len(inner) + len(gist(inner).split())


def _of_a_runner(failed: Attempt, wrong: Command, better: str, is_known: bool) -> Certainty:
    if failed.is_code_at_fault or re.match(r"sudo |doas |.* --with |/tmp/", better):
        return "faint"
    if failed.shows("missing"):
        return "sure" if is_known else "unsure"
    is_one_off = is_inline(wrong) or wrong.program in SITUATIONAL or only_looks(wrong)
    return weighed(
        is_routine(wrong) + failed.shows("unready") + failed.shows("setup"), 2 * is_one_off + (not is_known)
    )


def _position(program: str, command: Command) -> int | None:
    """Where the command runs the program, unless it only installs it."""
    name = program.rpartition("/")[2]
    for at, word in enumerate(() if only_looks(command) and command.program != name else command.words):
        if word in ("install", "add", "i"):
            break
        if word.rpartition("/")[2] == name:
            return at
    return None


def in_program(failed: Attempt, wrong: Command, right: Command) -> Difference | None:
    rivals = (form for form in right.forms[::-1] if are_rivals(wrong.program, Command(form).program))
    if form := next(rivals, None):
        return _in_rival(failed, wrong, right, form)
    ours, theirs = intent(wrong.words), intent(right.words)
    if wrong.forms[-1][0] in TEST_RUNNERS and theirs == ["test"] and failed.shows("missing", "setup"):
        return instead(gist(right.words), gist(wrong.words), "sure")
    is_a_slip = _are_alike(wrong.program, right.program) and wrong.program not in KNOWN
    if failed.shows("missing") and ours and ours == theirs and not (is_a_slip or only_looks(right)):
        return instead(right.words[0], wrong.words[0], "unsure")
    return None


def _in_rival(failed: Attempt, wrong: Command, right: Command, form: tuple[str, ...]) -> Difference | None:
    is_missing, ours, theirs = failed.shows("missing"), intent(wrong.words), intent(form)
    # One package manager's failure is mended by another's install, whatever was asked of the first.
    installs = theirs[:1] in (["install"], []) and ours[:1] in (["install"], ["test"], ["build"])
    if not (
        ours[:1] == theirs[:1]
        or (installs and not failed.is_code_at_fault)
        or (is_missing and {*ours} & {*theirs})
    ):
        return None
    length = len(right.words) - len(form) + 1
    if right.words[length : length + 1] in (("compose",), ("pip",), ("dlx",)):
        length += right.words[length] not in wrong.words[1:]
    length += right.words[length - 1 : length + 1] == ("uv", "run")
    # A project settles on one package manager, but has uses for both `grep` and `rg`, or two linters.
    is_either_or = any({wrong.program, Command(form).program} <= group for group in EXCLUSIVE)
    is_unfit = (is_either_or and not is_inline(wrong)) or (
        is_routine(wrong) and failed.shows("unknown", "setup")
    )
    certainty: Certainty = "sure" if is_missing or (is_unfit and not failed.is_code_at_fault) else "faint"
    return instead(" ".join(right.words[:length]), wrong.words[0], certainty)


def intent(words: tuple[str, ...]) -> list[str]:
    return [SAME_VERB.get(word, word) for word in arguments_of(words).plain if word not in _FILLER]


def _are_alike(one: str, other: str) -> bool:
    return SequenceMatcher(None, one, other).ratio() > 0.7


def in_subcommand(failed: Attempt, wrong: Command, right: Command) -> Difference | None:
    """`npm run test:unit` for `npm test`, once the program has said that it has no such thing."""
    ours, theirs = gist(wrong.words), gist(right.words)
    if ours == theirs or wrong.words[0] in (ours, theirs) or not failed.shows("unknown"):
        return None
    asked, found = ours.split()[-1], theirs.split()[-1]
    if found.endswith(("exec", ":fix", "tasks", "list")) or is_a_slip(asked, found):
        return None
    certainty = _of_a_task(asked, found, wrong.program)
    return instead(theirs, ours, certainty) if certainty else None


def _of_a_task(asked: str, found: str, program: str) -> Certainty | None:
    (family, _, member), (other_family, _, other_member) = asked.partition(":"), found.partition(":")
    # A guess at one of a family, such as `lint:md`, was for the task in hand.
    if member and family == other_family and not _are_alike(member, other_member):
        return "faint"
    parts = [part for part in re.split("[:_-]", found) if part]
    is_related = (
        asked in found
        or {asked, found} in ({"start", "dev"}, {"test", "check"})
        or _are_alike(asked, found)
        or any(part in re.split("[:_-]", asked) or (len(part) > 3 and part in asked) for part in parts)
    )
    if is_related:
        return "sure"
    return "unsure" if _OTHER_JOBS.isdisjoint(parts) and program in _RUNS_TASKS else None
