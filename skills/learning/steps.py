"""A turn as the steps that it took: commands that did something and succeeded. Output is never read."""

import os
import posixpath
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from agents.catalog import shell_keeps_folder
from agents.turn import Turn
from core.text.redaction import redact
from core.text.shell import Command, commands_in, only_looks
from core.text.words import word_set

LONGEST_STEP = 600
MOST_LINES_FED = 12
# Opens the signature of an edit, and is no program's name.
EDIT = "(edit)"

_INTERPRETER = re.compile(r"python[\d.]*|node|ruby|perl|php|tsx|ts-node|bash|sh|zsh")
_SUBCOMMAND = re.compile(r"[a-z][a-z:_-]*")
_HAS_A_SECOND_LEVEL = word_set("run compose pr release issue workflow s3 ecr rollout mod db pip image repo")
_FILE_PROGRAMS = word_set("""
    mkdir rm cp mv touch chmod ln sed perl kill source . open apply_patch curl wget export write sleep
""")
_TAKES_NO_SUBCOMMAND = _FILE_PROGRAMS | word_set("pytest mypy black eslint psql createdb dropdb pg_dump ssh")
_BEFORE_THE_SUBCOMMAND = word_set("-C -n --namespace --context --profile --prefix --filter")
_EVERYDAY = re.compile(
    r"git(?! tag| cherry-pick| subtree| submodule| bisect)\b.*|gh (?:pr|issue|run|api)\b.*"
    r"|(?:pytest|unittest|tox|jest|vitest|rspec|ruff|mypy|pyright|black|flake8|isort|eslint|prettier|tsc"
    r"|gofmt|rubocop|pre-commit|golangci-lint|make|yarn)|ruff .*|pre-commit .*|(?:vitest|jest) .*"
    r"|.* (?:tests?|lint|check|typecheck|type-check|fmt|format|vet|clippy|build|install|ci|i|add|sync|tidy"
    r"|dev|start|run)(?::\S+)?"
)
_LOOKS_AT_THE_REPOSITORY = re.compile(
    r"gh \w+ (?:view|list|diff|status)|git (?:branch|tag)(?: -[alrv]+| --[ls]\S+)?"
)
_INSPECTS = re.compile(
    r".* (?:ls|list|ps|get|view|show|status|logs?|describe|images|inspect|info|top|diff|outdated|why|env)"
)
# At the end of a pipe they only shorten what the agent has to read.
_TRIMS_OUTPUT = word_set("tail head grep wc cat")
# Its commands make no sense one by one.
_HANGS_TOGETHER = re.compile(
    r"(?:^|[;&|\n]\s*)(?:(?:for|while|until|if|case) |\w+=\S*\s*(?:$|[;&\n])"
    r"|\w+=\"?\$\()|\|\|(?!\s*(?:true|echo|:))"
)
_QUOTED = re.compile(r"""'[^']*'|"(?:[^"\\]|\\.)*\"""", re.DOTALL)
_WORD = re.compile(rf"(?:{_QUOTED.pattern}|\[redacted[^\]]*\]|\S)+", re.DOTALL)


@dataclass(frozen=True)
class Step:
    # The part that is the same every time: `git tag` of `git tag v1.2`.
    signature: str
    # The command as it was typed, a word at a time.
    words: tuple[str, ...]
    # Below the project's top folder.
    folder: str = "."

    @property
    def is_edit(self) -> bool:
        return self.signature.startswith(EDIT)

    @property
    def text(self) -> str:
        line = " ".join(self.words)
        return line if self.folder == "." else f"(cd {self.folder} && {line})"


def steps_of(turn: Turn, with_edits: bool = False) -> list[Step]:
    """Edits say nothing of whether work recurs, but a file that every run edits is one of its steps."""
    steps: list[Step] = []
    start = folder = turn.cwd or "/unknown"
    # The conversation may have moved below the project's top folder, from which the steps are told.
    top = str(
        next((each for each in (Path(start), *Path(start).parents) if os.path.exists(each / ".git")), start)
    )
    for call in turn.calls:
        if with_edits and call.outcome == "ok":
            paths = (redact(path.removeprefix(f"{top}/")) for path in call.edited)
            steps += (Step(f"{EDIT} {path}", (path,)) for path in paths)
        if call.command and call.outcome == "ok":
            commands = commands_in(call.command, posixpath.normpath(posixpath.join(folder, call.folder)))
            steps += _steps(call.command.strip(), commands, top)
            left_in = (each.folder for each in commands[::-1] if not each.in_subshell)
            folder = next(left_in, folder) if shell_keeps_folder(turn.agent) else start
    return without_retries(steps)


