"""Finds the commands, flags, variables and paths that a sentence names, and what it says of each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from core.text.shell import ASSIGNMENT, LOOKING
from core.text.words import STOP_WORDS, UNSPACED, word_set
from lessons.patterns import ANY_PROGRAM, pattern_in
from lessons.programs import ALSO_ENGLISH, KNOWN, SUBCOMMANDS

Kind = Literal["command", "flag", "variable", "path"]

# Slow to compile, like the idioms, so it is left to `re` until a lesson is read.
_TOKEN = (
    rf"`[^`\n]+`|(?<=\badd )\.(?!\w)|[{UNSPACED}]+"
    rf"|(?:[^\W{UNSPACED}]|[~/*$@+=-]|[.:'](?=[^\W{UNSPACED}]|[/*]))+|[.,;:!?()—–\n，。；、،]"
)
_BREAKS = {*".,;:!?()—–\n，。；、،", "-", "--", "but", "because", "since", "so", "then"}
_NEGATIONS = word_set("""
    not never don't dont doesn't avoid no nor stop stopped quit dropped mustn't shouldn't cannot can't
    over than replace
    nunca jamais pas nicht kein keine nie niemals statt anstatt não nao non niet vez lugar lieu не никогда لا
""")
_UNSPACED_NEGATION = re.compile("不要|不用|别|禁止|不是")
_USING = word_set("use uses using prefer run runs running call execute invoke usa utilise nutze benutze")
_GOVERNING = _USING | _NEGATIONS | word_set("with via through of or do try bare plain raw to")
# What may stand between a negation and the thing that it bans. After any other word, as in "never skip
# pytest" or "do not mock git", the negation is about that word instead.
_CARRYING = _USING | word_set("""
    the a an ever any or and nor longer more be used calling try to do of with bare plain raw directly just
    even pass add set command flag global system you we it should must want allow uses utiliser utilisez usar
    verwende edit editing hand-edit touch touching modify modifying change changing write overwrite update
    rewrite manually by hand file files anything in under inside used
