"""A lesson that a turn teaches, before anything is done with it."""

import posixpath
import re
from dataclasses import dataclass, replace
from typing import Literal

from core.text.redaction import redact
from core.text.shell import Command, only_looks
from core.text.words import terms, word_set
from lessons.attempts import relative
from lessons.patterns import any_matches
from lessons.programs import SUBCOMMANDS
from lessons.rules import Rule, key_of, rule_of
from memory.judgement.relation import compare

# Sure: file it. Unsure: propose it. Faint: wait. Each time that it happens again, it moves up one.
Certainty = Literal["sure", "unsure", "faint"]
CERTAINTIES: tuple[Certainty, ...] = ("sure", "unsure", "faint")
Origin = Literal["words", "denial", "guardrail", "work-around"]

# What follows one of these is a subcommand or a script, whatever it is called.
_TAKES_A_NAME = word_set("""
    run exec -m make just task yarn pnpm rake rails manage.py artisan git gh pr issue release gradle ./gradlew
    mvn ./mvnw mix helm kubectl alembic prisma terraform tofu docker compose cargo go dotnet flutter
    aws gcloud workspace
""")
_WHOLE_PROJECT = re.compile(r"\.?/?(?:\.\.\.|tests?|specs?|src)?/?")
# Flags that choose which part of a project a command works on.
_CHOOSING = {"--project", "--filter", "--workspace", "--package", "--test", "-pl", "-tags", "--tags"}
# That a command worked against another system does not make that the right one.
_REDIRECTS = re.compile(
    r"(?i)\b(?:prod|production|prd|live)\b|instead of .* (?:--(?:kube-)?context|--(?:cluster|account|profile"
    r"|host|namespace|project|app|env|environment|stage|region|subscription)|-[nhe])[ =]"
)
_RISKY_FLAG = re.compile(r"--(?:force|hard|no-verify|amend|global|all|volumes|auto-approve|prod)")
_RISKY_LETTERS = "rRfdxDAgv"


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
    # For a lesson that can be widened, the call that it is about and the words before and after that.
    subject: str = ""
    frame: tuple[str, ...] = ()
    # The command or file that the person minded, in whatever words.
    objects_to: str = ""
    # However often it comes, it is only ever proposed.
    needs_person: bool = False

    def __post_init__(self) -> None:
        if self.origin == "work-around" and _REDIRECTS.search(self.text):
            object.__setattr__(self, "needs_person", True)
        if self.needs_person and self.certainty == "sure":
            object.__setattr__(self, "certainty", "unsure")

    def after(self, earlier: int) -> "Finding":
        """As certain as it is once it has happened in this many other conversations."""
        return replace(self, certainty=CERTAINTIES[max(CERTAINTIES.index(self.certainty) - earlier, 0)])

    @property
    def theme(self) -> str:
        """The same for findings that are evidence for one another."""
        if self.objects_to:
            return f"objection to {self.objects_to}"
        return f"evidence {gist(tuple(self.subject.split())).join(self.frame) if self.frame else self.key}"

    @property
    def key(self) -> str:
        """Repeats have the same key."""
        return key_of(self.text, self.tool)

    @property
    def rule(self) -> Rule:
        return rule_of(self.text)

    def repeats(self, text: str, tool: str = "") -> bool:
        """Whether the lesson with these words already says it."""
        if key_of(text, tool) == self.key:
            return True
        known = rule_of(text)
        if self.origin == "denial" and self.wrong and not self.right:
            return known.forbids(self.wrong) or (any_matches(known.watch, self.wrong) and not known.prefer)
        if self.frame and not self.rule.avoid:
            steps, subject = self.rule.prefer, self.rule.watch
            is_named = all(any_matches(known.prefer, each.example) for each in steps)
            return (
                bool(steps) and is_named and any(any_matches(known.watch, each.example) for each in subject)
            )
        if not (self.wrong and known.forbids(self.wrong)):
            return not self.rule.avoid and not known.avoid and _is_restatement(self.text, text)
        if self.right:
            return not known.forbids(self.right)
        if not self.rule.prefer:
            return self.origin != "words" or (self.rule.forbids(self.wrong) and not known.adds_something)
        offered = [each.example for each in self.rule.prefer]
        return all(any_matches(known.prefer, each) and not known.forbids(each) for each in offered)

    def covers(self, statement: str) -> bool:
        """Whether the lesson holds what a statement from the same words says."""
        said = set(terms(statement))
        return len(said & set(terms(self.text))) >= 0.6 * len(said)


