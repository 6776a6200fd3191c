"""What a lesson calls a command: the part of it that will be the same next time."""

import posixpath
import re
from itertools import pairwise, takewhile

from core.text.redaction import redact
from core.text.shell import Command, only_looks
from core.text.words import word_set
from lessons.attempts import relative
from lessons.programs import KNOWN, SUBCOMMANDS, TEST_RUNNERS

# What follows one of these is a subcommand or a script, whatever it is called.
_TAKES_A_NAME = word_set("""
    run exec -m make just task yarn pnpm rake rails manage.py artisan git gh pr issue release gradle gradlew
    mvn mvnw mix helm kubectl alembic prisma terraform tofu docker compose cargo go dotnet flutter aws gcloud
    workspace dbt ng sbt swift composer xcodebuild ef
""")
_VERBS = SUBCOMMANDS | word_set("compile analyse analyze validate verify package assemble launch serve")
_WHOLE_PROJECT = re.compile(r"\.?/?(?:\.\.\.|tests?|specs?|src)?/?")
_CHOOSES_A_PART = word_set("--project --workspace --package --test -pl -tags --tags")
_RISKY_FLAG = re.compile(
    r"--(?:force|hard|no-verify|amend|global|all|volumes|prod|update\S*)|--?auto-approve"
)
_RISKY_LETTERS = "rRfdxDAgv"
_TAKES_RISKY_LETTERS = re.compile(r"(?:rm|npm|git (?:add|push|clean|branch|checkout|rm|tag)|.* down)\b")


def gist(words: tuple[str, ...]) -> str:
    """`npm run build` of `npm run build -- --watch`, and `git push` of `git -C web push`."""
    # `+nightly` chooses a toolchain.
    kept, rest = [words[0]], tuple(word for word in words[1:] if word[:1] != "+")
    if rest and rest[0].startswith("-") and rest[0] != "-m":
        rest = _after_the_flags(rest) if words[0].rpartition("/")[2] in _TAKES_A_NAME else ()
    if rest[:1] == ("compose",) and "".join(rest[1:2]).startswith("-"):
        rest = ("compose", *_after_the_flags(rest[1:]))
    for word in rest[:3]:
        follows = kept[-1].rpartition("/")[2]
        is_name = follows in _TAKES_A_NAME and re.fullmatch(r"(?:@[\w-]+/)?:?\w[\w:.-]*", word)
        is_python = word in ("-m", "manage.py", "artisan") and len(kept) == 1
        if not (word in _VERBS or is_python or is_name):
            break
        kept.append(word)
    return " ".join(kept)


def _after_the_flags(words: tuple[str, ...]) -> tuple[str, ...]:
    """What follows a flag is its value, unless it is the one well-known subcommand there."""
    for at, (before, word) in enumerate(pairwise(words), 1):
        is_the_verb = (
            word in _VERBS and _VERBS.isdisjoint(words[at + 1 : at + 2]) and before not in _CHOOSES_A_PART
        )
        if word[:1] != "-" and (is_the_verb or before[:1] != "-" or "=" in before):
            return words[at:]
    return ()


def with_flag(command: Command, flag: str) -> str:
    """The flag in its place: `git -C`, `git push -f`, `npm test -- --serial`."""
    words = without_runner(command)
    before = list(takewhile(lambda word: word.partition("=")[0] != flag, words))
    return " ".join(
        [*(word for word in gist(words).split() if word in before), *["--"] * ("--" in before), flag]
    )


def without_runner(command: Command) -> tuple[str, ...]:
    """A runner does not change what a command needs, and a lesson meets the command behind any."""
    outer, inner = command.forms[-2:][0], command.forms[-1]
    # A module of the project's is no program by itself.
    return outer if outer[1:2] == ("-m",) and inner[0] not in KNOWN else inner


def chooses_a_part(flag: str, program: str) -> bool:
    """Whether the flag says which package or suite the command works on."""
    own = {"pnpm": ("--filter", "-F"), "turbo": ("--filter",), "cargo": ("-p",), "pytest": ("-m",)}
    return flag in _CHOOSES_A_PART or flag in own.get(program, ())


def subject_of(command: Command, cwd: str = "") -> str:
    """The command with the part of the project that it was aimed at: `pytest tests/integration`."""
    words = without_runner(command)
    name, kept = gist(words).split(), [words[0]]
    for before, word in pairwise(words):
        if not re.fullmatch(r"[\w@./=:-]+", word) or "://" in word:
            continue
        if chooses_a_part(before, words[0]):
            kept += [before, word]
        elif word in name or ("=" in word and chooses_a_part(word.partition("=")[0], words[0])):
            kept.append(word)
        elif target := _target(before, relative(word.partition("::")[0], cwd)):
            # A program that Naseem does not know may have a subcommand too.
            subcommand = words[1:2] if len(kept) == 1 and re.fullmatch(r"[a-z]+", words[1]) else ()
            return " ".join([*kept, *subcommand, target])
    return " ".join(kept)


def _target(before: str, path: str) -> str:
    is_a_path = re.search(r"/|\w\.[A-Za-z]+$", path) and path[0] not in "-@/"
    is_a_value = before[:1] == "-" and not re.fullmatch("-[vqxs]+|--", before)
    if not is_a_path or is_a_value or _WHOLE_PROJECT.fullmatch(path):
        return ""
    folder = posixpath.dirname(path.rstrip("/"))
    # The tests of one folder have the same needs; the scripts of one do not.
    is_a_test = re.search(r"(?:test|spec)[^/]*\.\w+$", path) and not _WHOLE_PROJECT.fullmatch(folder)
    return folder if is_a_test else path.rstrip("/")


def is_risky(flag: str, command: Command) -> bool:
    # Elsewhere -f names a file, and -d a database.
    shorts = _RISKY_LETTERS if _TAKES_RISKY_LETTERS.match(gist(command.forms[-1])) else ""
    shorts += "u" * (command.forms[-1][0] in TEST_RUNNERS)
    return bool(_RISKY_FLAG.fullmatch(flag) or (flag[:1] == "-" and flag[1:] and {*flag[1:]} <= {*shorts}))


def risky_gist(command: Command) -> str:
    """With the flags that make it something to refuse: `git push --force`."""
    if only_looks(command):
        # Nobody minds `cat`, only what it is pointed at.
        return " ".join([word for word in command.words if re.fullmatch(r"[\w./~][\w./-]*", word)][:3])
    inner = without_runner(command)
    flags = [word for word in inner[1:] if is_risky(word, command)]
    if not flags and inner[:2] == ("git", "push") and inner[-1] in ("main", "master"):
        return " ".join(inner)
    return " ".join([*["sudo"] * (command.program == "sudo"), gist(inner), *flags[:2]])


def code(text: object, most: int = 120) -> str:
    line = " ".join(redact(str(text)).replace("`", "'").split())
    return f"`{line}`" if len(line) <= most else f"`{line[: most - 1]}…`"


def quoted(command: Command, cwd: str) -> str:
    """For the evidence. A variable's value may be a secret."""
    folder = relative(command.folder, cwd)
    names = (f"{variable.partition('=')[0]}=…" for variable in dict.fromkeys(command.environment))
    return code(" ".join([*names, str(command)])) + (f" in {code(folder)}" if folder != "." else "")
