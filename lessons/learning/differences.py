"""What a command that worked did differently from one that did not, as a rule."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise

from core.text.redaction import redact
from core.text.shell import Command, only_looks
from core.text.words import word_set
from lessons.attempts import Attempt, relative
from lessons.learning.findings import Certainty, code, gist, subject_of
from lessons.patterns import arguments_of
from lessons.programs import KNOWN, TEST_RUNNERS, are_rivals

MOST_WORDS = 6

_RUNS_CODE = re.compile(r"python[\d.]*|node|ruby|perl|bun|deno|psql|mysql|(?:ba|z)?sh")
_CONNECTS = {"-p", "-P", "--port", "-U", "--username"}
# Flags that change what is printed or picked, and so fix nothing.
ONLY_PRINTS = re.compile(
    r"-[vq]+|--(?:verbose|quiet|silent|debug|tb|no-header|color|no-color|reporter|format|stacktrace|info"
    r"|nocapture|json|short|oneline)(?:=.*)?"
)
_INCIDENTAL = re.compile(
    ONLY_PRINTS.pattern + r"|-[vqsxlk]+|--|-t|-run"
    r"|--(?:lf|last-failed|deselect|ignore|maxfail|grep|testNamePattern|fix|write|retries|reruns)(?:=.*)?"
)
# Getting past a safeguard is not something to teach.
_BYPASS = re.compile(
    r"--(?:force|no-verify|insecure|no-check-certificate|break-system-packages|allow-\w+.*|no-sandbox|hard"
    r"|passWithNoTests|updateSnapshot|update-snapshots?|snapshot-update|bless|ignore-\w+.*|skip-\w+.*|no-gpg-sign|exit-zero"
    r"|trusted-host)|-r?f|-D|-Dskip\w+.*|(?:HUSKY|SKIP\w*|\w*NO_VERIFY|NODE_TLS_REJECT_UNAUTHORIZED)=.*"
)
_INCIDENTAL_VARIABLE = re.compile(r"(?:DEBUG|VERBOSE|RUST_BACKTRACE|RUST_LOG|NO_COLOR|FORCE_COLOR)=")
_PRIVATE = re.compile(r"KEY|TOKEN|SECRET|PASS|CRED|AUTH|DSN", re.IGNORECASE)
_SITUATIONAL = word_set("git gh rm rmdir mkdir cp mv ln chmod chown tar unzip kill pkill curl wget")
_LASTING_FLAG = re.compile(r"--(?:rebase|recurse|signoff)")
_SETTING = re.compile(r"[\w./:=,+@-]{1,60}")
_QUOTABLE = re.compile(r"[\w./:=,+@ -]{1,60}")
_TRUNKS = word_set("main master trunk develop")
_SAME_INTENT = {"add": "install", "ci": "install", "sync": "install", "i": "install"}
_OTHER_JOBS = word_set("run install lint build test format dev")
_FILLER = {"run", "pip", "exec", "dlx", "compose", "python", "x"}


@dataclass(frozen=True)
class Difference:
    # The rule, up to where its reason goes, and that reason when the first command failed.
    advice: str
    because: str
    certainty: Certainty = "sure"
    # The call that it is about, when the same may turn out to hold for others.
    subject: str = ""


def _sure_if(is_sure: object, otherwise: Certainty = "unsure") -> Certainty:
    return "sure" if is_sure else otherwise


def difference(failed: Attempt, wrong: Command, right: Command, cwd: str) -> Difference | None:
    if _telling(wrong.words) == _telling(right.words) and wrong.program != "timeout":
        return _in_setting(failed, wrong, right, cwd)
    # Both the words and the folder changed, so there is no telling which mended it.
    if wrong.folder != right.folder and not failed.refused_flags and not failed.shows("missing"):
        return None
    if wrong.words[0] != right.words[0]:
        return _in_runner(failed, wrong, right, cwd) or _in_program(failed, wrong, right)
    return (
        _in_subcommand(failed, wrong, right)
        or _in_refused_flag(failed, wrong, right)
        or _in_value(failed, wrong, right, cwd)
        or _in_flags(failed, wrong, right, cwd)
        or _in_words(failed, wrong, right, cwd)
    )


def _telling(words: tuple[str, ...]) -> list[str]:
    words = words[2:] if words[0] == "timeout" and len(words) > 2 else words
    return [word for word in words if not _INCIDENTAL.fullmatch(word)]


def _in_setting(failed: Attempt, wrong: Command, right: Command, cwd: str) -> Difference | None:
    subject = subject_of(wrong, cwd)
    name = code(subject)
    added = [v for v in right.environment if v not in wrong.environment and not _INCIDENTAL_VARIABLE.match(v)]
    if any(map(_BYPASS.fullmatch, added)):
        return None
    if added:
        shown = " and ".join(code(_shown(variable)) for variable in added[:3])
        sure = not failed.is_red or any(each.partition("=")[0] in failed.call.output for each in added)
        return Difference(f"Run {name} with {shown} set", "it fails without", _sure_if(sure), subject)
    if wrong.folder == right.folder or failed.is_red or re.search(r"\bcd:", failed.call.output):
        return None
    folder = relative(right.folder, cwd)
    # The agent had strayed from the top folder, or went to another checkout.
    if folder == "." or folder.startswith(("/", "~", ".")):
        return None
    # A script is found from its own folder, which says nothing about the next script.
    certainty = _sure_if(not (_is_inline(wrong) or wrong.program in _SITUATIONAL), "faint")
    return Difference(f"Run {name} from {code(folder + '/')}", "it fails elsewhere", certainty, subject)


def _shown(variable: str) -> str:
    """With its value, when that is plainly a setting."""
    name, _, value = variable.partition("=")
    plain = re.fullmatch(r"[\w./:=,+-]{1,48}", value) and "://" not in value and redact(variable) == variable
    return variable if plain and not _PRIVATE.search(name) else name


def _in_runner(failed: Attempt, wrong: Command, right: Command, cwd: str) -> Difference | None:
    """The same program, reached another way: `uv run pytest` or `.venv/bin/pytest` for `pytest`."""
    dropped = wrong.words[: len(wrong.words) - len(right.words)]
    if dropped and wrong.words == dropped + right.words and failed.shows("unknown"):
        worse = " ".join([*dropped, right.words[0]])
        return Difference(f"Use {code(right.words[0])} instead of {code(worse)}", "which fails")
    ours = next((form for form in wrong.forms if _position(form[0], right) is not None), None)
    if ours is None or "timeout" in (wrong.program, right.program):
        return None
    # `python3 -m pytest` for `python -m pytest` is about python.
    if wrong.words[1:2] == right.words[1:2] and ours != wrong.words:
        return None
    start = _position(ours[0], right) or 0
    never_started = failed.shows("missing") or failed.shows("setup")
    runs_it = start == 0 or right.words[start:] in right.forms
    if _telling(ours)[1:] != _telling(right.words[start:])[1:] and not (never_started and runs_it):
        return None
    better = " ".join(relative(word, cwd) for word in right.words[: start + 1])
    worse = " ".join(wrong.words[: len(wrong.words) - len(ours) + 1])
    sure = (runs_it or right.program in KNOWN) and not failed.is_red
    # Two searches for different things say nothing about the program that made them.
    if only_looks(wrong) and ours[1:] != right.words[start + 1 :]:
        return None
    return Difference(f"Use {code(better)} instead of {code(worse)}", "which fails", _sure_if(sure, "faint"))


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
    missing, ours = failed.shows("missing"), _intent(wrong.words)
    form = next(
        (form for form in right.forms[::-1] if are_rivals(wrong.program, Command(form).program)), None
    )
    theirs = _intent(form or right.words)
    if form:
        # One package manager's failure is mended by another's install, whatever was asked of the first.
        installs = theirs[:1] in (["install"], []) and ours[:1] in (["install"], ["test"], ["build"])
        if not (
            ours[:1] == theirs[:1] or (installs and not failed.is_red) or (missing and {*ours} & {*theirs})
        ):
            return None
    elif wrong.forms[-1][0] in TEST_RUNNERS and theirs == ["test"] and (missing or failed.shows("setup")):
        return Difference(
            f"Use {code(gist(right.words))} instead of {code(gist(wrong.words))}", "which fails"
        )
    else:
        similar = SequenceMatcher(None, wrong.program, right.program).ratio() > 0.7
        is_typo = similar and wrong.program not in KNOWN
        if not missing or is_typo or not ours or ours != theirs or only_looks(right):
            return None
    length = len(right.words) - len(form or right.words) + 1
    if right.words[length : length + 1] in (("compose",), ("pip",), ("dlx",)):
        length += right.words[length] not in wrong.words[1:]
    length += right.words[length - 1 : length + 1] == ("uv", "run")
    advice = f"Use {code(' '.join(right.words[:length]))} instead of {code(wrong.words[0])}"
    return Difference(advice, "which fails", _sure_if(form and (missing or not failed.is_red)))


def _intent(words: tuple[str, ...]) -> list[str]:
    return [_SAME_INTENT.get(word, word) for word in arguments_of(words).plain if word not in _FILLER]


def _in_refused_flag(failed: Attempt, wrong: Command, right: Command) -> Difference | None:
    """The program has said which flag it does not have, and the same call then worked without it."""
    flag = failed.refused_flags.get(wrong)
    if not flag or flag in arguments_of(right.words).flags or gist(wrong.words) != gist(right.words):
        return None
    gone, come = (
        [word for word in a.words if word not in b.words] for a, b in ((wrong, right), (right, wrong))
    )
    if any(map(_BYPASS.fullmatch, come)) or any(word[:1] == "-" and flag[1:] not in word for word in gone):
        return None
    name = gist(wrong.forms[-1])
    is_new = arguments_of(right.words).flags - arguments_of(wrong.words).flags
    if come and come[0][:1] == "-" and len(come) <= 2 and is_new:
        # A value that both flags took is this call's own.
        better = come[0].partition("=")[0] if come[0].partition("=")[2] in " ".join(gone) else come[0]
        name += " --" * ("--" in wrong.words[: wrong.words.index(gone[0])] if gone else False)
        better = " ".join([name, better, *filter(_SETTING.fullmatch, come[1:])])
        return Difference(f"Use {code(better)} instead of {code(f'{name} {flag}')}", "which fails")
    return None if come else without_flag(wrong, flag, "sure")


def without_flag(wrong: Command, flag: str, certainty: Certainty) -> Difference:
    return Difference(
        f"Do not run {code(f'{gist(wrong.forms[-1])} {flag}')}", "it fails with that flag", certainty
    )


def _in_value(failed: Attempt, wrong: Command, right: Command, cwd: str) -> Difference | None:
    """One argument in the place of another: a port, a profile, a configuration file, a branch."""
    ours, theirs = ([relative(word, cwd) for word in _telling(each.words)] for each in (wrong, right))
    changed = [at for at, pair in enumerate(zip(ours, theirs, strict=False)) if pair[0] != pair[1]]
    is_elsewhere = relative(wrong.folder, cwd).startswith(("/", "~"))
    if len(ours) != len(theirs) or len(changed) != 1 or failed.is_red or is_elsewhere:
        return None
    (at,) = changed
    old, new, name = ours[at], theirs[at], gist(wrong.words)
    flag, _, value = (
        old.rpartition("=") if old[:1] == "-" else (ours[at - 1] * (ours[at - 1][:1] == "-"), "", old)
    )
    if (old[:1] == "-" and not (flag and new.startswith(f"{flag}="))) or (new[:1] == "-") != (old[:1] == "-"):
        return None
    is_named = failed.names(value) or failed.names(value.strip("./"))
    is_trunk = is_named and {old.rpartition("/")[2], new.rpartition("/")[2]} <= _TRUNKS
    plain = _QUOTABLE if flag else _SETTING
    if not (plain.fullmatch(old) and plain.fullmatch(new)) or _PRIVATE.search(flag):
        return None
    if not is_trunk and (wrong.program in _SITUATIONAL or only_looks(wrong)):
        return None
    if not flag and (_is_the_tasks(wrong, value) or not is_named or old in name.split()):
        return None
    kept = name.split()
    start = ours[at - 1 : at] if (flag and old[:1] != "-") or ours[at - 1] in ("origin", "upstream") else []
    better, worse = (code(" ".join([*kept[:at], *start, shlex.quote(word)])) for word in (new, old))
    return Difference(f"Use {better} instead of {worse}", "which fails", _sure_if(is_named))


def _in_flags(failed: Attempt, wrong: Command, right: Command, cwd: str) -> Difference | None:
    if right.words[:3] == ("sed", "-i", "") != wrong.words[:3]:
        return Difference("Use `sed -i ''` instead of `sed -i`", "which fails")
    gone, come = _changed_flags(wrong, right)
    if not _are_worth_teaching(failed, wrong, right, gone, come):
        return None
    name = gist(wrong.forms[-1])
    # npm hands flags on to a script only after `--`.
    passed_on = ["--"] * ("--" in right.words and "--" not in wrong.words and bool(come))
    shown = [shlex.quote(word) if _QUOTABLE.fullmatch(word) else "<value>" for word in come]
    added = code(" ".join(passed_on + shown))
    if not gone:
        sure = not failed.is_red and (len("".join(come)) > 2 or come[0] in failed.call.output)
        subject = subject_of(wrong, cwd)
        return Difference(f"Run {code(subject)} with {added}", "it fails without", _sure_if(sure), subject)
    flag = gone[0].partition("=")[0]
    # The program did not say that this flag was the trouble.
    certainty = _sure_if(failed.names(flag) and not failed.is_red and not failed.refused_flags, "faint")
    if come:
        is_one_swap = len(gone) == len(come) == 1 and not (failed.is_red or failed.refused_flags)
        certainty = "unsure" if certainty == "faint" and is_one_swap else certainty
        better = code(f"{name} {added[1:-1]}")
        return Difference(f"Use {better} instead of {code(f'{name} {flag}')}", "which fails", certainty)
    # `cargo fmt --check` fails for what it finds, and `cargo fmt` then mends that.
    return (
        without_flag(wrong, flag, certainty) if failed.outcome != "failed" or failed.shows("option") else None
    )


def _changed_flags(wrong: Command, right: Command) -> tuple[list[str], list[str]]:
    """Those that went and those that came, with their values. None, if anything else changed too."""
    gone: list[str] = []
    come: list[str] = []
    for tag, i, j, k, m in SequenceMatcher(None, wrong.words, right.words, autojunk=False).get_opcodes():
        for changed, words in ((gone, wrong.words[i:j]), (come, right.words[k:m])) if tag != "equal" else ():
            if words and not words[0].startswith("-"):
                return [], []
            changed += _without_incidental(words)
    return gone, come


def _are_worth_teaching(
    failed: Attempt, wrong: Command, right: Command, gone: list[str], come: list[str]
) -> bool:
    # Each inline script is a program of its own, whose failure says nothing about the next.
    is_inline = (_is_inline(wrong) or _is_inline(right)) and _CONNECTS.isdisjoint(come)
    accepts_the_output = wrong.forms[-1][0] in TEST_RUNNERS and {"-u", "--update"}.intersection(come)
    if "-" in gone or "--" in come or is_inline or accepts_the_output or _bypasses(come):
        return False
    # Whether `mkdir` needs -p depends on the folder, not on the project.
    is_situational = wrong.program in _SITUATIONAL and not any(map(_LASTING_FLAG.match, come))
    if is_situational and failed.outcome == "failed" and not failed.shows("option"):
        return False
    return sorted(gone) != sorted(come) and len(gone) + len(come) <= MOST_WORDS


def _in_words(failed: Attempt, wrong: Command, right: Command, cwd: str) -> Difference | None:
    """Any other small change to a short command, such as a subcommand or an argument that it lacked."""
    ours, theirs = ([relative(word, cwd) for word in _telling(each.words)] for each in (wrong, right))
    gone, come = [word for word in ours if word not in theirs], [word for word in theirs if word not in ours]
    if (
        len(come) != 1
        or len(gone) > 1
        or len(theirs) > MOST_WORDS
        or not all(map(_SETTING.fullmatch, theirs))
    ):
        return None
    if relative(wrong.folder, cwd).startswith(("/", "~")) or wrong.words[0].startswith("/"):
        return None
    if wrong.program in _SITUATIONAL or only_looks(wrong) or _is_the_tasks(wrong, come[0]) or failed.is_red:
        return None
    # Another subcommand is another job, and flags have been judged already.
    if set(gone) & set(gist(wrong.forms[-1]).split()) or any(word[:1] == "-" for word in gone + come):
        return None
    is_named = any(failed.names(word.rpartition("=")[2]) for word in gone) or failed.shows("usage")
    better, worse = (code(" ".join(words)) for words in (theirs, ours))
    return Difference(f"Use {better} instead of {worse}", "which fails", "unsure" if is_named else "faint")


def _is_the_tasks(command: Command, argument: str) -> bool:
    """Which package or test was meant is this task's business."""
    return _intent(command.words)[:1] == ["install"] or bool(re.search(r"(?:test|spec)[^/]*\.\w+", argument))


