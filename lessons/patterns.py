"""Whether a command or a tool is the one that a lesson names."""

import posixpath
import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import lru_cache

from agents.catalog import kinds
from core.text.shell import Command, commands_in
from core.text.words import plain_words
from lessons.programs import EXCLUSIVE, names_of

ANY_PROGRAM = "*"
ACTIVATED = "VIRTUAL_ENV="
PLACEHOLDER = re.compile(r"<[\w -]+>|…|(?<!/)\.\.\.")
_SAME_FLAG = {"--force": "-f", "--recursive": "-r", "-R": "-r", "--global": "-g", "--all": "-A"}
_SAME_FLAG |= {"--updateSnapshot": "-u", "--update-snapshots": "-u"}
_SAME_SCRIPT = {"i": "install", "t": "test"}
# Without `run`, these are the program's own commands and not the project's scripts.
_BUILT_IN = {("bun", "test"), ("bun", "build"), ("pnpm", "deploy"), ("pnpm", "setup"), ("npm", "ci")}
_BUILT_IN |= {(program, "publish") for program in EXCLUSIVE[0]}
_DIALECTS = [kind.dialect for kind in kinds().values() if kind.dialect]
# The first of each are the built-in chat's, and what a person may call them.
_SHELL_TOOLS = {
    "shell",
    "terminal",
    "run_command",
    *(t.casefold() for each in _DIALECTS for t in each.shell_tools),
}
_EDITING_TOOLS = {
    "edit_file",
    "write_file",
    *(t.casefold() for each in _DIALECTS for t in each.editing_tools),
}
# Reached by a path or through `uv run`, one of these is another installation than the bare name finds.
_INTERPRETER = re.compile(r"python[\d.]*|node|ruby|php")
_ENTERS_AN_ENVIRONMENT = {"run", "exec"}


@dataclass(frozen=True)
class Pattern:
    """`git push --force` is met by any `git push` that has the flag, wherever it stands."""

    words: tuple[str, ...]
    # Names of variables that must be set.
    variables: tuple[str, ...] = ()
    # The end of the folder that it must run in.
    folder: str = ""

    @property
    def program(self) -> str:
        return self.words[0].rpartition("/")[2]

    @property
    def example(self) -> Command:
        return Command(self.words, tuple(f"{name}=" for name in self.variables), self.folder or ".")

    def matches(self, command: Command) -> bool:
        folder = f"/{posixpath.normpath(command.folder)}"
        if self.folder and not folder.endswith(f"/{self.folder.lstrip('~/')}"):
            return False
        if not {each.partition("=")[0] for each in command.environment}.issuperset(self.variables):
            return False
        if len(self.words) == 1 and _INTERPRETER.fullmatch(self.words[0]):
            return ACTIVATED not in command.environment and self._is_on_the_path(command)
        return any(self._is_program(form[0]) and self._has_arguments(form) for form in command.forms)

    def _is_on_the_path(self, command: Command) -> bool:
        for form in command.forms:
            if self.words[0] in names_of(form[0]):
                return True
            if _ENTERS_AN_ENVIRONMENT.intersection(form[1:2]):
                break
        return False

    def _is_program(self, typed: str) -> bool:
        wanted = self.words[0].removeprefix("./")
        return wanted == ANY_PROGRAM or any(f"/{name}".endswith(f"/{wanted}") for name in names_of(typed))

    def _has_arguments(self, form: tuple[str, ...]) -> bool:
        if len(self.words) == 1:
            return True
        wanted, given = arguments_of(self.words), arguments_of(form)
        if not wanted.flags <= given.flags:
            return False
        # A flag's value may stand anywhere, but the subcommand comes first.
        first = wanted.plain[0] if wanted.plain and not self.words[1].startswith("-") else "/"
        if "/" not in first and not _is_among(first, given.leading):
            return False
        return all(_is_among(word, given.plain) for word in wanted.plain)

    def __str__(self) -> str:
        return " ".join(word for word in self.words if word != ANY_PROGRAM)

    @property
    def line(self) -> str:
        """As a person would type it, and as `pattern_in` reads it."""
        words = [
            word if re.fullmatch(r"[\w@%+=:,./*~-]+", word) else shlex.quote(word) for word in self.words
        ]
        setting = [f"cd {shlex.quote(self.folder)} &&"] * bool(self.folder)
        return " ".join([*setting, *(f"{name}=*" for name in self.variables), *words])


