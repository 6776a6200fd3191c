"""What a lesson's words ask for. That says when to bring it up, and only suggests what it should stop."""

import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from core.text.shell import Command
from core.text.words import terms, word_set
from lessons.mentions import Mention, kept_out_of_git, mentions_in
from lessons.patterns import ANY_PROGRAM, Pattern, any_matches
from lessons.programs import EXCLUSIVE, SUBCOMMANDS, are_rivals
from lessons.stances import FAILS, UNTIL, Stance, bans_a_push_to_the_trunk, is_chosen, qualifier, stance_on

# A rule is in a lesson's opening; the rest is explanation.
CHARACTERS_READ = 600
_NAMES_A_STEP = re.compile(
    r"(?i)\b(?:before|without|until)(?: first| running| doing| an?| the)* (\w+)|(\w+) first\b"
)
# They do their namesake's job for tracked files alone.
_FOR_TRACKED_FILES = {("git", "rm"), ("git", "mv")}
_MANNER = word_set("from in inside with only as on")
_IN_A_FOLDER = re.compile(r"(?i)(?:in|inside|under) `?([\w./-]+)/`?[,:]? ")
_EXCEPTS = re.compile(r"(?i), (?:except|unless)\b")
_EDITING = re.compile(r"(?:hand-)?(?:edit|touch|modif|chang|writ|overwrit|updat|rewrit)|generated")


@dataclass(frozen=True)
class Rule:
    avoid: tuple[Pattern, ...] = ()
    prefer: tuple[Pattern, ...] = ()
    # Commands that it says to take care with, though they are no mistake.
    watch: tuple[Pattern, ...] = ()
    # What is to be run before those.
    steps: tuple[Pattern, ...] = ()
    # Commands that it only asks for or speaks of. They bring it up, and are never a reason to stop.
    about: tuple[Pattern, ...] = ()
    # Files that are not to be edited, and those whose editing brings the lesson up.
    keep: tuple[str, ...] = ()
    watch_files: tuple[str, ...] = ()
    # It says that what it warns of fails, which a later success disproves.
    claims_failure: bool = False

    def forbids(self, command: Command) -> bool:
        return command.words[-1] not in ("--help", "--version") and any(
            # `git push` is no excuse for `git push --force`.
            not any(better.matches(command) and not better.matches(bad.example) for better in self.prefer)
            for bad in self.avoid
            if bad.matches(command)
        )

    def within(self, folder: str) -> "Rule":
        """With its ban confined to the folder."""
        return replace(self, avoid=tuple(replace(each, folder=folder) for each in self.avoid))

    @property
    def meets_calls(self) -> bool:
        return bool(self.avoid or self.watch or self.about or self.keep or self.watch_files)

    @cached_property
    def adds_something(self) -> bool:
        """It keeps the command, and asks for a flag, a variable, a folder or a runner with it."""
        banned = {pattern.words[0] for pattern in self.avoid}
        return any(
            any_matches(self.avoid, better.example)
            for better in self.prefer
            if any(form[0] in banned for form in better.example.forms)
        )

    def opposes(self, other: "Rule") -> bool:
        """One recommends what the other forbids, or each has its own stand-in for the same command."""
        if not (self.avoid and other.avoid) or self.adds_something or other.adds_something:
            return False
        if {each.folder for each in self.avoid} != {each.folder for each in other.avoid}:
            return False
        if any(
            one.forbids(each.example) for one, two in ((self, other), (other, self)) for each in two.prefer
        ):
            return True
        choices = [(ours.program, theirs.program) for ours in self.prefer for theirs in other.prefer]
        return self.avoid == other.avoid and bool(choices) and all(are_rivals(*pair) for pair in choices)


