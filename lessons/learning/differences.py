"""What a command that worked did differently from one that failed, and whether that will hold next time.

Most retries mend only the call in hand. A change is sure when the error and the change both speak of how
the project is set up; with less to go on, it waits until it happens again.
"""

import re
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from jellyfish import damerau_levenshtein_distance

from core.text.redaction import redact
from core.text.shell import Command, only_looks
from core.text.words import plain_words, word_set
from lessons.attempts import Attempt, relative
from lessons.learning.arguments import Argument, is_private, only_in
from lessons.learning.findings import CERTAINTIES, Certainty
from lessons.learning.naming import chooses_a_part, code, gist, subject_of, with_flag, without_runner
from lessons.patterns import arguments_of
from lessons.programs import EXCLUSIVE, KNOWN, SAME_VERB, TEST_RUNNERS, are_rivals

MOST_WORDS = 8

_RUNS_CODE = re.compile(r"python[\d.]*|node|ruby|perl|php|bun|deno|tsx|ts-node|(?:ba|z)?sh")
# What these need depends on the files, the branch or the request of the moment.
_SITUATIONAL = word_set("git gh rm rmdir mkdir cp mv ln chmod chown tar unzip kill pkill curl wget")
_ENQUIRING = word_set("psql mysql sqlite3 redis-cli mongosh ffmpeg ssh scp rsync sed open")
_ROUTINE = re.compile(
    r"test|spec\b|lint|build|check|unit\b|ma?ke?\b|compile|analy[sz]e|install|migrat"
    r"|package|validate|verify|generate|synth"
)
_LASTING_FLAG = re.compile(r"--(?:recurse|signoff)")
_INCIDENTAL_VARIABLE = re.compile(
    r"\w*(?:DEBUG|VERBOSE|TRACE|LOG|LOG_LEVEL|COLOR|PAGER|TIMEOUT|SEED)\w{0,3}="
)
_BYPASSING_VARIABLE = re.compile(r"(?:HUSKY|\w*(?:SKIP|NO_VERIFY|UNAUTHORIZED|INSECURE|UPDATE|FORCE)\w*)=")
_TRUNKS = word_set("main master trunk develop")
_OTHER_JOBS = word_set("run install lint build test format dev")
_FILLER = {"run", "pip", "exec", "dlx", "compose", "python", "x"}
_RUNS_TASKS = word_set("npm pnpm yarn bun make just task mise rake gradle gradlew")


@dataclass(frozen=True)
class Difference:
    # The rule, up to where its reason goes, and that reason when the first command failed.
    advice: str
    because: str
    certainty: Certainty
    # The call that it is about, when the same may turn out to hold for others.
    subject: str = ""


def difference(failed: Attempt, wrong: Command, right: Command, cwd: str) -> Difference | None:
    if "timeout" in (wrong.program, right.program) and not failed.shows("missing"):
        return None
    # Both the words and the folder changed, so there is no telling which mended it.
    is_moved = wrong.folder != right.folder and not (failed.refused_flags or failed.shows("missing"))
    if wrong.words[0] != right.words[0]:
        return (
            None if is_moved else _in_runner(failed, wrong, right, cwd) or _in_program(failed, wrong, right)
        )
    gone, come = only_in(wrong, right, cwd), only_in(right, wrong, cwd)
    if wrong in failed.refused_flags:
        return _in_refused_flag(failed, wrong, right, gone, come)
    gone, come = ([each for each in found if not each.is_incidental] for found in (gone, come))
    if not (gone or come):
        return _in_variable(failed, wrong, right, cwd) or _in_folder(failed, wrong, right, cwd)
    if is_moved or any(each.bypasses for each in come):
        return None
    return _in_subcommand(failed, wrong, right) or _in_arguments(failed, wrong, right, gone, come, cwd)


def without_flag(wrong: Command, flag: str, certainty: Certainty) -> Difference:
    return Difference(f"Do not run {code(with_flag(wrong, flag))}", "it fails with that flag", certainty)


def is_routine(command: Command) -> bool:
    """Whether it is run the same way in task after task, unlike a query or the program being worked on."""
    words = command.forms[-1]
    program = words[0].rpartition("/")[2]
    if program in _SITUATIONAL | _ENQUIRING or only_looks(command) or is_inline(command):
        return False
    if _ROUTINE.search(" ".join(word.rpartition("/")[2] for word in words[:3] if word[:1] != "-")):
        return True
    return program.partition("-")[0] in KNOWN and not _is_being_worked_on(command)


