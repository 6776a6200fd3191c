"""A retry of the same command with other arguments."""

import re
from dataclasses import replace

from core.text.shell import Command, only_looks
from core.text.words import plain_words, word_set
from lessons.attempts import Attempt, relative
from lessons.learning.arguments import Argument
from lessons.learning.findings import Certainty
from lessons.learning.naming import chooses_a_part, code, gist, subject_of, with_flag, without_runner
from lessons.learning.retries.advice import Difference, instead, is_a_slip, weighed, without_flag
from lessons.learning.retries.programs import intent
from lessons.learning.routine import (
    ROUTINE,
    SITUATIONAL,
    is_being_worked_on,
    is_inline,
    is_one_off,
    is_routine,
)
from lessons.patterns import arguments_of
from lessons.programs import KNOWN

MOST_WORDS = 8
_LASTING_FLAG = re.compile(r"--(?:recurse|signoff)")
_TRUNKS = word_set("main master trunk develop")


def in_refused_flag(
    failed: Attempt, wrong: Command, right: Command, gone: list[Argument], come: list[Argument]
) -> Difference | None:
    """The program has said which flag it does not have, and the same call then worked without it."""
    flag, had = failed.refused_flags[wrong], arguments_of(wrong.words).flags
    is_still_there = flag in arguments_of(right.words).flags
    gets_past = not only_looks(wrong) and any(each.bypasses for each in come)
    if is_still_there or gist(wrong.words) != gist(right.words) or gets_past:
        return None
    new = [each for each in come if each.flag and not arguments_of(("", each.flag)).flags <= had]
    # With more changed than that flag, the retry was another call and shows no stand-in.
    is_another = len(come) > len(new[:1]) or any(each.flag and flag[1:] not in each.flag for each in gone)
    if is_another or not new or is_being_worked_on(wrong):
        # A flag that was made up for one call is seldom made up again, and the project's own may come.
        is_a_habit = not is_another and is_routine(wrong) and wrong.forms[-1][0] in KNOWN
        return without_flag(wrong, flag, "sure" if is_a_habit else "faint")
    return None if is_a_slip(flag, new[0].flag) else _swapped(wrong, flag, new[0])


def _swapped(wrong: Command, flag: str, new: Argument) -> Difference:
    worse = with_flag(wrong, flag)
    # A value that both flags took is this call's own.
    keeps_value = new.is_a_setting and new.can_be_quoted and new.value not in " ".join(wrong.words)
    return instead(f"{worse.removesuffix(flag)}{new if keeps_value else new.flag}", worse, "sure")


def in_arguments(
    failed: Attempt, wrong: Command, right: Command, gone: list[Argument], come: list[Argument], cwd: str
) -> Difference | None:
    if right.words[:3] == ("sed", "-i", "") != wrong.words[:3]:
        return instead("sed -i ''", "sed -i", "sure")
    if not all(each.can_be_quoted for each in come):
        return None
    if wrong.program in SITUATIONAL or only_looks(wrong):
        return _in_situational(failed, wrong, gone, come, cwd)
    # Another subcommand is another job, and each inline script is a program of its own.
    is_the_same_job = f"{gist(right.forms[-1])} ".startswith(f"{gist(wrong.forms[-1])} ") or failed.shows(
        "no such name"
    )
    if is_inline(wrong) or not is_the_same_job:
        return None
    is_the_programs = wrong.forms[-1] != right.forms[-1] and all(each.flag for each in gone + come)
    in_part = _in_flags if is_the_programs else _in_whole_line
    found = in_part(failed, wrong, right, gone, come, cwd)
    return replace(found, certainty="faint") if found and is_one_off(wrong) else found


def _in_situational(
    failed: Attempt, wrong: Command, gone: list[Argument], come: list[Argument], cwd: str
) -> Difference | None:
    """Whether `mkdir` needs -p depends on the folder. The trunk's name is the project's."""
    if len(come) != 1 or len(gone) > 1:
        return None
    if not gone:
        return _lacked(failed, wrong, come, "", cwd) if _LASTING_FLAG.match(come[0].flag) else None
    is_named = failed.names(gone[0].value)
    if not (
        {each.value.rpartition("/")[2] for each in gone + come} <= _TRUNKS and (is_named or gone[0].flag)
    ):
        return None
    start = " ".join([gist(wrong.words), *(word for word in wrong.words if word in ("origin", "upstream"))])
    return instead(f"{start} {come[0]}", f"{start} {gone[0]}", "sure" if is_named else "faint")


