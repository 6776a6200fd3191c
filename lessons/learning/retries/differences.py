"""What a command that worked did differently from one that failed, and whether that will hold next time.

Most retries mend only the call in hand. A change is sure when the error and the change both speak of how
the project is set up; with less to go on, it waits until it happens again.
"""

import re

from core.text.redaction import redact
from core.text.shell import Command
from lessons.attempts import Attempt, relative
from lessons.learning.arguments import is_private, only_in
from lessons.learning.naming import code, gist, subject_of, without_runner
from lessons.learning.retries.advice import Difference, weighed
from lessons.learning.retries.flags import in_arguments, in_refused_flag
from lessons.learning.retries.programs import in_program, in_runner, in_subcommand, in_wrapper
from lessons.learning.routine import SCRATCH, is_one_off, is_routine

_INCIDENTAL_VARIABLE = re.compile(
    r"\w*(?:DEBUG|VERBOSE|TRACE|LOG|LOG_LEVEL|COLOR|PAGER|TIMEOUT|SEED)\w{0,3}="
)
_BYPASSING_VARIABLE = re.compile(r"(?:HUSKY|\w*(?:SKIP|NO_VERIFY|UNAUTHORIZED|INSECURE|UPDATE|FORCE)\w*)=")


def difference(failed: Attempt, wrong: Command, right: Command, cwd: str) -> Difference | None:
    if "timeout" in (wrong.program, right.program) and not failed.shows("missing"):
        return None
    # Both the words and the folder changed, so there is no telling which mended it.
    is_moved = wrong.folder != right.folder and not (failed.refused_flags or failed.shows("missing"))
    if wrong.words[0] != right.words[0]:
        found = in_wrapper(failed, wrong, right) or in_runner(failed, wrong, right, cwd)
        return None if is_moved else found or in_program(failed, wrong, right)
    gone, come = only_in(wrong, right, cwd), only_in(right, wrong, cwd)
    if wrong in failed.refused_flags:
        return in_refused_flag(failed, wrong, right, gone, come)
    gone, come = ([each for each in found if not each.is_incidental] for found in (gone, come))
    if not (gone or come):
        return _in_variable(failed, wrong, right, cwd) or _in_folder(failed, wrong, right, cwd)
    if is_moved or any(each.bypasses for each in come):
        return None
    return in_subcommand(failed, wrong, right) or in_arguments(failed, wrong, right, gone, come, cwd)


def _in_variable(failed: Attempt, wrong: Command, right: Command, cwd: str) -> Difference | None:
    added = [v for v in right.environment if v not in wrong.environment and not _INCIDENTAL_VARIABLE.match(v)]
    if not added or any(map(_BYPASSING_VARIABLE.match, added)):
        return None
    named = [each for each in added if failed.names(each.partition("=")[0])]
    # Those that the error does not ask for came along for the task. One set to nothing was taken away.
    added = named or added
    if any(each.endswith("=") for each in added):
        return None
    subject = subject_of(wrong, cwd)
    shown = " and ".join(code(_shown(variable)) for variable in list(dict.fromkeys(added))[:3])
    is_for_now = any(re.search(rf"^CI=|{SCRATCH.pattern}", each) for each in added) or is_one_off(wrong)
    is_routine_call = is_routine(wrong)
    reasons = 1 + bool(named) + failed.shows("unready") + (is_routine_call and not failed.is_code_at_fault)
    certainty = weighed(reasons, (not is_routine_call) + 2 * is_for_now)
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
    if is_astray or failed.is_code_at_fault or re.search(r"\bcd:", failed.call.output):
        return None
    subject = subject_of(wrong, cwd)
    # A script or a test is found from its own folder, which says nothing about the next one.
    is_general = is_routine(wrong) and subject == gist(without_runner(wrong))
    certainty = weighed(1 + failed.shows("unready"), 2 * (not is_general))
    return Difference(
        f"Run {code(subject)} from {code(folder + '/')}", "it fails elsewhere", certainty, subject
    )
