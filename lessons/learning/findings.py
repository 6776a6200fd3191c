"""A lesson that a turn teaches, before anything is done with it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from core.text.overlap import jaccard, share_held
from core.text.shell import Command
from core.text.words import terms
from lessons.learning.naming import code
from lessons.patterns import any_matches
from lessons.programs import SAME_VERB
from lessons.rules import Rule, key_of, rule_of
from lessons.stopping.stop_rule import StopRule, suggested_rule
from memory.judgement.relation import compare

# Sure: file it. Unsure: propose it. Faint: wait. Each time that it happens again, it moves up one.
Certainty = Literal["sure", "unsure", "faint"]
CERTAINTIES: tuple[Certainty, ...] = ("sure", "unsure", "faint")
Origin = Literal["words", "denial", "guardrail", "work-around"]

# That a command worked against another system does not make that the right one.
_REDIRECTS = re.compile(
    r"(?i)\b(?:prod|production|prd|live)\b|instead of .* (?:--(?:kube-)?context|--(?:cluster|account|profile"
    r"|host|namespace|project|app|env|environment|stage|region|subscription)|-[nhe])[ =]"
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
    # For a lesson that can be widened, the call that it is about.
    subject: str = ""
    # The command or file that the person minded, in whatever words.
    objects_to: str = ""
    # However often it comes, it is only ever proposed.
    needs_person: bool = False
    # The person minded something, but nothing that they said shows it to be this.
    is_a_guess: bool = False

    def __post_init__(self) -> None:
        if self.origin == "work-around" and _REDIRECTS.search(self.text):
            object.__setattr__(self, "needs_person", True)
        if self.needs_person and self.certainty == "sure":
            object.__setattr__(self, "certainty", "unsure")

    def after(self, earlier: int) -> "Finding":
        """As certain as it is once it has happened in this many other conversations."""
        return replace(self, certainty=CERTAINTIES[max(CERTAINTIES.index(self.certainty) - earlier, 0)])

    @property
    def can_be_disproved(self) -> bool:
        """It rests on what happened to a call, and not on a rule or a stand-in that the person gave."""
        return self.is_a_guess or not (self.origin == "words" or (self.origin == "denial" and self.right))

    @property
    def theme(self) -> str:
        """The same for findings that are evidence for one another."""
        if self.objects_to:
            # `-f` and `--force` are one thing to mind, and plain `git push` another.
            words = (SAME_VERB.get(word, word) for word in self.objects_to.split())
            return f"objection to {re.sub(' -.*', ' with a flag', ' '.join(words))}"
        return f"evidence {self.subject.split()[0].join(self.frame) if self.frame else self.key}"

    @property
    def family(self) -> str:
        """What its evidence is looked up by. Objections to one program may differ in all else."""
        if self.wrong and self.origin in ("words", "denial"):
            return f"objections to {self.wrong.forms[-1][0]}"
        return self.theme

    def is_backed_by(self, other: "Finding") -> bool:
        """Whether that objection is evidence for this one."""
        if self.is_a_guess:
            # Whatever the agent runs next looks like a stand-in, so it takes the same one again.
            return other.key == self.key if self.right else other.theme == self.theme
        flag = self.subject.partition(" -")[2]
        is_the_same_flag = flag and other.subject.endswith(f" -{flag}")
        is_denied = other.wrong and self.stop_rule.verdict_on(other.wrong) == "deny"
        return other.theme == self.theme or bool(is_the_same_flag or is_denied)

    @property
    def key(self) -> str:
        """Repeats have the same key."""
        return key_of(self.text, self.tool)

    @property
    def rule(self) -> Rule:
        return rule_of(self.text)

    @property
    def stop_rule(self) -> StopRule:
        return suggested_rule(self.text, self.tool)

    @property
    def frame(self) -> tuple[str, ...]:
        """The words before and after its subject, unless a wider call has taken its place."""
        is_named = self.subject and code(self.subject) in self.text
        return tuple(self.text.rsplit(code(self.subject), 1)) if is_named else ()

    def repeats(self, text: str, tool: str = "") -> bool:
        """Whether the lesson with these words already says it."""
        if key_of(text, tool) == self.key:
            return True
        known = rule_of(text)
        if self.rule.steps:
            is_named = all(any_matches(known.prefer, each.example) for each in self.rule.steps)
            return is_named and any(any_matches(known.watch, each.example) for each in self.rule.watch)
        if self.wrong and known.forbids(self.wrong):
            return self._adds_nothing_to(known, self.wrong)
        if self.origin == "denial" and self.wrong and not self.right:
            return any_matches(known.watch, self.wrong) and not known.prefer
        return not self.rule.avoid and not known.avoid and _is_restatement(self.text, text)

    def _adds_nothing_to(self, ban: Rule, wrong: Command) -> bool:
        if self.right:
            return not ban.forbids(self.right)
        if not self.rule.prefer:
            return self.origin != "words" or (self.rule.forbids(wrong) and not ban.adds_something)
        offered = [each.example for each in self.rule.prefer]
        return all(any_matches(ban.prefer, each) and not ban.forbids(each) for each in offered)

    def covers(self, statement: str) -> bool:
        """Whether the lesson holds what a statement from the same words says."""
        return share_held(set(terms(statement)), set(terms(self.text))) >= 0.6


def most_certain(findings: Iterable[Finding | None]) -> Finding | None:
    return min(filter(None, findings), key=lambda each: CERTAINTIES.index(each.certainty), default=None)


def _is_restatement(new: str, old: str) -> bool:
    is_alike = jaccard(set(terms(new)), set(terms(old))) >= 0.5
    return is_alike and compare(new, old, by_meaning=False) == "same"
