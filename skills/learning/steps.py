"""A turn as the steps that it took: commands that did something and succeeded. Output is never read."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from agents.turn import Turn
from core.text.redaction import redact
from core.text.shell import Command, commands_in, only_looks
from core.text.words import word_set

LONGEST_STEP = 300

_INTERPRETER = re.compile(r"python[\d.]*|node|ruby|perl|php|tsx|ts-node|bash|sh|zsh")
_SUBCOMMAND = re.compile(r"[a-z][a-z:_-]*")
_HAS_A_SECOND_LEVEL = word_set("run compose pr release issue workflow s3 ecr rollout mod db pip image repo")
_FILE_PROGRAMS = word_set("mkdir rm cp mv touch chmod ln sed perl kill source . open apply_patch curl wget")
_TAKES_NO_SUBCOMMAND = _FILE_PROGRAMS | word_set("pytest mypy black eslint psql createdb dropdb pg_dump ssh")
_EVERYDAY = re.compile(
    r"git(?! tag| cherry-pick| subtree| submodule| bisect)\b.*|gh (?:pr|issue|run|api)\b.*"
    r"|(?:pytest|unittest|tox|jest|vitest|rspec|ruff|mypy|pyright|black|flake8|isort|eslint|prettier|tsc"
    r"|gofmt|rubocop|pre-commit|golangci-lint|make|yarn)|ruff .*|pre-commit .*|(?:vitest|jest) .*"
    r"|.* (?:tests?|lint|check|typecheck|type-check|fmt|format|vet|clippy|build|install|ci|i|add|sync|tidy"
    r"|dev|start|run)(?::\S+)?"
)
_INSPECTS = re.compile(
    r".* (?:ls|list|ps|get|view|show|status|logs?|describe|images|inspect|info|top|diff|outdated|why|env)"
)
_TRIMS_OUTPUT = re.compile(r"\s*2>&1|\s*\|\s*(?:tail|head)\b[^|;&]*")
_VERSION = re.compile(r"\d+(?:\.\d+){1,3}")


@dataclass(frozen=True)
class Step:
    # The part that is the same every time: `git tag` of `git tag v1.2`.
    signature: str
    text: str


def steps_of(turn: Turn) -> list[Step]:
    steps: list[Step] = []
    folder = "."
    for call in turn.calls:
        if call.command and call.outcome == "ok":
            line = _TRIMS_OUTPUT.sub("", call.command).strip()
            commands = commands_in(line, call.folder or folder)
            steps += _steps(line, commands, turn.cwd)
            # Codex starts each command afresh; Claude Code's shell stays where it was left.
            folder = commands[-1].folder if commands and turn.agent != "codex" else "."
    return steps


def is_everyday(signature: str) -> bool:
    """Testing, linting and committing end most tasks, so they alone make no procedure."""
    return is_housekeeping(signature) or (bool(_EVERYDAY.fullmatch(signature)) and "docker" not in signature)


def is_housekeeping(signature: str) -> bool:
    is_plain_git = signature.startswith("git") and _EVERYDAY.fullmatch(signature)
    return bool(signature in _FILE_PROGRAMS or is_plain_git or _INSPECTS.fullmatch(signature))


def generalised(texts: Sequence[str]) -> str:
    """The first text, with a placeholder wherever the runs differed."""
    if len(set(texts)) == 1:
        return texts[0]
    versioned = [_VERSION.sub("<version>", text) for text in texts]
    runs = [re.findall(r"""(?:'[^']*'|"[^"]*"|\S)+""", text) for text in versioned]
    alike = [words for words in runs if len(words) == len(runs[0])]
    return " ".join(_placeholder(column) for column in zip(*alike, strict=True))


def _placeholder(words: Sequence[str]) -> str:
    if len(set(words)) == 1:
        return words[0]
    start = re.sub(r"[^/=:]*$", "", posixpath.commonprefix(list(words)))
    return "'<text>'" if words[0][0] in "'\"" else f"{start}<value>"


def _steps(line: str, commands: list[Command], cwd: str) -> Iterator[Step]:
    # The parser drops pipes and redirections, so a line that relies on them is shown whole.
    whole = line if re.search(r"[|<>`$]", line) and "\n" not in line else ""
    for command in commands:
        if not only_looks(command) and (signature := _signature(command)):
            text = redact(whole or _text(command, line, cwd))
            yield Step(redact(signature), text if len(text) <= LONGEST_STEP else f"{redact(signature)} …")


def _text(command: Command, line: str, cwd: str) -> str:
    folder = (
        posixpath.relpath(command.folder, cwd) if cwd and command.folder.startswith("/") else command.folder
    )
    # Quoting a word that stood bare, such as dist/* or ~/out, would change what it means.
    bare = set(re.split(r"[\s;&|()]+", line))
    shown = " ".join(w if w in bare else shlex.quote(w) for w in command.words)
    shown = " ".join([*command.environment, shown])
    if "\n" in shown or "$(" in shown:
        shown = re.sub(r"'[^']*(?:\n|\$\()[^']*'", "'<text>'", shown).partition("\n")[0]
    return shown if folder == "." else f"(cd {folder} && {shown})"


def _signature(command: Command) -> str:
    """Empty for code written on the spot, and for Naseem's own commands."""
    words = [posixpath.basename(command.forms[-1][0]), *command.forms[-1][1:]]
    if _INTERPRETER.fullmatch(words[0]):
        if len(words) < 2 or words[1].startswith(("-", "/tmp/")):
            return ""
        words = [posixpath.basename(words[1]), *words[2:]]
    if words[0] == "naseem" or not re.fullmatch(r"[\w.][\w.+-]*", words[0]):
        return ""
    is_script = "." in words[0] and words[0] != "manage.py"
    kept = words[:1]
    for word in [] if is_script or words[0] in _TAKES_NO_SUBCOMMAND else words[1:3]:
        if not (_SUBCOMMAND.fullmatch(word) or word == "s3") or (
            kept[1:] and kept[1] not in _HAS_A_SECOND_LEVEL
        ):
            break
        kept.append(word)
    return " ".join(kept)
