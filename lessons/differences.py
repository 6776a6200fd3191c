"""What a command that worked did differently from one that did not, as a rule."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher

from lessons.attempts import Attempt, relative
from lessons.findings import code, gist
from lessons.patterns import arguments_of
from lessons.programs import KNOWN, are_rivals
from memory.redaction import redact
from memory.shell import Command, only_looks

# Flags that change what is printed or picked, and so fix nothing.
_INCIDENTAL = re.compile(
    r"-[vqsxlk]+|--(?:verbose|quiet|silent|debug|tb|no-header|color|no-color|reporter|lf|last-failed"
    r"|deselect|ignore|maxfail|grep|testNamePattern|stacktrace|info|nocapture|json|short|oneline|fix|write"
    r"|retries|reruns)(?:=.*)?|--|-t|-run"
)
# Getting past a safeguard is not something to teach.
_BYPASS = re.compile(
    r"--(?:force|no-verify|insecure|no-check-certificate|break-system-packages|allow-\w+.*|no-sandbox|hard"
    r"|passWithNoTests|updateSnapshot|update-snapshots?|ignore-\w+.*|skip-\w+.*|no-gpg-sign|exit-zero"
    r"|trusted-host)|-r?f|-D|-Dskip\w+.*|(?:HUSKY|SKIP\w*|\w*NO_VERIFY|NODE_TLS_REJECT_UNAUTHORIZED)=.*"
)
_INCIDENTAL_VARIABLE = re.compile(r"(?:DEBUG|VERBOSE|RUST_BACKTRACE|RUST_LOG|NO_COLOR|FORCE_COLOR)=")
_PRIVATE = re.compile(r"KEY|TOKEN|SECRET|PASS|CRED|AUTH|DSN", re.IGNORECASE)
_PREPARES = re.compile(r"(?:source|\.) \S+$|(?:nvm|fnm|rvm|sdk) use|(?:conda|mamba|pyenv) (?:activate|shell)")
_SAME_INTENT = {"add": "install", "ci": "install", "sync": "install", "i": "install"}
_FILLER = {"run", "pip", "exec", "dlx", "compose", "python", "x"}


@dataclass(frozen=True)
class Difference:
    # The rule, up to where its reason goes, and that reason when the first command failed.
    advice: str
    because: str
    sure: bool = True


def difference(
    failed: Attempt, wrong: Command, worked: Attempt, right: Command, cwd: str
) -> Difference | None:
    if wrong.words == right.words or _same_but_for_noise(wrong, right):
        return _in_setting(failed, wrong, worked, right, cwd)
    if wrong.words[0] != right.words[0]:
        return _in_runner(wrong, right, cwd) or _in_program(failed, wrong, right)
    return _in_flags(failed, wrong, right) or _in_subcommand(failed, wrong, right)


def _same_but_for_noise(wrong: Command, right: Command) -> bool:
    return _telling(wrong.words) == _telling(right.words)


def _telling(words: tuple[str, ...]) -> list[str]:
    return [word for word in words if not _INCIDENTAL.fullmatch(word)]


def _in_setting(
    failed: Attempt, wrong: Command, worked: Attempt, right: Command, cwd: str
) -> Difference | None:
    name = code(gist(wrong.words))
    added = [v for v in right.environment if v not in wrong.environment and not _INCIDENTAL_VARIABLE.match(v)]
    if any(map(_BYPASS.fullmatch, added)):
        return None
    if added:
        shown = " and ".join(code(_shown(variable)) for variable in added[:3])
        return Difference(f"Run {name} with {shown} set", "it fails without", not failed.shows("red"))
    before = {str(command) for command in failed.commands}
    for earlier in worked.commands[: worked.commands.index(right)]:
        if _PREPARES.match(str(earlier)) and str(earlier) not in before:
            return Difference(f"Run {code(earlier)} before {name}", "it fails otherwise")
    if wrong.folder == right.folder or re.search(r"\bcd:", failed.call.output):
        return None
    folder = relative(right.folder, cwd)
    if folder == "." or f"{cwd}/".startswith(f"{folder}/"):
        return Difference(f"Run {name} from the project's top folder", "it fails further down", False)
    # A script is found from its own folder, which says nothing about the next script.
    names_a_file = any(re.search(r"\w\.\w+$", word) for word in wrong.words if word not in name)
    sure = not (folder.startswith(("/", "~", "..")) or names_a_file or failed.shows("red"))
    return Difference(f"Run {name} from {code(folder + '/')}", "it fails elsewhere", sure)


def _shown(variable: str) -> str:
    """With its value, when that is plainly a setting."""
    name, _, value = variable.partition("=")
    plain = re.fullmatch(r"[\w./:=,+-]{1,48}", value) and "://" not in value and redact(variable) == variable
    return variable if plain and not _PRIVATE.search(name) else name


def _in_runner(wrong: Command, right: Command, cwd: str) -> Difference | None:
    """`uv run pytest` for `pytest`, or `.venv/bin/python` for `python`."""
    ours, theirs = _telling(wrong.words), _telling(right.words)
    start = len(theirs) - len(ours)
    if start < 0 or theirs[start + 1 :] != ours[1:] or theirs[start].rpartition("/")[2] != wrong.program:
        return None
    better = " ".join(relative(word, cwd) for word in theirs[: start + 1])
    if right.program in ("sudo", "doas"):
        name = gist(wrong.words)
        return Difference(
            f"Use {code(f'{right.program} {name}')} instead of {code(name)}", "which fails", False
        )
    sure = start == 0 or len(right.forms) > 1 or right.program in KNOWN
    return Difference(f"Use {code(better)} instead of {code(wrong.words[0])}", "which fails", sure)


def _in_program(failed: Attempt, wrong: Command, right: Command) -> Difference | None:
    missing = failed.shows("missing")
    inner = Command(right.forms[-1])
    rivals = are_rivals(wrong.program, right.program) or are_rivals(wrong.program, inner.program)
    ours, theirs = _intent(wrong.words), _intent(right.words if len(right.forms) == 1 else inner.words)
    if rivals:
        alike = (
            ours[:1] == theirs[:1] or ours == _intent(right.words) or (missing and bool({*ours} & {*theirs}))
        )
        if not (alike or (ours == ["install"] and not theirs)):
            return None
    elif wrong.forms[-1] != inner.words:
        is_typo = (
            SequenceMatcher(None, wrong.program, right.program).ratio() > 0.7 and wrong.program not in KNOWN
        )
        if not missing or is_typo or not ours or ours != theirs or only_looks(right):
            return None
    better = list(right.words[: len(right.words) - len(inner.words) + 1])
    if not are_rivals(wrong.program, inner.program) and len(better) > 1 and rivals:
        better.pop()
    if right.words[1:2] in (("compose",), ("pip",), ("dlx",)) and right.words[1] not in wrong.words[1:]:
        better = list(right.words[:2])
    worse = wrong.words[: len(wrong.words) - len(wrong.forms[-1])] if wrong.forms[-1] == inner.words else ()
    if worse:
        better = list(right.words[: len(right.words) - len(inner.words)]) or better
    if worse and are_rivals(worse[0], better[0]) and worse[1:] == tuple(better[1:]):
        worse, better = worse[:1], better[:1]
    advice = f"Use {code(' '.join(better))} instead of {code(' '.join(worse) or wrong.words[0])}"
    return Difference(advice, "which fails", rivals and (missing or not failed.shows("red")))


def _intent(words: tuple[str, ...]) -> list[str]:
    return [_SAME_INTENT.get(word, word) for word in arguments_of(words).plain if word not in _FILLER]


def _in_flags(failed: Attempt, wrong: Command, right: Command) -> Difference | None:
    gone: list[str] = []
    come: list[str] = []
    for tag, i, j, k, m in SequenceMatcher(None, wrong.words, right.words, autojunk=False).get_opcodes():
        for changed, words in ((gone, wrong.words[i:j]), (come, right.words[k:m])):
            if tag != "equal" and words and not words[0].startswith("-"):
                return None
            changed += words if tag != "equal" and not _INCIDENTAL.fullmatch("".join(words[:1])) else ()
    name = gist(wrong.words)
    # Each inline script is a program of its own, whose failure says nothing about the next.
    if "-" in gone or any(" " in word for word in gone + come):
        return None
    if sorted(gone) == sorted(come) or any(map(_BYPASS.fullmatch, come)) or len(gone) + len(come) > 5:
        return None
    if name != gist(right.words):
        name = wrong.words[0]
    added = code(" ".join(word for word in come if re.fullmatch(r"[\w./:=,+@-]{1,48}", word)))
    if not gone:
        sure = not failed.shows("red") and (len(come) == 1 or come[0].lstrip("-") in failed.call.output)
        return Difference(f"Run {code(name)} with {added}", "it fails without", sure)
    refused = failed.shows("option")
    if not (refused or failed.outcome != "failed" or come):
        return None
    worse = code(f"{name} {gone[0].partition('=')[0]}")
    if come:
        return Difference(f"Use {code(f'{name} {added[1:-1]}')} instead of {worse}", "which fails", refused)
    return Difference(f"Do not run {worse}", "it fails with that flag", refused)


def _in_subcommand(failed: Attempt, wrong: Command, right: Command) -> Difference | None:
    """`npm run test:unit` for `npm test`, once the program has said that it has no such thing."""
    ours, theirs = gist(wrong.words), gist(right.words)
    if ours == theirs or wrong.words[0] in (ours, theirs) or not failed.shows("unknown"):
        return None
    asked, found = ours.split()[-1], theirs.split()[-1]
    related = asked in found or found in asked or {asked, found} in ({"start", "dev"}, {"test", "check"})
    if not related and (found in ("run", "install") or SequenceMatcher(None, asked, found).ratio() > 0.7):
        return None
    return Difference(f"Use {code(theirs)} instead of {code(ours)}", "which fails", related)