def _is_being_worked_on(command: Command) -> bool:
    """The project's own program, whose arguments are its input and whose flags change with the next edit."""
    words = command.forms[-1]
    if _RUNS_CODE.fullmatch(words[0]):
        return any(re.search(r"(?<!manage)\.(?:py|[mc]?[jt]s|rb|php)$", word) for word in words[1:3])
    is_built = re.match(r"\./[\w-]+$|/tmp/|(?:\./)?(?:target|dist|build|out)/", words[0])
    return words[:2] in (("go", "run"), ("cargo", "run")) or bool(is_built and command.program not in KNOWN)


def is_inline(command: Command) -> bool:
    return bool(_RUNS_CODE.fullmatch(command.forms[-1][0]) and {"-c", "-e", "-"}.intersection(command.words))


def _weighed(reasons: int, doubts: int) -> Certainty:
    """Two more reasons than doubts file it, and one proposes it."""
    return CERTAINTIES[min(max(2 - reasons + doubts, 0), 2)]


def _instead(better: str, worse: str, certainty: Certainty) -> Difference:
    return Difference(f"Use {code(better)} instead of {code(worse)}", "which fails", certainty)


def _in_variable(failed: Attempt, wrong: Command, right: Command, cwd: str) -> Difference | None:
    added = [v for v in right.environment if v not in wrong.environment and not _INCIDENTAL_VARIABLE.match(v)]
    if not added or any(map(_BYPASSING_VARIABLE.match, added)):
        return None
    subject = subject_of(wrong, cwd)
    shown = " and ".join(code(_shown(variable)) for variable in list(dict.fromkeys(added))[:3])
    is_named = any(failed.names(each.partition("=")[0]) for each in added)
    is_for_now = any(re.search(r"^CI=|=(?:/private)?/tmp/", each) for each in added)
    is_routine_call = is_routine(wrong)
    reasons = 1 + is_named + failed.shows("unready") + (is_routine_call and not failed.is_red)
    certainty = _weighed(reasons, (not is_routine_call) + is_for_now)
    return Difference(f"Run {code(subject)} with {shown} set", "it fails without", certainty, subject)


def _shown(variable: str) -> str:
    """With its value, when that is plainly a setting."""
    name, _, value = variable.partition("=")
    plain = re.fullmatch(r"[\w./:=,+-]{1,48}", value) and "://" not in value and redact(variable) == variable
    return variable if plain and not is_private(name) else name


def _in_folder(failed: Attempt, wrong: Command, right: Command, cwd: str) -> Difference | None:
    folder = relative(right.folder, cwd)
    # The agent had strayed from the top folder, or went to another checkout.
    is_astray = relative(wrong.folder, cwd) != "." or re.match(r"[/~.]|(?:tmp|worktrees?)\b", folder)
    if is_astray or failed.is_red or re.search(r"\bcd:", failed.call.output):
        return None
    subject = subject_of(wrong, cwd)
    # A script or a test is found from its own folder, which says nothing about the next one.
    is_general = is_routine(wrong) and subject == gist(without_runner(wrong))
    certainty = _weighed(1 + failed.shows("unready"), 2 * (not is_general))
    return Difference(
        f"Run {code(subject)} from {code(folder + '/')}", "it fails elsewhere", certainty, subject
    )


def _in_runner(failed: Attempt, wrong: Command, right: Command, cwd: str) -> Difference | None:
    """The same program, reached another way: `uv run pytest` or `.venv/bin/pytest` for `pytest`."""
    dropped = wrong.words[: len(wrong.words) - len(right.words)]
    if dropped and wrong.words == dropped + right.words and failed.shows("unknown"):
        return _instead(right.words[0], " ".join([*dropped, right.words[0]]), "sure")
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
    return _instead(better, worse, _of_a_runner(failed, wrong, better, runs_it or right.program in KNOWN))


def _length_of_the_name(failed: Attempt, command: Command, is_an_environment: bool) -> int:
    """That `npm test` needs a container says nothing of `npm install`. A missing program stays so."""
    if failed.shows("missing") or (is_an_environment and _RUNS_CODE.fullmatch(command.program)):
        return 1
    inner = command.forms[-1]
    return len(command.words) - len(inner) + len(gist(inner).split())


