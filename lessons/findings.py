"""A lesson that a turn teaches, before anything is done with it."""

import re
from dataclasses import dataclass
from typing import Literal

from lessons.programs import SUBCOMMANDS
from lessons.rules import key_of
from memory.redaction import redact
from memory.shell import Command

# Sure: file it. Unsure: propose it. Faint: propose it only once it has happened again.
Certainty = Literal["sure", "unsure", "faint"]
Origin = Literal["words", "denial", "guardrail", "work-around"]

_TAKES_A_NAME = {"run", "exec", "-m", "make", "just", "task", "yarn", "pnpm", "rake", "rails", "manage.py"}
_RISKY_FLAG = re.compile(
    r"--(?:force|hard|no-verify|amend|global|all|volumes|auto-approve|prod)|-[rRfdxDAg]{1,3}"
)


@dataclass(frozen=True)
class Finding:
    text: str
    origin: Origin
    certainty: Certainty
    # The evidence: the person's words, or the commands. Never a tool's output.
    quote: str
    tool: str = ""
    everywhere: bool = False
    # The command that was a mistake, and the one that worked.
    wrong: Command | None = None
    right: Command | None = None

    @property
    def key(self) -> str:
        """Repeats have the same key."""
        return key_of(self.text, self.tool)


def gist(words: tuple[str, ...]) -> str:
    """The part that will be the same next time: `npm run build` of `npm run build -- --watch`."""
    kept = [words[0]]
    for word in words[1:4]:
        is_name = kept[-1] in _TAKES_A_NAME and re.fullmatch(r"\w[\w:.-]*", word)
        if not (word in SUBCOMMANDS or word in ("-m", "manage.py") or is_name):
            break
        kept.append(word)
    return " ".join(kept)


def risky_gist(command: Command) -> str:
    """With the flags that make it something to refuse: `git push --force`."""
    flags = [word for word in command.words[1:] if _RISKY_FLAG.fullmatch(word)]
    inner = command.forms[-1]
    return " ".join([*command.words[: len(command.words) - len(inner)], gist(inner), *flags[:2]])


def code(text: object, most: int = 120) -> str:
    line = " ".join(redact(str(text)).replace("`", "'").split())
    return f"`{line}`" if len(line) <= most else f"`{line[: most - 1]}…`"