""")
_MEANS = word_set("with via through using")
_FILLERS = word_set("the a an ever any")
_NOT_PROGRAMS = (
    STOP_WORDS | _GOVERNING | LOOKING | word_set("more one only time them anything yes install flag option")
)
_PATH = re.compile(r"[\w.~*/@-]*(?:/|\.[A-Za-z]\w*)|[\w.~*@-]*/[\w.*/@-]+|(?:Make|Docker|Gem)file")
_SCRIPT = re.compile(r"\./.*[^/]|.*\.sh|.*\bbin/[\w.-]+")
_VARIABLE = re.compile(r"\$?([A-Z][A-Z0-9]*_[A-Z0-9_]+|[A-Z]+PATH|[A-Z][A-Z0-9_]*(?==))(?:=.*)?")
# Quotation marks serve as backticks, unless they stand inside them.
_QUOTED = r"`[^`\n]+`|(?<!\w)[\"“'‘]([\w./-][^\"”'’`\n]{0,60})[\"”'’](?!\w)"
# Things that people say in place of the command.
_AFTER_A_NO = r"(?:(?<=never )|(?<=n't )|(?<=not ))"
_IDIOMS = [
    (rf"(?i)(?<![\w`-])(?<!git ){said}(?![\w`-])(?=[^`]*(?:`[^`]*`[^`]*)*$)", meant)
    for said, meant in (
        (r"(?:git )?force[- ]?push(?:es|ing)?", "`git push --force`"),
        (r"push(?:ing)? (?:straight |directly )?(?:to|on) `?(main|master)`?", r"`git push \1`"),
        (r"hard[- ]resets?", "`git reset --hard`"),
        (r"amend(?:ing)?(?: commits?)?", "`git commit --amend`"),
        (r"(?:skip|bypass)(?:ping|ing)? (?:the )?(?:git |pre-commit |commit )?hooks?", "`--no-verify`"),
        (r"(?<=before )(?:you |every |each |a )?(commit|push)(?:t?ing)?", r"`git \1`"),
        (rf"{_AFTER_A_NO}(commit|push|rebase|stash)", r"`git \1`"),
    )
]


@dataclass(frozen=True)
class Mention:
    kind: Kind
    words: tuple[str, ...]
    negated: bool
    # The words of its clause before and after it, in lower case.
    before: tuple[str, ...]
    after: tuple[str, ...]
    variables: tuple[str, ...] = ()
    folder: str = ""
    # A negation before it is about something else, so nothing is said for or against it.
    oblique: bool = False

    @property
    def governor(self) -> str:
        return _governor(self.before)

    @property
    def is_used(self) -> bool:
        return not _USING.isdisjoint(self.before)


def mentions_in(text: str) -> list[Mention]:
    text = re.sub(_QUOTED, lambda found: f"`{found[1]}`" if found[1] else found[0], text)
    # "Moved from yarn to pnpm" is said of what was.
    text = re.sub(
        r"(?i)\b(?:moved|switched|migrated)(?: away)? from (\S+) to (\S+?)(?=\.?(?:\s|$))",
        r"use \2, not \1",
        text,
    )
    text = re.sub(r"\*\*|\b(?:don't|do not|never) forget\b", "", text.replace("’", "'"), flags=re.IGNORECASE)
    for said, meant in _IDIOMS if re.search("(?i)push|reset|amend|hook|commit|rebase|stash", text) else ():
        text = re.sub(said, meant, text)
    found: list[Mention] = []
    for clause in _clauses(re.findall(_TOKEN, text)):
        found += _mentions_of(clause)
    return found


def kept_out_of_git(text: str) -> tuple[str, ...]:
    """The files and folders of "never commit notes.md" and "dist/ must not be committed"."""
    if not re.search("(?i)commit|stage|check in|push|to git", text):
        return ()
    never = r"(?:never|n['’]t|not)(?: ever)?"
    listed = r"((?:(?:the |my |any )?\S+(?: files?| folder)?(?:,? (?:or|and) |, ))*(?:the |my |any )?\S+)"
    said = re.search(
        rf"(?i){never} (?:commit|stage|check in|push|add(?=.* to git)) {listed}"
        rf"|{listed}(?: files?| folder)? (?:should|must|is) ?{never} (?:to )?(?:be )?(?:committed|staged)",
        text,
    )
    names = (each.rstrip(".,;:!").strip("`\"'@") for each in (said[1] or said[2]).split()) if said else ()
    return tuple(each for each in names if _PATH.fullmatch(each) and each != "and/or")


def opens_with_a_negation(text: str) -> bool:
    return not _NEGATIONS.isdisjoint(re.sub(r"^do ", "", text.lower()).split()[:1])


def _clauses(tokens: list[str]) -> Iterator[list[str]]:
    clause: list[str] = []
    for at, token in enumerate(tokens):
        # "not npm, yarn or bun" is one clause.
        in_list = token == "," and not {"or", "nor"}.isdisjoint(tokens[at + 1 : at + 4])
        if in_list and tokens[at + 1].strip("`") in KNOWN | {"or"}:
            clause.append("or")
        elif token.lower() in _BREAKS and tokens[at - 1 : at + 1] != ["add", "."]:
            yield clause
            clause = []
        else:
            clause.append(token)
    yield clause


def _mentions_of(clause: list[str]) -> Iterator[Mention]:
    lower = tuple(token.lower() for token in clause)
    negated, carries, at = False, True, 0
    while at < len(clause):
        word, before = lower[at], lower[:at]
        kind, words = _named_at(clause, at, _governor(before))
        at += 1 if word.startswith("`") else max(len(words), 1)
        if kind:
            is_direct = carries or _governor(before) in _MEANS
            found = Mention(kind, words, negated and is_direct, before, lower[at:])
            yield from _parsed(replace(found, oblique=negated and not is_direct), word.startswith("`"))
        else:
            negated, carries = _after_a_word(word, before, negated, carries)


def _after_a_word(word: str, before: tuple[str, ...], negated: bool, carries: bool) -> tuple[bool, bool]:
    """Whether what follows is negated, and whether that reaches the next thing named."""
    last = "".join(before[-1:])
    if word in _NEGATIONS or (last, word) == ("instead", "of") or _UNSPACED_NEGATION.search(word):
        # "Never use anything other than pnpm" turns it round again, and so does "do not stop using".
        turns_round = last == "other" or (negated and word in ("stop", "avoid", "replace"))
        return (not negated if turns_round else True), True
    if word in ("without", "except", "unless"):
        return not negated, True
    if word == "with" and "replace" in before:
        return not negated, carries
    if word in ("use", "prefer") and last and last not in _NEGATIONS | _CARRYING:
        # "Not npm use pnpm", typed without a comma.
        return False, carries
    return negated, carries and (word in _CARRYING or not word.isascii())


def _parsed(mention: Mention, quoted: bool) -> Iterator[Mention]:
    """A command in backticks is shell, and may bring its folder and variables."""
    if not (quoted and mention.kind == "command"):
        yield mention
    elif pattern := pattern_in(mention.words[0]):
        yield replace(mention, words=pattern.words, variables=pattern.variables, folder=pattern.folder)


def _governor(before: tuple[str, ...]) -> str:
    return next((word for word in reversed(before) if word not in _FILLERS), "")


def _named_at(clause: list[str], at: int, governor: str) -> tuple[Kind | None, tuple[str, ...]]:
    token = clause[at]
    quoted, bare = token.startswith("`"), token.strip("`").strip()
    if re.match(r"(?:-- )?--?[A-Za-z]", bare):
        pattern = pattern_in(f"{ANY_PROGRAM} {bare}")
        return "flag", pattern.words[1:] if pattern and pattern.words[1:] else (bare,)
    if " " not in bare and (variable := _VARIABLE.fullmatch(bare)):
        return "variable", (variable[1],)
    if quoted and bare.isupper() and bare.isalpha():
        return "variable", (bare,)
    is_script = bool(_SCRIPT.fullmatch(bare)) and governor not in ("edit", "touch", "change", "modify", "in")
    if _PATH.fullmatch(bare) and not is_script and bare.lower() not in ("e.g", "i.e", "and/or"):
        return "path", (bare,)
    if quoted:
        return ("path" if governor in ("from", "in", "inside") and " " not in bare else "command"), (bare,)
    return _command_at(clause, at, governor, is_script)


def _command_at(
    clause: list[str], at: int, governor: str, is_script: bool
) -> tuple[Kind | None, tuple[str, ...]]:
    """One that stands in no backticks."""
    program = clause[at] if is_script else clause[at].lower()
    arguments = _arguments(clause[at + 1 :])
    if program in KNOWN or is_script:
        alone = governor in _USING or (governor in _GOVERNING and not clause[at + 1 :])
        is_command = program not in ALSO_ENGLISH or alone or bool(arguments and arguments[0] != "all")
    else:
        # An unknown word counts where only a program could stand: "use bazelisk, not bazel".
        stands_alone = bool(arguments) or clause[at + 1 : at + 2] in ([], ["instead"], ["not"], ["here"])
        governed = governor in ("use", "run", "not", "than") or clause[at - 2 : at] == ["instead", "of"]
        is_command = governed and stands_alone and program not in _NOT_PROGRAMS and program.isascii()
    return ("command", (program, *arguments)) if is_command else (None, ())


def _arguments(tokens: list[str]) -> tuple[str, ...]:
    taken: list[str] = []
    for token in tokens:
        follows_run = taken[-1:] in (["run"], ["exec"], ["-m"]) and token not in _NOT_PROGRAMS
        is_value = token == "." or _PATH.fullmatch(token) or ASSIGNMENT.match(token)
        if token.startswith("`") or not (token in SUBCOMMANDS or token[0] == "-" or follows_run or is_value):
            break
        taken.append(token)
    return tuple(taken)
