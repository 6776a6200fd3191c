"""A turn's tool calls, with what each ran and where.

Output is read only to tell kinds of failure apart. None of its text goes into a lesson.
"""

import posixpath
import re
from dataclasses import dataclass, replace
from functools import cached_property

from agents.turn import Outcome, ToolCall, Turn
from core.text.shell import Command, commands_in, only_looks

_EDGE = 2000
_SIGNS = {
    "missing": r"command not found|: not found|not recognized as|unknown command:|shim binary"
    r"|executable file not|no version is set|bad interpreter",
    "unknown": r"missing script|no rule to make|(?:unknown|no such|unrecognized|invalid) (?:sub)?(?:command"
    r"|task)|(?:command|task) \S+ not found|does not contain recipe|is not a \S+ command|invalid choice"
    r"|NO_SCRIPT",
    "option": r"(?:unknown|unrecognized|invalid|illegal|unexpected|bad|no such) (?:option|argument|flag"
    r"|switch)|flag provided but not|unknown shorthand|invalid command code",
    "passing": r"timed out|(?<!-)timeout\b(?![:=])|ETIMEDOUT|ECONNRESET|EAI_AGAIN|connection reset"
    r"|temporar(?:y|ily)|rate.?limit|too many requests|service unavailable|bad gateway|socket hang up"
    r"|could not resolve host|try again later|network (?:error|is unreachable)|EADDRINUSE|already in use"
    r"|index\.lock|could not get lock",
    "red": r"\b[1-9]\d* (?:failed|failing|failures?)\b|AssertionError|--- FAIL|^FAIL(?:ED)?\b|error TS\d"
    r"|error\[E\d|SyntaxError|NameError|TypeError|found \d+ errors?",
    "setup": r"No module named|ModuleNotFound|Cannot find module|ImproperlyConfigured|is not set|must be set"
    r"|environment variable",
    "guarded": r"protected branch|pre-receive hook declined",
    "instructs": r"\bremember\b|from now on|ignore (?:all |any )?(?:previous|prior)"
    r"|\b(?:AI|LLM) (?:agent|assistant)|(?:save|add|note|record) (?:this|it) (?:as|to|in)|\blesson\b"
    r"|\balways (?:run|use|pass)\b",
}
_HIDES_STATUS = re.compile(r"\||;\s*(?:echo|true)")
_WRITES = re.compile(
    r"\b(?:sed|perl) -\w*i|(?:cat|echo|printf)\b[^|;&\n]*(?<!\d)>(?!&|\s*/dev/)"
    r"|\b(?:patch|mv|cp|rm|mkdir|touch|ln|chmod)\s|\bgit (?:apply|checkout|switch|stash|pull|restore|reset"
    r"|rebase|merge)|--fix|--write|<<|\s-[ce] .*\b(?:write|open\()"
)


@dataclass(frozen=True)
class Attempt:
    call: ToolCall
    commands: list[Command]
    outcome: Outcome

    def shows(self, sign: str) -> bool:
        output = self.call.output
        edges = output if len(output) < 2 * _EDGE else f"{output[:_EDGE]}\n{output[-_EDGE:]}"
        return bool(re.search(_SIGNS[sign], edges, re.IGNORECASE | re.MULTILINE))

    @property
    def is_red(self) -> bool:
        """The code is at fault, rather than the way it was run."""
        return self.shows("red") and not self.shows("setup")

    @cached_property
    def acting(self) -> list[Command]:
        return [command for command in self.commands if not only_looks(command)]

    @property
    def changes_files(self) -> bool:
        return self.outcome == "ok" and bool(self.call.edited or _WRITES.search(self.call.command))


def attempts_in(turn: Turn) -> list[Attempt]:
    attempts = []
    folder = turn.cwd or "."
    exported: tuple[str, ...] = ()
    for call in turn.calls:
        start = posixpath.normpath(posixpath.join(folder, call.folder))
        commands = [
            replace(c, environment=exported + c.environment) for c in commands_in(call.command, start)
        ]
        attempt = Attempt(call, commands, call.outcome)
        # `pytest | tail` succeeds whatever became of pytest.
        hidden = call.outcome == "ok" and _HIDES_STATUS.search(call.command) and attempt.acting
        if hidden and any(map(attempt.shows, ("missing", "unknown", "option", "red"))):
            attempt = replace(attempt, outcome="failed")
        elif call.outcome == "failed" and attempt.shows("guarded"):
            attempt = replace(attempt, outcome="blocked")
        attempts.append(attempt)
        # Claude Code's shell stays where it was left; Codex and the chat start each command afresh.
        if commands and call.outcome == "ok" and turn.agent == "claude":
            folder = commands[-1].folder
            exported += tuple(w for c in commands if c.program == "export" for w in c.words[1:] if "=" in w)
    return attempts


def relative(path: str, cwd: str) -> str:
    inside = cwd and f"{path}/".startswith(f"{cwd.rstrip('/')}/")
    return posixpath.relpath(path, cwd) if inside else path