def without_retries(steps: list[Step]) -> list[Step]:
    """Running the tests again at once is no further step. Running a script twice may be."""
    return [
        each for step, same in groupby(steps) for each in ([step] if is_everyday(step.signature) else same)
    ]


def is_everyday(signature: str) -> bool:
    """Testing, linting and committing end most tasks, so they alone make no procedure."""
    return is_housekeeping(signature) or (bool(_EVERYDAY.fullmatch(signature)) and "docker" not in signature)


def is_housekeeping(signature: str) -> bool:
    if signature.startswith(EDIT):
        return True
    is_plain_git = signature.startswith("git") and _EVERYDAY.fullmatch(signature)
    return bool(signature in _FILE_PROGRAMS or is_plain_git or _INSPECTS.fullmatch(signature))


def _steps(line: str, commands: list[Command], top: str) -> Iterator[Step]:
    pipelines: list[list[Command]] = []
    for command in (each for each in commands if not each.substituted):
        if command.piped and pipelines:
            pipelines[-1].append(command)
        else:
            pipelines.append([command])
    found = [(signature, each) for each in pipelines if (signature := _pipeline_signature(each))]
    outside_quotes = _QUOTED.sub("''", line)
    if found and _HANGS_TOGETHER.search(outside_quotes):
        signature = next((each for each, _ in found if not is_everyday(each)), found[0][0])
        yield _step(signature, _WORD.findall(re.sub(r"(?<!do|en|se)(?<![;&|])\n", "; ", line)), top)
        return
    for signature, pipeline in found:
        words = _typed(pipeline)
        # A step is one line, so a here-document becomes the same text through a pipe.
        if lines := redact(pipeline[0].input).splitlines():
            fed = ["printf", "'%s\\n'", *map(shlex.quote, lines), "|"]
            words = [*fed, *words] if len(lines) <= MOST_LINES_FED else [*words, "<", "<input>"]
        if re.search(re.escape("".join(pipeline[-1].typed[-1:])) + r"(?: \d?>\S+)* *\|\| *true", line):
            words += ["||", "true"]
        folder = (
            posixpath.relpath(pipeline[0].folder, top) if pipeline[0].folder[0] == "/" else pipeline[0].folder
        )
        yield replace(_step(signature, words, top), folder=folder)


def _typed(pipeline: list[Command]) -> list[str]:
    while len(pipeline) > 1 and pipeline[-1].program in _TRIMS_OUTPUT and not _writes(pipeline[-1]):
        pipeline = pipeline[:-1]
    words: list[str] = []
    for command in pipeline:
        files = (each for each in command.redirections if each.target != "/dev/null")
        words += ["|"] * bool(words) + [
            *command.typed,
            *(w for each in files for w in (each.operator, each.target)),
        ]
    return words


def _step(signature: str, words: list[str], top: str) -> Step:
    words = ["'<text>'" if "\n" in word else word.replace(f"{top}/", "") for word in words]
    # Masked as a line, since the word before a secret is often what shows it to be one.
    text = redact(" ".join(words))
    if len(text) > LONGEST_STEP:
        text = " ".join("'<text>'" if len(word) > LONGEST_STEP / 4 else word for word in _WORD.findall(text))
    return Step(redact(signature), tuple(_WORD.findall(text)))


def _writes(command: Command) -> bool:
    return any(each.writes for each in command.redirections)


def _pipeline_signature(pipeline: list[Command]) -> str:
    """That of its first command which does something. Waiting, exporting and writing a file do."""
    if acting := [each for each in pipeline if not only_looks(each)]:
        signature = _signature(acting[0])
        return "" if _LOOKS_AT_THE_REPOSITORY.fullmatch(" ".join(acting[0].forms[-1][:3])) else signature
    if pipeline[0].program in ("export", "sleep"):
        return pipeline[0].program
    return "write" if any(map(_writes, pipeline)) or pipeline[-1].program == "tee" else ""


def _signature(command: Command) -> str:
    """Empty for code written on the spot, and for Naseem's own commands."""
    words = [posixpath.basename(command.forms[-1][0]), *command.forms[-1][1:]]
    # `git -C web push` is a push, and `kubectl -n shop apply` an apply.
    while words[2:] and words[1] in _BEFORE_THE_SUBCOMMAND:
        del words[1:3]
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