def pattern_in(line: str) -> Pattern | None:
    """That of the line's first command, with the folder and the variables that the line gives it."""
    for command in commands_in(PLACEHOLDER.sub("", line)):
        if command.program not in ("cd", "export") and not command.substituted:
            names = tuple(variable.partition("=")[0] for variable in command.environment)
            return Pattern(command.words, names, "" if command.folder == "." else command.folder)
    return None


def _is_among(wanted: str, given: tuple[str, ...]) -> bool:
    """`HEAD:main` names main, `docs/a.md` a.md, `build/cache` lies in build, and `a.py::test` in a.py."""
    return any(
        wanted in (word, word.rpartition(":")[2])
        or word.startswith((f"{wanted}/", f"{wanted}::"))
        or ("." in wanted[:-1] and " " not in word and word.endswith(f"/{wanted}"))
        or ("*" in wanted and fnmatchcase(word, wanted))
        for word in given
    )


@dataclass(frozen=True)
class Arguments:
    flags: frozenset[str]
    plain: tuple[str, ...]
    # Those that may be the subcommand: `git -C web push` has two.
    leading: tuple[str, ...]


@lru_cache(maxsize=4096)
def arguments_of(words: tuple[str, ...]) -> Arguments:
    rest = _in_one_spelling(words)
    flags: set[str] = set()
    plain: list[str] = []
    leading = 0
    for before, word in zip(["", *rest], rest, strict=False):
        if word.startswith("-"):
            name = word.partition("=")[0]
            flags.update(
                [f"-{each}" for each in name[1:]] if re.fullmatch(r"-[A-Za-z]{2,3}", name) else [name]
            )
            flags.update([word] * (word != name))
        else:
            plain.append(word.removeprefix("./").removesuffix("/...").rstrip("/") or word)
            leading = leading or (0 if before.startswith("-") else len(plain))
    same = frozenset(_SAME_FLAG.get(flag, flag) for flag in flags)
    return Arguments(same, tuple(plain), tuple(plain[: leading or None]))


def _in_one_spelling(words: tuple[str, ...]) -> list[str]:
    rest = [word for word in words[1:] if word != "--"]
    if words[0] in EXCLUSIVE[0]:
        is_another = len(rest) == 1 or (words[0], *rest[1:2]) in _BUILT_IN
        rest = [_SAME_SCRIPT.get(word, word) for word in rest if word != "run" or is_another]
    if "down" in rest:
        rest = ["-v" if word == "--volumes" else word for word in rest]
    if words[0] == "git" and "push" in rest:
        # A refspec says with + what --force does, and may spell its branch out in full.
        forced = ["--force"] * any(word[:1] == "+" for word in rest)
        rest = [word.removeprefix("+").replace("refs/heads/", "") for word in rest] + forced
    return rest


def any_matches(patterns: Iterable[Pattern], command: Command) -> bool:
    return any(pattern.matches(command) for pattern in patterns)


def is_file(named: str, path: str) -> bool:
    """A name, a glob or a folder, anywhere along the path."""
    named = named.removeprefix("./").strip("/")
    return any(fnmatchcase(f"/{path}", glob) for glob in (f"*/{named}", f"*/{named}/*"))


def is_shell(tool: str) -> bool:
    return tool.casefold() in _SHELL_TOOLS


def is_editor(tool: str) -> bool:
    return tool.casefold() in _EDITING_TOOLS


def is_tool(named: str, tool: str) -> bool:
    """`Simulator` names `mcp__ios-simulator__tap`. The agents' shells are one tool, as are their editors."""
    if is_shell(named) or is_editor(named):
        return is_shell(tool) if is_shell(named) else is_editor(tool)
    return _spaced(named) in _spaced(tool)


@lru_cache(maxsize=1024)
def _spaced(name: str) -> str:
    return " ".join(["", *plain_words(name.casefold()), ""])
