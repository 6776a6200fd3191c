"""A turn's tool calls, with what each ran, where, and how it really ended."""

import posixpath
import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import pairwise

from agents.catalog import shell_keeps_folder
from agents.turn import Outcome, ToolCall, Turn
from core.text.shell import Command, commands_in, only_looks
from core.text.words import word_set
from lessons import signs
from lessons.calls import Call

_WRITES = re.compile(
    r"\bperl -\w*i|\b(?:patch|mv|cp|rm|mkdir|touch|ln|chmod)\s|\bgit (?:apply|checkout|switch|stash|pull"
    r"|restore|reset|rebase|merge)|\bfix\b|--write|<<|\s-[ce] .*\b(?:write|open\()"
)
_INSPECTS = word_set("""
    ps logs list ls show view diff inspect describe current history heads version info images
    status config avail tasks projects targets doctor whoami
""")
# The agent's client gave up on the call, which therefore never ran.
_CANCELLED = re.compile(r"<tool_use_error>(?:Sibling|Cancelled)")

# A turn is read several times: for its own lessons, for the record, and again with the next prompt.
_parsed = lru_cache(maxsize=512)(commands_in)


@dataclass(frozen=True)
class Attempt:
    call: ToolCall
    commands: list[Command]
    outcome: Outcome

    def shows(self, *any_of: str) -> bool:
        return any(signs.shows(self.call.output, sign) for sign in any_of)

    def names(self, word: str) -> bool:
        return signs.names(self.call.output, word)

    @cached_property
    def is_code_at_fault(self) -> bool:
        """The code is at fault, rather than the way it was run."""
        return self.shows("check failed") and not self.shows("setup", "service", "schema")

    @property
    def has_worked(self) -> bool:
        """It surely worked. What a pipe hides may have failed in words that are not known."""
        is_seen = bool(self.acting) and not any(each.status_hidden for each in self.acting)
        return self.outcome == "ok" and (is_seen or self.shows("passed"))

    @property
    def as_call(self) -> Call:
        return Call(self.call.name, self.commands, self.call.edited)

    @cached_property
    def acting(self) -> list[Command]:
        return [command for command in self.commands if not only_looks(command)]

    @cached_property
    def refused_flags(self) -> dict[Command, str]:
        """The commands whose program says that it has no such flag, each with the flag."""
        complaints = "\n".join(signs.lines_showing(self.call.output, "option"))
        # getopt says "illegal option -- A".
        complaints = re.sub(r"-- '?(\w)\b'?", r"-\1", complaints)
        speaker = re.match(r"([\w-]+): (?:illegal|invalid|unrecognized) option", complaints)
        found: dict[Command, str] = {}
        for command in self.commands if complaints else ():
            program, *words = command.forms[-1]
            if speaker and speaker[1] not in (program, "error", "fatal"):
                continue
            for flag in (word.partition("=")[0] for word in words if re.match(r"--?[A-Za-z]", word)):
                letters = [f"-{each}" for each in flag[1:]] if speaker and flag[1] != "-" else []
                if named := next((each for each in (flag, *letters) if _quotes(complaints, each)), None):
                    found.setdefault(command, named)
        return found

    @cached_property
    def suspects(self) -> list[Command]:
        """The commands that the failure may belong to. A look that fails has only found nothing."""
        if self.outcome != "failed":
            return self.commands
        absent = "\n".join(signs.lines_showing(self.call.output, "missing"))
        named = [each for each in self.commands if signs.names(absent, each.program)]
        # A program may refuse a flag's use without naming it.
        could_not_look = [each for each in self.commands if self.shows("option") and self.names(each.program)]
        return named or list(self.refused_flags) or self.acting or could_not_look

    @property
    def changes_files(self) -> bool:
        typed = (c for c in self.commands if only_looks(c) or c.program == "sed")
        writes = self.call.edited or Call("", list(typed)).written or _WRITES.search(self.call.command)
        return self.outcome == "ok" and bool(writes)


def attempts_in(turn: Turn) -> list[Attempt]:
    attempts = []
    folder = turn.cwd or "."
    exported: tuple[str, ...] = ()
    for call in (each for each in turn.calls if not _CANCELLED.match(each.output)):
        start = posixpath.normpath(posixpath.join(folder, call.folder))
        commands = [replace(c, environment=exported + c.environment) for c in _parsed(call.command, start)]
        attempt = Attempt(call, commands, call.outcome)
        if call.outcome == "ok" and _hides_a_failure(attempt):
            attempt = replace(attempt, outcome="failed")
        if attempt.outcome == "failed" and attempt.shows("guarded"):
            attempt = replace(attempt, outcome="blocked")
        attempts.append(attempt)
        # Some agents' shells stay where they were left; the others start each command afresh.
        if commands and call.outcome == "ok" and shell_keeps_folder(turn.agent):
            folder = next((c.folder for c in commands[::-1] if not c.in_subshell), folder)
            exported += tuple(w for c in commands if c.program == "export" for w in c.words[1:] if "=" in w)
    return attempts


def _quotes(complaints: str, flag: str) -> bool:
    return signs.names(complaints, flag) or f'"{flag.lstrip("-")}"' in complaints


def _hides_a_failure(attempt: Attempt) -> bool:
    """`pytest | tail` succeeds whatever became of pytest. What a look prints may quote any error."""
    hidden = [command for command in attempt.commands if command.status_hidden]
    output, acting = attempt.call.output, [each for each in hidden if each in attempt.acting]
    if len(output) >= signs.EDGE:
        return any(not inspects(each) for each in acting) and signs.shows_failure(output)
    if acting:
        return signs.shows_failure(output) or (attempt.shows("complaint") and not attempt.shows("passed"))
    return bool({*hidden} & {*attempt.refused_flags})


def inspects(command: Command) -> bool:
    """It only reports, as `docker ps` and `gh pr diff` do."""
    words = command.forms[-1][: 4 if command.forms[-1][3:] == ("list",) else 3]
    named = (
        re.sub(r"^-+(list|version).*", r"\1", word) for before, word in pairwise(words) if before[:1] != "-"
    )
    return words[:2] in (("gh", "api"), ("kubectl", "get"), ("kind", "get")) or not _INSPECTS.isdisjoint(
        named
    )


def relative(path: str, cwd: str) -> str:
    inside = cwd and f"{path}/".startswith(f"{cwd.rstrip('/')}/")
    return posixpath.relpath(path, cwd) if inside else path
