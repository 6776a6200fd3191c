"""What a sentence says of a command that it names: avoid it, prefer it, or take care with it."""

import re
from itertools import dropwhile
from typing import Literal

from core.text.shell import LOOKING
from core.text.words import word_set
from lessons.mentions import Mention
from lessons.programs import KNOWN, PACKAGE_MANAGERS

FAILS = re.compile(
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
UNTIL = word_set("before without until unless")
# Nearly every task runs these, so "don't use git to undo my work" is no reason to hold up the next call.
_ALL_PURPOSE = LOOKING | word_set("git gh sed python python3 node bash")
_RECOMMENDING = word_set("with via through always only")
# Words that leave a choice of tool the whole project's, as "CI uses npm" and "you can use bun" do not.
_CHOOSING = word_set("""
    always only we this the our project repo codebase team here now please use uses using prefer with
    install manage add packages package manager dependencies deps for everything all in to and of instead
    never anything other than not do don't stop as it i
""")
_BARE_PROGRAMS = {(program,) for program in KNOWN}


Stance = Literal["avoid", "prefer", "watch", "about"]


def stance_on(mention: Mention, follows_a_ban: bool) -> Stance | None:
    """What the sentence says of a command that it names."""
    said_of_it, is_bare = " ".join(mention.after), mention.words in _BARE_PROGRAMS
    if follows_a_ban and not is_bare and _lifts_the_ban(mention):
        return "prefer"
    if mention.oblique or not _SUPPOSING.isdisjoint(mention.before):
        return "about" if not is_bare or (mention.oblique and mention.governor not in ("to", "in")) else None
    if FAILS.match(said_of_it) or _FORBIDDEN.match(said_of_it):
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
    return bool(said & UNTIL) if is_a_ban else {"only", "after"} <= said


def _stance_of_a_ban(mention: Mention) -> Stance:
    """An outright ban, one with a condition that a hook cannot see, or a ban of something else."""
    after = qualifier(mention)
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


def qualifier(mention: Mention) -> tuple[str, ...]:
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


def bans_a_push_to_the_trunk(mention: Mention) -> bool:
    is_banned = mention.negated and "without" not in mention.before and mention.words[:2] == ("git", "push")
    return is_banned and qualifier(mention)[:2] in (("to", "main"), ("to", "master"))


def _stands_alone(mention: Mention) -> bool:
    """As pnpm does in "pnpm, not npm" and "pnpm only"."""
    return not mention.before and mention.after[:1] in ((), ("only",), ("not",), ("instead",), ("here",))


def is_chosen(mention: Mention) -> bool:
    choosing = mention.governor in ("use", "uses", "using", "prefer", "with", "only")
    is_a_tool = len(mention.words) == 1 and mention.words != ("python",) and not mention.oblique
    is_general = _CHOOSING.issuperset(mention.before + mention.after)
    return (choosing or mention.after == ("only",)) and is_a_tool and is_general
