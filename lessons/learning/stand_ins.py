"""What the agent ran in place of a call that the person minded. It shows which part of the call that was."""

import re
from collections.abc import Sequence
from dataclasses import replace

from core.text.shell import Command, only_looks
from core.text.words import terms
from lessons.attempts import Attempt, inspects
from lessons.learning.arguments import Argument, only_in
from lessons.learning.findings import Certainty, Finding
from lessons.learning.naming import code, gist, is_risky, without_runner
from lessons.programs import JOBS, SAME_VERB, are_rivals
from lessons.signs import names

CALLS_READ = 3
MOST_WORDS = 5

# What to run, what not to, and whether the words leave no doubt of it.
Swap = tuple[str, str, bool]

_ORDERS = re.compile(r"(?i)\b(?:first|before|until|without|then)\b")


def stand_in(wrong: Command, later: Sequence[Attempt], words: str, cwd: str) -> Finding | None:
    """Unsure when the words or the calls leave no doubt of what was minded, and otherwise faint."""
    commands = (
        each for attempt in later[:CALLS_READ] if attempt.outcome == "ok" for each in attempt.commands
    )
    ran = [
        each for each in commands if not only_looks(each) or only_looks(wrong) or "--dry-run" in each.words
    ]
    name = gist(without_runner(wrong))
    again = next((each for each in ran if gist(without_runner(each)) == name), None)
    if again and again.program == wrong.program and name != "git" and not only_looks(wrong):
        before = ran[: ran.index(again)]
        return _other_flags(wrong, again, words, cwd) or _step_first(wrong, before, words)
    found = next(filter(None, (_other_command(wrong, each, words, cwd) for each in ran)), None)
    return found or _step_first(wrong, ran, words)


def is_named(text: str, words: str) -> bool:
    """Whether the words give a flag or a command, as "as drafts" gives `--draft`."""
    parts = re.sub(r"[/.:_=-]|(?<=[a-z])(?=[A-Z])", " ", text)
    wanted = {term for term in terms(parts) if len(term) > 1} - {"no", "run"}
    return names(words.lower(), text.lower()) or bool(wanted & set(terms(re.sub(r"[/:_=-]", " ", words))))


def _finding(
    text: str, certainty: Certainty, words: str, wrong: Command, right: Command | None, subject: str = ""
) -> Finding:
    """Objections to one command are evidence for each other, unless it was only run with more flags."""
    name = "" if text.startswith("Run") else gist(without_runner(wrong))
    return Finding(
        text,
        "denial",
        certainty,
        words,
        wrong=wrong,
        right=right,
        subject=subject,
        objects_to=name,
        is_a_guess=bool(right) and certainty == "faint",
    )


def _other_flags(wrong: Command, right: Command, words: str, cwd: str) -> Finding | None:
    name, ours, theirs = gist(without_runner(wrong)), only_in(wrong, right, cwd), only_in(right, wrong, cwd)
    gone, come = _habits(ours, wrong, right, words), _habits(theirs, right, wrong, words)
    # A call that repairs the damage with `--amend` shows only what the first one lacked.
    come = [each for each in come if each.flag not in ("", "--amend", "--no-edit")]
    if "--amend" in right.words and "--amend" not in wrong.words:
        ours = gone = []
    asked = next((each for each in come if is_named(each.flag, words) or _is_milder(each, gone)), None)
    if gone:
        minded = next((each for each in gone if is_named(each.flag, words)), gone[0])
        is_plain = asked or is_named(minded.flag, words) or _is_what_changed(minded, wrong, ours + theirs)
        worse = f"{name} {minded if minded.value == '.' else minded.flag}"
        opening = f"Use {code(f'{name} {asked.flag}')} instead of" if asked else "Do not run"
        return _finding(
            f"{opening} {code(worse)}.", "unsure" if is_plain else "faint", words, wrong, right, worse
        )
    # A flag that nobody named counts only if the call is otherwise the same.
    return _lacked(asked or come[0], wrong, right, words) if asked or (come and not ours) else None


def _is_milder(argument: Argument, gone: list[Argument]) -> bool:
    """As `--force-with-lease` is than `--force`."""
    return any(argument.flag.startswith(f"{'--force' if each.flag == '-f' else each.flag}-") for each in gone)


def _lacked(added: Argument, wrong: Command, right: Command, words: str) -> Finding:
    name = gist(without_runner(wrong))
    shown = str(added) if added.can_be_quoted and names(words, added.value) else added.flag
    certainty: Certainty = "unsure" if is_named(added.flag, words) else "faint"
    if "--dry-run" in right.words:
        return _finding(f"Run {code(f'{name} --dry-run')} before {code(name)}.", "faint", words, wrong, None)
    return _finding(f"Run {code(name)} with {code(shown)}.", certainty, words, wrong, right, name)


def _habits(arguments: list[Argument], command: Command, other: Command, words: str) -> list[Argument]:
    """Another file or message is this task's business, but a flag or "everything here" is a habit."""
    shared = {"", *(word.partition("=")[0] for word in other.words)}

    def is_slight(argument: Argument) -> bool:
        is_minded = is_risky(argument.flag, command) or names(words, argument.flag)
        is_minded |= argument.is_incidental and is_named(argument.flag, words)
        return (argument.is_incidental or (argument.is_the_tasks and bool(argument.value))) and not is_minded

    return [each for each in arguments if each.value == "." or not (each.flag in shared or is_slight(each))]