def _of_a_runner(failed: Attempt, wrong: Command, better: str, is_known: bool) -> Certainty:
    if failed.is_red or re.match(r"sudo |doas |.* --with |/tmp/", better):
        return "faint"
    if failed.shows("missing"):
        return "sure" if is_known else "unsure"
    is_one_off = is_inline(wrong) or wrong.program in _SITUATIONAL or only_looks(wrong)
    return _weighed(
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


def _in_program(failed: Attempt, wrong: Command, right: Command) -> Difference | None:
    rivals = (form for form in right.forms[::-1] if are_rivals(wrong.program, Command(form).program))
    if form := next(rivals, None):
        return _in_rival(failed, wrong, right, form)
    ours, theirs = _intent(wrong.words), _intent(right.words)
    if wrong.forms[-1][0] in TEST_RUNNERS and theirs == ["test"] and failed.shows("missing", "setup"):
        return _instead(gist(right.words), gist(wrong.words), "sure")
    is_a_slip = _are_alike(wrong.program, right.program) and wrong.program not in KNOWN
    if failed.shows("missing") and ours and ours == theirs and not (is_a_slip or only_looks(right)):
        return _instead(right.words[0], wrong.words[0], "unsure")
    return None


def _in_rival(failed: Attempt, wrong: Command, right: Command, form: tuple[str, ...]) -> Difference | None:
    is_missing, ours, theirs = failed.shows("missing"), _intent(wrong.words), _intent(form)
    # One package manager's failure is mended by another's install, whatever was asked of the first.
    installs = theirs[:1] in (["install"], []) and ours[:1] in (["install"], ["test"], ["build"])
    if not (
        ours[:1] == theirs[:1] or (installs and not failed.is_red) or (is_missing and {*ours} & {*theirs})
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
    certainty: Certainty = "sure" if is_missing or (is_unfit and not failed.is_red) else "faint"
    return _instead(" ".join(right.words[:length]), wrong.words[0], certainty)


def _intent(words: tuple[str, ...]) -> list[str]:
    return [SAME_VERB.get(word, word) for word in arguments_of(words).plain if word not in _FILLER]


def _are_alike(one: str, other: str) -> bool:
    return SequenceMatcher(None, one, other).ratio() > 0.7


def _is_a_slip(typed: str, meant: str) -> bool:
    """Two letters swapped, or one wrong, missing or extra."""
    return len(typed) > 4 and damerau_levenshtein_distance(typed, meant) == 1


def _in_subcommand(failed: Attempt, wrong: Command, right: Command) -> Difference | None:
    """`npm run test:unit` for `npm test`, once the program has said that it has no such thing."""
    ours, theirs = gist(wrong.words), gist(right.words)
    if ours == theirs or wrong.words[0] in (ours, theirs) or not failed.shows("unknown"):
        return None
    asked, found = ours.split()[-1], theirs.split()[-1]
    if found.endswith(("exec", ":fix", "tasks", "list")) or _is_a_slip(asked, found):
        return None
    parts = [part for part in re.split("[:_-]", found) if part]
    is_related = (
        asked in found
        or {asked, found} in ({"start", "dev"}, {"test", "check"})
        or _are_alike(asked, found)
        or any(part in re.split("[:_-]", asked) or (len(part) > 3 and part in asked) for part in parts)
    )
    if not is_related and (found in _OTHER_JOBS or wrong.program not in _RUNS_TASKS):
        return None
    return _instead(theirs, ours, "sure" if is_related else "unsure")


def _in_refused_flag(
    failed: Attempt, wrong: Command, right: Command, gone: list[Argument], come: list[Argument]
) -> Difference | None:
    """The program has said which flag it does not have, and the same call then worked without it."""
    flag, had = failed.refused_flags[wrong], arguments_of(wrong.words).flags
    is_still_there = flag in arguments_of(right.words).flags
    if is_still_there or gist(wrong.words) != gist(right.words) or any(each.bypasses for each in come):
        return None
    new = [each for each in come if each.flag and not arguments_of(("", each.flag)).flags <= had]
    # With more changed than that flag, the retry was another call and shows no stand-in.
    is_another = len(come) > len(new[:1]) or any(each.flag and flag[1:] not in each.flag for each in gone)
    if is_another or not new or _is_being_worked_on(wrong):
        return without_flag(wrong, flag, "faint" if is_another or _is_being_worked_on(wrong) else "sure")
    return None if _is_a_slip(flag, new[0].flag) else _swapped(wrong, flag, new[0])


def _swapped(wrong: Command, flag: str, new: Argument) -> Difference:
    worse = with_flag(wrong, flag)
    # A value that both flags took is this call's own.
    keeps_value = new.is_a_setting and new.can_be_quoted and new.value not in " ".join(wrong.words)
    return _instead(f"{worse.removesuffix(flag)}{new if keeps_value else new.flag}", worse, "sure")


def _in_arguments(
    failed: Attempt, wrong: Command, right: Command, gone: list[Argument], come: list[Argument], cwd: str
) -> Difference | None:
    if right.words[:3] == ("sed", "-i", "") != wrong.words[:3]:
        return _instead("sed -i ''", "sed -i", "sure")
    if not all(each.can_be_quoted for each in come):
        return None
    is_elsewhere = relative(wrong.folder, cwd).startswith(("/", "~"))
    if wrong.program in _SITUATIONAL or only_looks(wrong):
        return None if is_elsewhere else _in_situational(failed, wrong, gone, come, cwd)
    # Another subcommand is another job, and each inline script is a program of its own.
    is_the_same_job = f"{gist(right.forms[-1])} ".startswith(f"{gist(wrong.forms[-1])} ") or failed.shows(
        "no such name"
    )
    if is_inline(wrong) or not is_the_same_job:
        return None
    is_the_programs = wrong.forms[-1] != right.forms[-1] and all(each.flag for each in gone + come)
    in_part = _in_flags if is_the_programs else _in_whole_line
    found = in_part(failed, wrong, right, gone, come, cwd)
    # Another folder may hold another project, or only another checkout of this one.
    if found and is_elsewhere:
        return replace(found, certainty="unsure" if found.certainty == "sure" else "faint")
    return found


def _in_situational(
    failed: Attempt, wrong: Command, gone: list[Argument], come: list[Argument], cwd: str
) -> Difference | None:
    """Whether `mkdir` needs -p depends on the folder. The trunk's name is the project's."""
    if len(come) != 1 or len(gone) > 1:
        return None
    if not gone:
        return _lacked(failed, wrong, come, "", cwd) if _LASTING_FLAG.match(come[0].flag) else None
    if not (
        {each.value.rpartition("/")[2] for each in gone + come} <= _TRUNKS and failed.names(gone[0].value)
    ):
        return None
    start = " ".join([gist(wrong.words), *(word for word in wrong.words if word in ("origin", "upstream"))])
    return _instead(f"{start} {come[0].value}", f"{start} {gone[0].value}", "sure")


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
    return _instead(" ".join([name, *map(str, come)]), f"{name} {gone[0]}", certainty)


def _lacked(failed: Attempt, wrong: Command, come: list[Argument], lead: str, cwd: str) -> Difference | None:
    lasting = [each for each in come if not each.is_the_tasks]
    # Red tests that pass once fewer are picked have not been mended.
    if failed.is_red and (not lasting or any(chooses_a_part(each.flag, wrong.program) for each in come)):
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
    doubts += failed.is_red + (not is_routine(wrong))
    return _weighed(asked + is_setting + failed.shows("unready"), doubts)


def _how_plainly_asked(failed: Attempt, argument: Argument) -> int:
    """2 when the error gives the flag, and 1 when it speaks of what the flag is about."""
    if len(set(re.findall(r"(?<!\S)\[?--?[a-z][\w-]*", failed.call.output))) > 3:
        # A list of all the flags asks for none of them.
        return 0
    if failed.names(argument.flag):
        return 2
    said = set(plain_words(failed.call.output.lower()))
    about = (*argument.flag_words, *plain_words(argument.value.lower()))
    return any(word in said for word in about if len(word) > 3 and not _ROUTINE.match(word))


def _in_whole_line(
    failed: Attempt, wrong: Command, right: Command, gone: list[Argument], come: list[Argument], cwd: str
) -> Difference | None:
    """A file, a service or the like came or changed. Mostly the agent had only guessed its name wrong."""
    better, worse = (" ".join(relative(word, cwd) for word in each.words) for each in (right, wrong))
    is_short = len(right.words) <= MOST_WORDS and re.fullmatch(r"[\w./:=,+@ -]+", better + worse)
    if not (come and is_short) or len(gone) > 1 or failed.is_red or _is_another_target(wrong, gone, come):
        return None
    # The error does not blame the word that went, so the retry was for something else.
    if gone and not any(each.flag for each in come) and not failed.names(gone[0].value):
        return None
    is_telling = is_routine(wrong) and _is_called_for(failed, wrong, gone, come)
    return _instead(better, worse, "unsure" if is_telling else "faint")


def _is_another_target(wrong: Command, gone: list[Argument], come: list[Argument]) -> bool:
    """Which package or test was meant is this task's business."""
    if _intent(wrong.words)[:1] == ["install"] or (gone and _is_a_slip(gone[0].value, come[0].value)):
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