def _in_flags(
    failed: Attempt, wrong: Command, right: Command, gone: list[Argument], come: list[Argument], cwd: str
) -> Difference | None:
    name = gist(without_runner(wrong))
    if not come:
        # `cargo fmt --check` fails for what it finds, and `cargo fmt` then mends that.
        return without_flag(wrong, gone[0].flag, "faint") if failed.shows("option") else None
    if sum(len(each.words) for each in gone + come) > MOST_WORDS:
        return None
    if not gone:
        # npm hands flags on to a script only after `--`.
        is_passed_on = " -- " in with_flag(right, come[0].flag)
        return _lacked(failed, wrong, come, "-- " * is_passed_on, cwd)
    if len(gone) > 1 or not gone[0].can_be_quoted:
        return None
    is_a_part = chooses_a_part(gone[0].flag, wrong.program)
    if any(each.is_the_tasks for each in gone + come) and not is_a_part:
        return None
    is_blamed = any(failed.names(word) for word in plain_words(gone[0].value) if len(word) > 2)
    certainty = _of_arguments(failed, wrong, come, is_blamed or failed.names(gone[0].flag))
    return instead(" ".join([name, *map(str, come)]), f"{name} {gone[0]}", certainty)


def _lacked(failed: Attempt, wrong: Command, come: list[Argument], lead: str, cwd: str) -> Difference | None:
    lasting = [each for each in come if not each.is_the_tasks]
    # Red tests that pass once fewer are picked have not been mended.
    if failed.is_code_at_fault and (
        not lasting or any(chooses_a_part(each.flag, wrong.program) for each in come)
    ):
        return None
    certainty = _of_arguments(failed, wrong, lasting, doubts=lasting != come) if lasting else "faint"
    added, subject = lead + " ".join(map(str, lasting or come)), subject_of(wrong, cwd)
    return Difference(f"Run {code(subject)} with {code(added)}", "it fails without", certainty, subject)


def _of_arguments(
    failed: Attempt, wrong: Command, come: list[Argument], is_blamed: bool = False, doubts: int = 0
) -> Certainty:
    is_setting = any(each.is_a_setting for each in come)
    if not (is_setting or is_routine(wrong)) and any(each.value for each in come):
        return "faint"
    asked = max(is_blamed, *(_how_plainly_asked(failed, each) for each in come))
    doubts += failed.is_code_at_fault + (not is_routine(wrong))
    return weighed(asked + is_setting + failed.shows("unready"), doubts)


def _how_plainly_asked(failed: Attempt, argument: Argument) -> int:
    """2 when the error gives the flag, and 1 when it speaks of what the flag is about."""
    if len(set(re.findall(r"(?<!\S)\[?--?[a-z][\w-]*", failed.call.output))) > 3:
        # A list of all the flags asks for none of them.
        return 0
    if failed.names(argument.flag):
        return 2
    said = set(plain_words(failed.call.output.lower()))
    about = (*argument.flag_words, *plain_words(argument.value.lower()))
    return any(word in said for word in about if len(word) > 3 and not ROUTINE.match(word))


def _in_whole_line(
    failed: Attempt, wrong: Command, right: Command, gone: list[Argument], come: list[Argument], cwd: str
) -> Difference | None:
    """A file, a service or the like came or changed. Mostly the agent had only guessed its name wrong."""
    better, worse = (" ".join(relative(word, cwd) for word in each.words) for each in (right, wrong))
    is_short = len(right.words) <= MOST_WORDS and re.fullmatch(r"[\w./:=,+@ -]+", better + worse)
    if (
        not (come and is_short)
        or len(gone) > 1
        or failed.is_code_at_fault
        or _is_another_target(wrong, gone, come)
    ):
        return None
    # The error does not blame the word that went, so the retry was for something else.
    if gone and not any(each.flag for each in come) and not failed.names(gone[0].value):
        return None
    is_telling = is_routine(wrong) and _is_called_for(failed, wrong, gone, come)
    return instead(better, worse, "unsure" if is_telling else "faint")


def _is_another_target(wrong: Command, gone: list[Argument], come: list[Argument]) -> bool:
    """Which package or test was meant is this task's business."""
    if intent(wrong.words)[:1] == ["install"] or (gone and is_a_slip(gone[0].value, come[0].value)):
        return True
    return any(each.is_the_tasks or re.search(r"(?:test|spec)[^/]*\.\w+", each.value) for each in gone + come)


def _is_called_for(failed: Attempt, wrong: Command, gone: list[Argument], come: list[Argument]) -> bool:
    if settings := [each for each in come if each.is_a_setting]:
        return _of_arguments(failed, wrong, settings) == "sure"
    if gone:
        return failed.shows("no such name") and failed.names(gone[0].value)
    # A variable for `make`, a target or a toolchain that the error names. It names paths for other reasons.
    name = come[0].value.partition("=")[0].lstrip("+")
    return failed.shows("which") or (name.isidentifier() and failed.names(name) and failed.shows("unready"))
