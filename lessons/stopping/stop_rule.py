"""What a lesson stops, and the mark that holds it in the Markdown.

(Stop the agent first: deny `npm`, `yarn`; allow `npm publish`; deny edits to `yarn.lock`.)
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import takewhile
from typing import Literal

from core.errors import NaseemError
from core.text.excerpts import excerpt
from core.text.shell import Command, commands_in, is_well_formed
from lessons.calls import Call
from lessons.patterns import (
    PLACEHOLDER,
    Pattern,
    any_matches,
    is_editor,
    is_file,
    is_shell,
    is_tool,
    pattern_in,
)
from lessons.rules import Rule, rule_of

# Deny: every time. Pause: once a conversation, so that the agent reads the lesson first.
Verdict = Literal["deny", "pause", "allow"]

# Each clause by the name of its field.
CLAUSES = {
    "deny": "deny",
    "pause": "pause",
    "allow": "allow",
    "allow_after": "allow after",
    "deny_edits": "deny edits to",
    "pause_edits": "pause edits to",
    "deny_tools": "deny the tool",
    "pause_tools": "pause the tool",
}
MOST_ITEMS = 40

# A mark whose bracket was never closed runs to the end of the entry.
_MARK = re.compile(
    r"\s?[*_]{0,2}\(\s*stop\s+the\s+agent\s+first\b((?:`[^`]*`|[^)])*+)(?:\)|\Z)[*_]{0,2}\.?", re.IGNORECASE
)
_FIELDS = {words: name for name, words in CLAUSES.items()}


@dataclass(frozen=True)
class StopRule:
    deny: tuple[str, ...] = ()
    pause: tuple[str, ...] = ()
    allow: tuple[str, ...] = ()
    # Once a conversation has run one of these, the rule stops nothing more in it.
    allow_after: tuple[str, ...] = ()
    deny_edits: tuple[str, ...] = ()
    pause_edits: tuple[str, ...] = ()
    deny_tools: tuple[str, ...] = ()
    pause_tools: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        """Whether it stops anything."""
        return any(getattr(self, name) for name in CLAUSES if not name.startswith("allow"))

    def __str__(self) -> str:
        listed = ((words, getattr(self, name)) for name, words in CLAUSES.items())
        return "; ".join(f"{words} {', '.join(f'`{x}`' for x in items)}" for words, items in listed if items)

    @property
    def mark(self) -> str:
        return f"(Stop the agent first: {self}.)"

    @cached_property
    def _denying(self) -> Rule:
        return Rule(_patterns(self.deny), _patterns(self.allow))

    @cached_property
    def _pausing(self) -> Rule:
        return Rule(_patterns(self.pause), _patterns(self.allow))

    @property
    def patterns(self) -> tuple[Pattern, ...]:
        return self._denying.avoid + self._pausing.avoid

    @cached_property
    def steps(self) -> tuple[Pattern, ...]:
        """What lifts it. A variable that it asks for may be exported by a call of its own."""
        variables = (name for each in self._denying.prefer for name in each.variables)
        return (*_patterns(self.allow_after), *(Pattern(("export", f"{name}=*")) for name in variables))

    def is_lifted_by(self, command: Command) -> bool:
        """Where `make` comes before `make test`, the second is no use of the first."""
        return any_matches(self.steps, command) and not Rule(self.patterns, self.steps).forbids(command)

    def is_about(self, call: Call) -> bool:
        """Whether the call runs one of the programs that the rule names."""
        named = [Pattern(each.words[:1]) for each in (*self.patterns, *self._denying.prefer)]
        return any(any_matches(named, command) for command in call.commands)

    def verdict_on(self, command: Command) -> Verdict:
        return self.verdict(Call("Bash", [command]))

    def verdict(self, call: Call) -> Verdict:
        if self.steps:
            before = takewhile(lambda command: not self.is_lifted_by(command), call.commands)
            call = replace(call, commands=list(before))
        if _meets(call, self._denying, self.deny_edits, self.deny_tools):
            return "deny"
        return "pause" if _meets(call, self._pausing, self.pause_edits, self.pause_tools) else "allow"

    def verdicts(self, conversation: Iterable[Call]) -> Iterator[Verdict]:
        """On each call in turn: a pause comes once, and a step lifts the rule for the rest."""
        is_lifted = has_paused = False
        for call in conversation:
            verdict = "allow" if is_lifted else self.verdict(call)
            yield "allow" if verdict == "pause" and has_paused else verdict
            has_paused |= verdict == "pause"
            is_lifted = is_lifted or any(map(self.is_lifted_by, call.commands))


def _meets(call: Call, commands: Rule, files: tuple[str, ...], tools: tuple[str, ...]) -> bool:
    return (
        any(map(commands.forbids, call.commands))
        or any(is_file(named, path) for named in files for path in call.written)
        or any(is_tool(named, call.tool) for named in tools)
    )


def _patterns(lines: tuple[str, ...]) -> tuple[Pattern, ...]:
    return tuple(filter(None, map(pattern_in, lines)))


def rule_from(fields: Mapping[str, Iterable[str]]) -> StopRule:
    """From what the person typed under each of `CLAUSES`. Raises when an item cannot be matched."""
    items = {
        name: tuple(dict.fromkeys(filter(None, (" ".join(each.split()) for each in fields.get(name, ())))))
        for name in CLAUSES
    }
    if sum(map(len, items.values())) > MOST_ITEMS:
        raise NaseemError(f"A rule can name at most {MOST_ITEMS} things.")
    if any("`" in each for listed in items.values() for each in listed):
        raise NaseemError("Type each command, file or tool without backticks.")
    for line in (*items["deny"], *items["pause"], *items["allow"], *items["allow_after"]):
        bare = PLACEHOLDER.sub("", line)
        commands = [each for each in commands_in(bare) if each.program not in ("cd", "export")]
        commands = [each for each in commands if not each.substituted]
        if len(commands) != 1 or commands[0].program[:1] == "-" or not is_well_formed(bare):
            raise NaseemError(f"“{excerpt(line, 80)}” is not one command, such as `git push --force`.")
    return StopRule(**items)


def without_mark(text: str) -> str:
    return _MARK.sub(_ending, text).strip() if "(" in text else text


def _ending(mark: re.Match[str]) -> str:
    """Between two sentences, a mark may hold the only full stop."""
    before, after = mark.string[: mark.start()].rstrip(), mark.string[mark.end() :].lstrip()
    return "." if after[:1].isupper() and before[-1:] not in ".!?:;,。" else ""


def has_mark(text: str) -> bool:
    return "(" in text and bool(_MARK.search(text))


def written_rule(text: str) -> StopRule | None:
    """The rule that the entry's marks spell out, if they do. Raises when it cannot be read."""
    fields: dict[str, list[str]] = {}
    name = ""
    for at, part in enumerate(";".join(_MARK.findall(text)).split("`")):
        words = " ".join(re.sub(r"[.,;:]|\b(?:and|or)\b", " ", part.lower()).split())
        if at % 2 and name:
            fields.setdefault(name, []).append(part)
        elif words and (at % 2 or not (name := _FIELDS.get(words, ""))):
            raise NaseemError(
                f"“{excerpt(words, 60)}” is no part of a rule. Write deny, pause or allow, and then each "
                "command in backticks."
            )
    if name and name not in fields:
        raise NaseemError(f"Nothing follows “{CLAUSES[name]}” in the rule.")
    return rule_from(fields) if fields else None