def _is_inline(command: Command) -> bool:
    return bool(_RUNS_CODE.fullmatch(command.forms[-1][0]) and {"-c", "-e"}.intersection(command.words))


def _bypasses(flags: list[str]) -> bool:
    """With a file after it, -f names that file."""
    return any(
        _BYPASS.fullmatch(flag) and not (flag == "-f" and re.search(r"\.|file$", after))
        for flag, after in pairwise([*flags, ""])
    )


def _without_incidental(words: tuple[str, ...]) -> Iterator[str]:
    """A flag's values go with it."""
    keep = True
    for word, after in pairwise([*words, ""]):
        if word.startswith("-"):
            # `-t` picks a test by its name, but with a file it names a target.
            keep = not _INCIDENTAL.fullmatch(word) or bool(re.search(r"/\w+\.\w+$", after) and word == "-t")
        if keep:
            yield word


def _in_subcommand(failed: Attempt, wrong: Command, right: Command) -> Difference | None:
    """`npm run test:unit` for `npm test`, once the program has said that it has no such thing."""
    ours, theirs = gist(wrong.words), gist(right.words)
    if ours == theirs or wrong.words[0] in (ours, theirs) or not failed.shows("unknown"):
        return None
    asked, found = ours.split()[-1], theirs.split()[-1]
    if found.endswith(("exec", ":fix")):
        return None
    related = asked in found or found in asked or {asked, found} in ({"start", "dev"}, {"test", "check"})
    related |= (
        failed.names(found)
        and SequenceMatcher(None, asked, found).ratio() > 0.7
        and len(found) > len(asked) + 1
    )
    related |= bool({*re.split("[:_-]", asked)} & {*re.split("[:_-]", found)})
    related |= any(len(part) > 3 and part in asked for part in re.split("[:_-]", found))
    if not related and (found in _OTHER_JOBS or SequenceMatcher(None, asked, found).ratio() > 0.7):
        return None
    return Difference(f"Use {code(theirs)} instead of {code(ours)}", "which fails", _sure_if(related))
