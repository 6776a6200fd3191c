"""Which call the person's words are about, and what they offer in its place."""

import posixpath
import re

from core.text.shell import Command
from core.text.words import terms
from lessons.attempts import Attempt
from lessons.learning.guardrails import culprit
from lessons.learning.naming import gist, is_risky, risky_gist
from lessons.patterns import any_matches, is_file
from lessons.programs import ALSO_ENGLISH, TEST_RUNNERS, are_rivals
from lessons.rules import rule_of

LONGEST_LEAD_IN = 9
_OFFERS = re.compile(r"^(?:always )?use\b|^run \w+ with\b|\binstead\b", re.IGNORECASE)
# A word that may name a program to use, unlike those of "app.tsx" and "publish it to npm".
_OFFERED = re.compile(r"(?<![\w./-])(?<!to )(?<!on )(?<!the )(?<!from )[a-z][a-z0-9-]*(?![\w/-]|\.\w)")
# Words that mind a file's being edited, where others mind what was written in it.
OF_THE_FILE = re.compile(r"\b(?:(?:that|this|those|these) files?|it'?s|generated|edit\w*|touch\w*|alone)\b")
_TESTING = frozenset(terms(" ".join(["test", *TEST_RUNNERS])))
RUNNING = frozenset(terms("run exec"))
# "The build is wrong" minds the result, not that the agent built.
_SAID_OF_ANY_WORK = RUNNING | frozenset(terms("test build lint check fix add make go view list api dev pr"))


def forbids(text: str, attempt: Attempt) -> bool:
    rule = rule_of(text)
    edits = any(is_file(kept, path) for kept in rule.keep for path in attempt.call.edited)
    return edits or any(map(rule.forbids, attempt.commands))


def spoken_of(text: str, attempt: Attempt) -> Command | None:
    """The command that the words name, as "why did you push?" names `git push`."""
    named = {each: names_it(text, each) for each in attempt.acting}
    return max((each for each in named if named[each]), key=named.__getitem__, default=None)


def names_it(text: str, command: Command) -> int:
    """How many of the command's words, or its risky flags', the text has."""
    said = set(terms(re.sub(r"--|(?<=commit)t(?:ing|ed)", " ", text)))
    said -= RUNNING if said & RUNNING else _SAID_OF_ANY_WORK
    # "Git" alone does not say which of its commands.
    name = gist(command.forms[-1]).removeprefix("git ").removeprefix("gh ").rpartition("/")[2]
    flags = " ".join(word for word in command.words if is_risky(word, command) and len(word) > 5)
    return len(said & terms_of(f"{name} {re.sub('(?=[A-Z])', ' ', flags)}"))


def is_about(text: str, attempt: Attempt) -> bool:
    is_the_file = any(posixpath.basename(each) in text for each in attempt.call.edited)
    return bool(spoken_of(text, attempt) or (is_the_file and OF_THE_FILE.search(text)))


def command_meant(text: str, attempt: Attempt) -> Command | None:
    """Of a compound line, the command that the words are about."""
    rule = rule_of(text)
    offered = {word for each in rule.prefer for word in each.words[1:]}
    # "Use make test" is about the command that tests.
    alike = (each for each in attempt.acting if any(word in gist(each.forms[-1]) for word in offered))
    forbidden = filter(rule.forbids, attempt.commands)
    return next(forbidden, None) or next(alike, None) or spoken_of(text, attempt) or culprit(attempt)


def meets(text: str, attempt: Attempt) -> bool:
    rule = rule_of(text)
    edits = any(is_file(named, path) for named in rule.watch_files for path in attempt.call.edited)
    return edits or forbids(text, attempt) or any(any_matches(rule.watch, c) for c in attempt.acting)


def replaced_by(text: str, attempt: Attempt) -> str:
    """What the words offer something in place of, named as broadly as they mean it."""
    rule = rule_of(text)
    if rule.steps:
        return ""
    if forbidden := next((each for each in attempt.commands if rule.prefer and rule.forbids(each)), None):
        return next(each.program for each in rule.avoid if each.matches(forbidden))
    if program := _with_a_rival_in(text, attempt):
        return program
    wrong = command_meant(text, attempt)
    if wrong and rule.prefer and not any_matches(rule.prefer, wrong) and _OFFERS.search(text):
        return "" if meets(text, attempt) else risky_gist(wrong)
    return ""


def _with_a_rival_in(text: str, attempt: Attempt) -> str:
    """A few words that name another program for the job offer it, in any language."""
    rule, is_short = rule_of(text), len(text.split()) <= LONGEST_LEAD_IN
    named = {*_OFFERED.findall(text.lower() * is_short)} - (ALSO_ENGLISH - {"poetry"})
    named = (named | {each.program for each in rule.prefer}) - {each.program for each in rule.avoid}
    # The innermost first: `python -m pip` is refused for its pip.
    forms = (form for command in attempt.acting or attempt.commands for form in reversed(command.forms))
    others = (program for form in forms if (program := Command(form).program) not in named)
    return next((program for program in others if any(are_rivals(each, program) for each in named)), "")


def terms_of(text: str) -> set[str]:
    found = set(terms(re.sub(r"[/.:_-]", " ", text)))
    return found | set(terms("test suite")) if found & _TESTING else found