@lru_cache(maxsize=16384)
def suggested_rule(text: str, tool: str = "") -> StopRule:
    """What the words seem to ask for. It is empty when they name nothing to stop."""
    rule = rule_of(text)
    if rule.avoid or rule.keep:
        allow = rule.prefer if rule.avoid else ()
        if rule.claims_failure and rule.adds_something:
            allow = tuple(_with_any_value(each, rule.avoid) for each in allow)
        return StopRule(deny=_lines(rule.avoid), allow=_lines(allow), deny_edits=rule.keep)
    pausing = StopRule(
        pause=_lines(rule.watch),
        allow=_lines(rule.prefer if rule.watch and not rule.steps else ()),
        allow_after=_lines(rule.steps[-1:]),
        pause_edits=rule.watch_files,
    )
    if not tool or is_narrower_than_its_tool(rule, tool):
        return pausing
    # Nothing says whether `git` or `Simulator` names a program or an agent's tool.
    program = [tool] * bool(
        re.fullmatch(r"[a-z][a-z0-9 .-]*", tool) and not is_shell(tool) and not is_editor(tool)
    )
    return replace(pausing, pause=(*pausing.pause, *program), pause_tools=(tool,))


def _with_any_value(allowed: Pattern, denied: tuple[Pattern, ...]) -> Pattern:
    """That a command fails without `--profile dev` says nothing against `--profile test`."""
    bare = next((each.words for each in denied if allowed.words[: len(each.words)] == each.words), ())
    flags = tuple(word.partition("=")[0] for word in allowed.words[len(bare) :] if word.startswith("-"))
    return replace(allowed, words=bare + flags) if bare and flags else allowed


def is_narrower_than_its_tool(rule: Rule, tool: str) -> bool:
    """A lesson for Bash about npm has nothing to say to `ls`."""
    if is_shell(tool):
        return bool(rule.avoid or rule.watch or rule.about)
    return is_editor(tool) and bool(rule.keep or rule.watch_files)


def _lines(patterns: Iterable[Pattern]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(pattern.line for pattern in patterns))