def _is_restatement(new: str, old: str) -> bool:
    ours, theirs = set(terms(new)), set(terms(old))
    return 2 * len(ours & theirs) >= len(ours | theirs) and compare(new, old, by_meaning=False) == "same"


def gist(words: tuple[str, ...]) -> str:
    """The part that will be the same next time: `npm run build` of `npm run build -- --watch`."""
    kept = [words[0]]
    for word in words[1:4]:
        is_name = kept[-1] in _TAKES_A_NAME and re.fullmatch(r"(?:@[\w-]+/)?\w[\w:.-]*", word)
        is_python = word in ("-m", "manage.py", "artisan") and len(kept) == 1
        if not (word in SUBCOMMANDS or is_python or is_name):
            break
        kept.append(word)
    return " ".join(kept)


def subject_of(command: Command, cwd: str = "") -> str:
    """The command with the part of the project that it was aimed at: `pytest tests/integration`."""
    inner = command.forms[-1]
    name = gist(inner).split()
    # A runner does not change what the command needs, and the lesson meets it behind any.
    kept, rest = list(name), inner[len(name) :]
    for before, word in zip(["", *rest], rest, strict=False):
        path = relative(word.partition("::")[0], cwd)
        if not re.fullmatch(r"[\w@./=:-]+", word) or "://" in word:
            continue
        if before in _CHOOSING or (before == "-m" and name == ["pytest"]):
            kept += [before, word]
        elif len(name) == 1 and kept[-2:-1] and kept[-2] in _CHOOSING and re.fullmatch(r"[a-z][\w:-]*", word):
            # The subcommand comes after the choice, as in `pnpm --filter web test`.
            kept.append(word)
        elif word.partition("=")[0] in _CHOOSING and "=" in word:
            kept.append(word)
        elif (
            re.search(r"/|\w\.[a-z]+$", path) and path[0] not in "-@/" and not _WHOLE_PROJECT.fullmatch(path)
        ):
            if before[:1] == "-" and not re.fullmatch("-[vqxs]+|--", before):
                continue
            folder = posixpath.dirname(path.rstrip("/"))
            # The tests of one folder have the same needs; the scripts of one do not.
            is_a_test = re.search(r"(?:test|spec)[^/]*\.\w+$", path) and not _WHOLE_PROJECT.fullmatch(folder)
            # A program that Naseem does not know may have a subcommand too.
            kept += rest[:1] if len(kept) == 1 and re.fullmatch(r"[a-z]+", rest[0]) else []
            return " ".join([*kept, folder if is_a_test else path.rstrip("/")])
    return " ".join(kept)


def risky_gist(command: Command) -> str:
    """With the flags that make it something to refuse: `git push --force`."""
    if only_looks(command):
        # Nobody minds `cat`, only what it is pointed at.
        return " ".join([word for word in command.words if re.fullmatch(r"[\w./~][\w./-]*", word)][:3])
    # Elsewhere -f names a file, and -d a database.
    shorts = _RISKY_LETTERS if command.forms[-1][0] in ("git", "rm", "npm") or "down" in command.words else ""
    flags = [
        w
        for w in command.words[1:]
        if _RISKY_FLAG.fullmatch(w) or (w[:1] == "-" and w[1:] and {*w[1:]} <= {*shorts})
    ]
    inner = command.forms[-1]
    if not flags and inner[:2] == ("git", "push") and inner[-1] in ("main", "master"):
        return " ".join(inner)
    return " ".join([*command.words[: len(command.words) - len(inner)], gist(inner), *flags[:2]])


def code(text: object, most: int = 120) -> str:
    line = " ".join(redact(str(text)).replace("`", "'").split())
    return f"`{line}`" if len(line) <= most else f"`{line[: most - 1]}…`"