@lru_cache(maxsize=16384)
def rule_of(text: str) -> Rule:
    text = text[:CHARACTERS_READ]
    if (place := _IN_A_FOLDER.match(text)) and (there := rule_of(text[place.end() :])).avoid:
        return there.within(place[1].removeprefix("./"))
    mentions = mentions_in(text)
    said: dict[Stance, list[Pattern]] = {"avoid": [], "prefer": [], "watch": [], "about": []}
    for mention in (each for each in mentions if each.kind == "command"):
        if stance := stance_on(mention, follows_a_ban=bool(said["avoid"] or said["watch"])):
            said[stance].append(Pattern(mention.words, mention.variables, mention.folder))
        if stance in ("avoid", "watch") and bans_a_push_to_the_trunk(mention):
            said["avoid"].append(Pattern((*mention.words, qualifier(mention)[1])))
    avoid, prefer, watch, about = map(_distinct, said.values())
    rule = _with_conditions(Rule(avoid, prefer, watch, about=about), mentions)
    # A hook cannot tell whether a call is the exception.
    if _FOR_TRACKED_FILES.intersection(each.words for each in rule.prefer) or (
        rule.avoid and _EXCEPTS.search(text)
    ):
        rule = replace(rule, avoid=(), watch=rule.watch + rule.avoid)
    elif not rule.avoid:
        rule = _without_a_ban(rule, mentions)
    if files := kept_out_of_git(text):
        staging = tuple(Pattern(("git", verb, file)) for file in files for verb in ("add", "commit"))
        # `git add -A` may take them in too, so the lesson still comes up at each commit.
        rule = replace(rule, avoid=rule.avoid + staging, watch=(Pattern(("git", "commit")),))
    keep, watch_files = _files(mentions)
    return replace(
        rule,
        steps=_steps(rule, text),
        keep=keep,
        watch_files=watch_files,
        claims_failure=bool(FAILS.search(text)) or "guardrail blocks" in text,
    )