def _is_what_changed(minded: Argument, wrong: Command, changes: list[Argument]) -> bool:
    """Nothing else did, or it is weighty and the call was aimed at the same things, or at fewer than all."""
    is_weighty = minded.bypasses or is_risky(minded.flag, wrong)
    takes_all = minded.value == "." or minded.flag in ("-A", "--all")
    is_aimed_alike = all(each.flag for each in changes) and not (minded.value and len(minded.words) > 1)
    return takes_all or (is_aimed_alike and (is_weighty or len(changes) == 1))


def _step_first(wrong: Command, before: list[Command], words: str) -> Finding | None:
    """Mostly "not yet", so it is faint."""
    named = [each for each in before if is_named(" ".join(gist(each.words).split()[-1:]), words)]
    if len(named) != 1 or not _ORDERS.search(words):
        return None
    name = gist(without_runner(wrong))
    return _finding(
        f"Run {code(gist(without_runner(named[0])))} before {code(name)}.", "faint", words, wrong, None
    )


def _other_command(wrong: Command, right: Command, words: str, cwd: str) -> Finding | None:
    inner = without_runner(wrong)
    if inner[0] == without_runner(right)[0] and gist(inner) != gist(without_runner(right)):
        return _other_subcommand(wrong, right, words, cwd)
    if not (found := _other_program(wrong, right, words) or _through_something(wrong, right, words)):
        return None
    better, worse, is_plain = found
    text = f"Use {code(better)} instead of {code(worse)}."
    return replace(_finding(text, "unsure" if is_plain else "faint", words, wrong, right), objects_to=worse)


def _other_program(wrong: Command, right: Command, words: str) -> Swap | None:
    inner = without_runner(wrong)
    is_the_same_job = _job(inner) == _job(right.words)
    is_a_rival = are_rivals(inner[0].rpartition("/")[2], right.program)
    if is_a_rival and (is_the_same_job or is_named(right.program, words)):
        return _name_of_a_rival(right, wrong, words), "sudo " * (wrong.program == "sudo") + inner[0], True
    if is_the_same_job and _job(inner) and right.forms[-1][0] != inner[0] and not _ORDERS.search(words):
        return gist(right.words), gist(inner), names(words, gist(right.words))
    return None


def _through_something(wrong: Command, right: Command, words: str) -> Swap | None:
    """As in `./bin/box rake` for `rake`."""
    programs = {*wrong.words[:2], wrong.forms[-1][0]}
    at = next((at for at, word in enumerate(right.words[:MOST_WORDS]) if word in programs), 0)
    if not at or right.words[at].startswith("-") or right.program == wrong.program:
        return None
    is_plain = any(is_named(word, words) for word in right.words[:at])
    if not (is_plain or right.words[at:] in right.forms):
        return None
    if are_rivals(wrong.program, right.program) and wrong.program.endswith("x"):
        return " ".join(right.words[:at]), wrong.program, is_plain
    return " ".join(right.words[: at + 1]), right.words[at], is_plain


def _name_of_a_rival(right: Command, wrong: Command, words: str) -> str:
    if names(words, gist(right.words)):
        return gist(right.words)
    is_a_plugin = right.words[1:2] in (("compose",), ("pip",)) and right.words[1] not in wrong.words[1:]
    return " ".join(right.words[: 1 + is_a_plugin])


def _job(words: tuple[str, ...]) -> str:
    """Empty for a program with one job, such as `grep`."""
    verb = "".join(gist(words).split()[1:][-1:])
    jobs = (job for job, does_it in JOBS.items() if does_it & {words[0], verb})
    return next(jobs, SAME_VERB.get(verb, verb))


def _other_subcommand(wrong: Command, right: Command, words: str, cwd: str) -> Finding | None:
    worse, better = (gist(without_runner(each)).split() for each in (wrong, right))
    gone, come = only_in(wrong, right, cwd), only_in(right, wrong, cwd)
    if len(gone) == 1 and not come and is_named(gone[0].value, words):
        # One of several goals, as in `gradle clean build`.
        goal = f"{worse[0]} {gone[0]}"
        return _finding(f"Do not run {code(goal)}.", "unsure", words, wrong, right, goal)
    shared = {word for word in wrong.words if word in right.words and word[:1] != "-"} - {*worse, *better}
    # `git commit` after a refused `git push` is other work, and no way to push.
    is_the_same_job = (
        bool(shared) or worse[-1] in " ".join(better[1:]) or _job(wrong.words) == _job(right.words)
    )
    if not (worse[1:] and better[1:] and is_the_same_job) or _ORDERS.search(words) or inspects(right):
        return None
    is_asked_for = any(is_named(word, words) for word in better if word not in worse)
    text = f"Use {code(' '.join(better))} instead of {code(' '.join(worse))}."
    return _finding(text, "unsure" if is_asked_for else "faint", words, wrong, right)
