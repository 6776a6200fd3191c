"""A shell command line as the simple commands that it runs."""

import posixpath
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from core.text.words import word_set

# A call is judged by its start: what follows is a script or a file's content.
LONGEST_LINE = 8000

_HEREDOC = re.compile(r"(?<!<)<<-?\s*(['\"]?)(\w+)\1([^\n]*)\n.*?(?:\n\s*\2[ \t]*(?=\n|\Z)|\Z)", re.DOTALL)
_WORD = r"""(?:[^\s'"\\;&|()<>`]+|'[^']*'?|"(?:[^"\\]|\\.)*"?|\\.)+"""
# shlex cannot tell a quoted `&&` from an operator, and raises on an unclosed quote.
_TOKEN = re.compile(
    rf"\#[^\n]*|\\\n|(?:\d|&)?[<>]+&?[ \t]*(?:{_WORD})?|(?P<operator>[;&|()`\n])|(?P<word>{_WORD})", re.DOTALL
)
_QUOTING = re.compile(r"""'([^']*)'?|"((?:[^"\\]|\\.)*)"?|\\(.)""", re.DOTALL)
ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_KEYWORDS = {"if", "then", "else", "elif", "do", "done", "fi", "while", "until", "!", "{", "}", "env", "time"}
_SHELLS = {"bash", "sh", "zsh"}
# Programs that run the command which follows them.
_RUNNER = re.compile(
    r"(?:sudo(?: -[ug] \S+)?|doas|nohup|nice|exec|command(?! -[vV])|xargs(?: -[nIP] \S+)?"
    r"|g?timeout(?: -\S+)* \S+|npx|bunx|uvx|corepack|xvfb-run|(?:uv|poetry|pipenv|pdm|hatch|pipx|conda) run"
    r"|(?:bundle|pnpm|npm|yarn) exec|(?:pnpm|yarn) dlx|python[\d.]* -m"
    r"|(?:ba|z)?sh(?= [^-]))(?: -\S+)*(?: \w+=\S*)* (?=\S)"
)
# They only look, and their failure is an answer: no such file, no match.
LOOKING = word_set("""
    ls cat head tail grep rg ag egrep find fd which type whereis command test [ [[ stat file wc diff cmp pwd
    tree echo printf printenv sort uniq cut tr nl less more du df ps pgrep lsof true false sleep date tee
    awk jq whoami id uname cd pushd popd export set for
""")
_GIT_LOOKING = {"status", "diff", "log", "show", "ls-files", "rev-parse", "grep", "blame", "remote"}
_ASKING = {"--help", "-h", "--version", "-V", "help", "--dry-run", "--list", "--collect-only"}


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]
    # NAME=value, set in front of it or exported earlier in the line.
    environment: tuple[str, ...] = ()
    folder: str = "."

    @property
    def program(self) -> str:
        return self.words[0].rpartition("/")[2]

    @cached_property
    def forms(self) -> list[tuple[str, ...]]:
        """Itself, then what it runs: `sudo python -m pip` is also `python -m pip` and `pip`."""
        forms = [self.words]
        while len(words := forms[-1]) > 1:
            head = [words[0].rpartition("/")[2], *(word.replace(" ", "_") for word in words[1:12])]
            runner = _RUNNER.match(" ".join(head))
            if not runner:
                break
            forms.append(words[runner[0].count(" ") :])
        return forms

    def __str__(self) -> str:
        return shlex.join(self.words)


def commands_in(line: str, folder: str = ".") -> list[Command]:
    """`cd` is among them, and has moved the folder of itself and of those after it."""
    commands: list[Command] = []
    exported: list[str] = []
    for words in _simple_commands(line):
        environment = list(exported)
        while words and (words[0] in _KEYWORDS or ASSIGNMENT.match(words[0])):
            if (word := words.pop(0)) not in _KEYWORDS:
                environment.append(word)
        if not words or not words[0]:
            continue
        if words[0] == "export":
            exported += filter(ASSIGNMENT.match, words[1:])
        elif words[0] in ("cd", "pushd") and words[1:]:
            folder = posixpath.normpath(posixpath.join("" if words[-1][:1] == "~" else folder, words[-1]))
        if words[0].rpartition("/")[2] in _SHELLS and len(words) > 2 and re.fullmatch(r"-\w*c", words[1]):
            commands += commands_in(words[2], folder)
        else:
            commands.append(Command(tuple(words), tuple(environment), folder))
    return commands


def only_looks(command: Command) -> bool:
    words = command.words
    if command.program == "git" and words[1:2] and words[1] in _GIT_LOOKING:
        return True
    reads = command.program == "sed" and "-n" in words
    return command.program in LOOKING or reads or only_asks(command)


def only_asks(command: Command) -> bool:
    """For help or a version."""
    return not _ASKING.isdisjoint(command.words) or command.words[1:] == ("-v",)


def _simple_commands(line: str) -> Iterator[list[str]]:
    words: list[str] = []
    for token in _TOKEN.finditer(_HEREDOC.sub(r"\3", line[:LONGEST_LINE])):
        if token["word"]:
            words.append(_QUOTING.sub(lambda quoted: quoted[quoted.lastindex or 0], token["word"]))
        elif token["operator"]:
            yield words
            words = []
    yield words