def _files(mentions: list[Mention]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Those that are not to be edited at all, and those to take care with."""
    edited = [each for each in mentions if each.kind == "path" and _is_about_editing(each)]
    keep = [each for each in edited if each.negated and {*UNTIL, "once"}.isdisjoint(each.after)]
    watched = (each for each in edited if each.negated or each.governor == "editing" or not each.before)
    return tuple(each.words[0] for each in keep), tuple(each.words[0] for each in watched if each not in keep)


def _steps(rule: Rule, text: str) -> tuple[Pattern, ...]:
    if not rule.watch or not re.search(r"(?i)\b(?:before|after|without|until|unless|first)\b", text):
        return ()
    # In "never `terraform apply` before plan", the step is another of the same program's commands.
    watched = rule.watch[0].words
    named = (word.lower() for found in _NAMES_A_STEP.findall(text) for word in found)
    siblings = (Pattern((watched[0], word)) for word in named if word in SUBCOMMANDS - {"i", *watched})
    return rule.prefer or tuple(siblings if watched[1:] else ())


def _distinct(patterns: list[Pattern]) -> tuple[Pattern, ...]:
    return tuple(dict.fromkeys(patterns))


def _is_about_editing(mention: Mention) -> bool:
    return any(_EDITING.match(word) for word in (*mention.before, *mention.after[:3]))


def _with_conditions(rule: Rule, mentions: list[Mention]) -> Rule:
    """ "Run pytest with --no-cov" forbids the pytest that lacks the flag."""
    mentions = [each for each in mentions if not each.oblique]
    banned, extra = _flags_named(mentions)
    variables = tuple(each.words[0] for each in mentions if each.kind == "variable" and not each.negated)
    subjects = rule.watch or rule.prefer or rule.about
    if banned:
        return _with_banned_flags(rule, subjects, banned, extra)
    folder = _folder_named(mentions)
    if rule.avoid or not (extra or variables or folder):
        return rule
    subjects = _named_before(folder, subjects, mentions)
    return Rule(subjects, tuple(Pattern(each.words + extra, variables, folder) for each in subjects))


def _named_before(folder: str, subjects: tuple[Pattern, ...], mentions: list[Mention]) -> tuple[Pattern, ...]:
    """In "yarn in legacy/ and pnpm elsewhere", the folder says nothing of what comes after it."""
    later = {each.words for each in mentions if folder and any(folder in word for word in each.before[2:])}
    return tuple(each for each in subjects if each.words not in later) or subjects


def _flags_named(mentions: list[Mention]) -> tuple[list[tuple[str, ...]], tuple[str, ...]]:
    """Those that are banned, and the words of those that are asked for."""
    flags = [each for each in mentions if each.kind == "flag"]
    banned = [each.words for each in flags if each.negated and "without" not in each.before]
    needed = [each for each in flags if each.words not in banned and not each.negated]
    return banned, tuple(word for each in needed for word in each.words)


def _folder_named(mentions: list[Mention]) -> str:
    folders = (
        each.words[0].removeprefix("./").rstrip("/")
        for each in mentions
        if each.kind == "path" and each.governor in ("from", "in", "inside") and not each.negated
    )
    return next((each for each in folders if not re.search(r"\w\.\w+$", each)), "")


def _with_banned_flags(
    rule: Rule, subjects: tuple[Pattern, ...], banned: list[tuple[str, ...]], extra: tuple[str, ...]
) -> Rule:
    """ "Use `git push --force-with-lease`, not `--force`" bans the flag of `git push`."""
    bare = [tuple(word for word in each.words if word[:1] != "-") for each in subjects or rule.avoid]
    bare = bare or [(ANY_PROGRAM,)] * all(words[0].startswith("--") for words in banned)
    avoid = tuple(Pattern(words + flag) for words in bare for flag in banned)
    prefer = tuple(Pattern(words + extra) for words in bare if extra)
    return Rule(avoid + (rule.avoid if subjects else ()), prefer)


def _without_a_ban(rule: Rule, mentions: list[Mention]) -> Rule:
    """ "Always use pnpm" bans its rivals, and "run `uv run pytest`" the bare pytest."""
    chosen = {each.words[0] for each in mentions if each.kind == "command" and is_chosen(each)}
    rivals = (each for group in EXCLUSIVE if chosen & group for each in sorted(group - chosen))
    avoid = [Pattern((rival,)) for rival in rivals if Pattern((rival,)) not in rule.prefer]
    # What comes before or after something else is a step, and says nothing against its other uses.
    steps = {each.words for each in mentions if {"before", "after", "first", "when", "if"} & {*each.after}}
    if not rule.watch:
        avoid += filter(None, (_bare_form(each) for each in rule.prefer if each.words not in steps))
    if avoid or rule.watch:
        return replace(rule, avoid=tuple(avoid))
    # "Run `make` from the top folder" says how, where "always run `make`" only asks for it.
    qualified = {each.words for each in mentions if _MANNER.intersection(each.after[:1])}
    watch = tuple(each for each in rule.prefer if each.words in qualified)
    return replace(rule, watch=watch, about=rule.about + rule.prefer)


def _bare_form(pattern: Pattern) -> Pattern | None:
    """Without its runner, flags, variables and folder, if it has any."""
    inner = pattern.example.forms[-1]
    bare = tuple(word for word in inner if not word.startswith("-"))
    if not bare or Pattern(bare) == pattern:
        return None
    return Pattern(bare[:1] if inner != pattern.words else bare)


@lru_cache(maxsize=16384)
def key_of(text: str, tool: str = "") -> str:
    """The same for two wordings of one rule."""
    rule = rule_of(text)
    if not (rule.avoid or rule.keep):
        return " ".join([tool.casefold(), *sorted(set(terms(text)))]).strip() or text
    avoid, prefer = (
        sorted(" ".join([*each.variables, str(each), each.folder]).strip() for each in patterns)
        for patterns in (rule.avoid, rule.prefer)
    )
    return f"{', '.join([*avoid, *sorted(rule.keep)])} > {', '.join(prefer)}"
