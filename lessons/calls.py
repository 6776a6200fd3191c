"""A tool call as lessons see it: the tool, the commands that it runs and the files that it writes."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from agents.readers.content import patched_files
from core.text.shell import Command, commands_in
from lessons.patterns import ACTIVATED, is_editor, is_shell


@dataclass(frozen=True)
class Call:
    tool: str
    commands: Sequence[Command] = ()
    edited: Sequence[str] = ()

    @cached_property
    def written(self) -> list[str]:
        """With those that the shell plainly writes: by a redirection, `tee`, `cp`, `mv` or `sed -i`."""
        paths = list(self.edited)
        for command in self.commands:
            named = [each.target for each in command.redirections if each.writes]
            in_place = command.program in ("sed", "perl") and any(
                re.match(r"-[a-z]?i", word) for word in command.words
            )
            named += command.words[1:] if in_place or command.program == "tee" else ()
            named += command.words[1:][-1:] if command.program in ("cp", "mv") else ()
            paths += (posixpath.join(command.folder, each) for each in named)
        return paths


def line_of(arguments: object) -> str:
    """The command line, or the patch, among a call's arguments."""
    given = arguments if isinstance(arguments, dict) else {"command": arguments}
    line = given.get("command") or given.get("cmd") or given.get("input") or ""
    return shlex.join(map(str, line)) if isinstance(line, list) else str(line)


def call_from(tool: str, arguments: object, cwd: str) -> Call:
    """From what an agent's hook gives."""
    given, line = arguments if isinstance(arguments, dict) else {}, line_of(arguments)
    if is_shell(tool):
        folder = posixpath.normpath(posixpath.join(cwd, str(given.get("workdir") or "")))
        return Call(tool, list(_activated(commands_in(line, folder))))
    named = [str(given[name]) for name in ("file_path", "notebook_path", "path") if given.get(name)]
    return Call(tool, edited=[*named, *patched_files(line)] if is_editor(tool) else [])


def _activated(commands: list[Command]) -> Iterator[Command]:
    """Those after `source .venv/bin/activate` are marked as running in that environment."""
    inside: tuple[str, ...] = ()
    for command in commands:
        yield replace(command, environment=command.environment + inside) if inside else command
        if any(word.rpartition("/")[2] == "activate" for word in command.words[1:2]):
            inside = (ACTIVATED,)
