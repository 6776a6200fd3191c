"""What a lesson's words ask for. That says when to bring it up, and only suggests what it should stop."""

import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import dropwhile
from typing import Literal

from core.text.shell import LOOKING, Command
from core.text.words import terms, word_set
from lessons.mentions import Mention, kept_out_of_git, mentions_in
from lessons.patterns import ANY_PROGRAM, Pattern, any_matches
from lessons.programs import EXCLUSIVE, KNOWN, PACKAGE_MANAGERS, SUBCOMMANDS, are_rivals

# A rule is in a lesson's opening; the rest is explanation.
CHARACTERS_READ = 600

_FAILS = re.compile(
    r"\b(?:fails?|is broken|(?:does not|doesn't|won't) (?:work|exist)"
    r"|(?:is not|isn't) (?:installed|available|found))\b"
)
_FORBIDDEN = re.compile(r"(?:to \S+ )?(?:breaks|is (?:banned|forbidden|deprecated|blocked|not allowed))")
_INSISTING = re.compile(r"^(?:must|should|has to|is (?:required|fine|safe|allowed|ok))\b")
# "If `npm test` fails" supposes it, and "we used to" is over.
_SUPPOSING = word_set("if whenever whether used")
# What may follow a forbidden command without making the ban conditional, as "on Fridays" would.
_UNCONDITIONAL = word_set("or nor and use as it which instead commands command any")
_ADVERBS = word_set("here again ever anymore directly straight please yourself anywhere at all anything")
_CONDITIONS = word_set("without unless when while if before after until on")
# A ban that lifts once something else has been run.
_UNTIL = word_set("before without until unless")
_NAMES_A_STEP = re.compile(
    r"(?i)\b(?:before|without|until)(?: first| running| doing| an?| the)* (\w+)|(\w+) first\b"
)
# Nearly every task runs these, so "don't use git to undo my work" is no reason to hold up the next call.
_ALL_PURPOSE = LOOKING | word_set("git gh sed python python3 node bash")
# They do their namesake's job for tracked files alone.
_FOR_TRACKED_FILES = {("git", "rm"), ("git", "mv")}
_RECOMMENDING = word_set("with via through always only")
_MANNER = word_set("from in inside with only as on")
# Words that leave a choice of tool the whole project's, as "CI uses npm" and "you can use bun" do not.
_CHOOSING = word_set("""
    always only we this the our project repo codebase team here now please use uses using prefer with
    install manage add packages package manager dependencies deps for everything all in to and of instead
    never anything other than not do don't stop as it i
""")
_BARE_PROGRAMS = {(program,) for program in KNOWN}
_EDITING = re.compile(r"(?:hand-)?(?:edit|touch|modif|chang|writ|overwrit|updat|rewrit)|generated")


Stance = Literal["avoid", "prefer", "watch", "about"]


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
        if any(
            one.forbids(each.example) for one, two in ((self, other), (other, self)) for each in two.prefer
        ):
            return True
        choices = [(ours.program, theirs.program) for ours in self.prefer for theirs in other.prefer]
        return self.avoid == other.avoid and bool(choices) and all(are_rivals(*pair) for pair in choices)


@lru_cache(maxsize=16384)
def rule_of(text: str) -> Rule:
    text = text[:CHARACTERS_READ]
    mentions = mentions_in(text)
    said: dict[Stance, list[Pattern]] = {"avoid": [], "prefer": [], "watch": [], "about": []}
    for mention in (each for each in mentions if each.kind == "command"):
        if stance := _stance(mention, follows_a_ban=bool(said["avoid"] or said["watch"])):
            said[stance].append(Pattern(mention.words, mention.variables, mention.folder))
        if stance in ("avoid", "watch") and _bans_a_push_to_the_trunk(mention):
            said["avoid"].append(Pattern((*mention.words, _qualifier(mention)[1])))
    avoid, prefer, watch, about = map(_distinct, said.values())
    rule = _with_conditions(Rule(avoid, prefer, watch, about=about), mentions)
    if _FOR_TRACKED_FILES.intersection(each.words for each in rule.prefer):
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
        claims_failure=bool(_FAILS.search(text)) or "guardrail blocks" in text,
    )


def _files(mentions: list[Mention]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Those that are not to be edited at all, and those to take care with."""
    edited = [each for each in mentions if each.kind == "path" and _is_about_editing(each)]
    keep = [each for each in edited if each.negated and _UNTIL.isdisjoint(each.after)]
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


def _stance(mention: Mention, follows_a_ban: bool) -> Stance | None:
    """What the sentence says of a command that it names."""
    said_of_it, is_bare = " ".join(mention.after), mention.words in _BARE_PROGRAMS
    if follows_a_ban and not is_bare and _lifts_the_ban(mention):
        return "prefer"
    if mention.oblique or not _SUPPOSING.isdisjoint(mention.before):
        return "about" if not is_bare or (mention.oblique and mention.governor not in ("to", "in")) else None
    if _FAILS.match(said_of_it) or _FORBIDDEN.match(said_of_it):
        is_always = (_CONDITIONS | {"to", "sometimes"}).isdisjoint(mention.after)
        return "avoid" if is_always and not mention.is_used else "watch"
    if mention.negated and "without" not in mention.before:
        # "Never commit keys to git" is not about every git command.
        if is_bare and mention.governor in ("to", "into", "from", "in") and follows_a_ban:
            return None
        return _stance_of_a_ban(mention)
    return _stance_without_a_negation(mention, is_bare)


def _lifts_the_ban(mention: Mention) -> bool:
    """As the second command does in "never A before B" and "only A after B"."""
    said = set(mention.before)
    is_a_ban = bool(said & {"never", "not", "don't", "dont", "no"})
    return bool(said & _UNTIL) if is_a_ban else {"only", "after"} <= said


def _stance_of_a_ban(mention: Mention) -> Stance:
    """An outright ban, one with a condition that a hook cannot see, or a ban of something else."""
    after = _qualifier(mention)
    is_a_means = mention.governor in ("with", "via", "through", "using") and len(mention.before) > 2
    has_a_purpose = is_a_means or after[:1] in (("to",), ("for",), ("with",))
    if after[:1] in (("in",), ("on",)):
        is_outright = after[1:2] in (("this",), ("our",), ("any",), ("my",))
    elif not _CONDITIONS.isdisjoint(after) or mention.governor in ("to", "into", "from", "in"):
        is_outright = False
    elif has_a_purpose:
        # Installing is all that npm is for, but `rm` "for tracked files" leaves it its other uses.
        is_outright = len(mention.words) == 1 and mention.words[0] in PACKAGE_MANAGERS
    elif not after or after[0] in _UNCONDITIONAL or not after[0].isascii():
        is_outright = True
    else:
        # "Never commit secrets" minds the secrets, and leaves committing alone.
        is_about_its_object = mention.words in (("git", "commit"), ("git", "push"), ("git", "add"))
        return "about" if is_about_its_object else "watch"
    if is_outright:
        return "avoid"
    return "about" if len(mention.words) == 1 and mention.words[0] in _ALL_PURPOSE else "watch"


def _qualifier(mention: Mention) -> tuple[str, ...]:
    return tuple(dropwhile(_ADVERBS.__contains__, mention.after))


def _stance_without_a_negation(mention: Mention, is_bare: bool) -> Stance | None:
    if "after" in mention.before:
        return "about"
    if {"before", "when"} & set(mention.before) or {"only", "after"} <= {*mention.before, *mention.after[:2]}:
        return "watch"
    if mention.is_used or mention.governor in _RECOMMENDING or _stands_alone(mention):
        return "prefer"
    if not mention.before and not _INSISTING.search(" ".join(mention.after)):
        return "watch"
    return "about" if not (is_bare and mention.before) or mention.governor in ("to", "for") else None


def _bans_a_push_to_the_trunk(mention: Mention) -> bool:
    is_banned = mention.negated and "without" not in mention.before and mention.words[:2] == ("git", "push")
    return is_banned and _qualifier(mention)[:2] in (("to", "main"), ("to", "master"))


def _distinct(patterns: list[Pattern]) -> tuple[Pattern, ...]:
    return tuple(dict.fromkeys(patterns))


def _stands_alone(mention: Mention) -> bool:
    """As pnpm does in "pnpm, not npm" and "pnpm only"."""
    return not mention.before and mention.after[:1] in ((), ("only",), ("not",), ("instead",), ("here",))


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
    return Rule(subjects, tuple(Pattern(each.words + extra, variables, folder) for each in subjects))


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
    chosen = {each.words[0] for each in mentions if each.kind == "command" and _is_chosen(each)}
    avoid = [Pattern((rival,)) for group in EXCLUSIVE if chosen & group for rival in sorted(group - chosen)]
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


def _is_chosen(mention: Mention) -> bool:
    choosing = mention.governor in ("use", "uses", "using", "prefer", "with", "only")
    is_a_tool = len(mention.words) == 1 and mention.words != ("python",) and not mention.oblique
    is_general = _CHOOSING.issuperset(mention.before + mention.after)
    return (choosing or mention.after == ("only",)) and is_a_tool and is_general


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
