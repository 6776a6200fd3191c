"""What kind of thing a prompt is: an order, a chore of every day, or the next word in a talk."""

import re
from concurrent.futures import Future
from dataclasses import dataclass
from typing import TYPE_CHECKING

from assistant.recall.passages import terms_of
from core.text.prose import sentences
from core.text.words import either, phrases

if TYPE_CHECKING:
    from history.search.catalogue import Scores

# A longer prompt is read for what the person typed in it.
READ_WHOLE = 500
READ_TOKENS = 48
# Links to one site, and the files and agents that a person keeps attaching, are alike whatever is asked.
_ATTACHED = re.compile(r'https?://\S+|(?<!\S)@(?:"[^"]+"|\S+\.\w{1,4}\b\S*)')

_LEAD_IN = either("""
    ok(?:ay)?, yes, yeah, now, then, also, please, and, just, (?:can|could|would) (?:you|we), let['’]?s,
    i(?:['’]d| would)? (?:like|want)(?: you)? to
""")
_VERBS = either("""
    add, address, adjust, apply, build, bump, change, check, clean, commit, continue, convert, create, delete,
    describe, document, draft, draw, explain, export, extract, find, fix, format, generate, give, go,
    implement, install, list, look, make, merge, move, open, print, push, put, read, rebase, refactor,
    release, remove, rename, replace, review, rewrite, run, search, set, show, simplify, sort, squash, start,
    summari[sz]e, swap, take, tell, translate, turn, update, verify, write
""")
_ORDER = re.compile(rf"\W*(?:{_LEAD_IN}\W+){{0,4}}{_VERBS}\s", re.IGNORECASE)
_CARRIES_ON = re.compile(
    r"\W*(?:ok(?:ay)?|yes|yeah|yep|no|nope|but|and|so|also|then|now|hm+|wait|actually|sure|good|great|thanks"
    r"|it|this|that|they|these|those|still|same|one more|what about)\b",
    re.IGNORECASE,
)
_LOOKS_BACK = phrases("""
    again, still, (?:did|do|have|haven['’]t|are) we, should (?:I|we), (?:do|can) I, how do, which, what
""")
# The words of the day's round, which name no subject.
_ROUTINE = terms_of("""
    test tests suite lint build run running fail failing failure error errors issue issues fix address
    commit push create round merge rebase branch main master pull request comment comments review feedback
    check look take work change changes update add make code next thanks great good ship okay yes yeah now
    again showing there mise npm make pnpm cargo still please can bug problem broken help new not all
""")


@dataclass(frozen=True)
class Prompt:
    """A prompt that has just come."""

    whole: str
    # What the person typed in it, and the words of that which name a subject.
    text: str
    subject: frozenset[str]
    # In a conversation that is under way, most prompts only answer the turn before them.
    raises_a_subject: bool
    embedding: "Future[Scores] | None"


def start_reading(whole: str, *, under_way: bool) -> Prompt:
    """It sets the model to work, and does not wait for it."""
    from history.search.ranking import embed_meanwhile

    typed = whole if len(whole) <= READ_WHOLE else " ".join(sentences(whole))
    text = _ATTACHED.sub("", typed)[:READ_WHOLE]
    subject = subject_of(text)
    raises = len(subject) > 1 and (is_order(text) or not carries_on(text)) if under_way else bool(subject)
    return Prompt(whole, text, subject, raises, embed_meanwhile(text, READ_TOKENS) if raises else None)


def looks_back(prompt: str) -> bool:
    """It asks how things are done here, or says that something has come back."""
    return bool(_LOOKS_BACK.search(prompt))


def is_order(prompt: str) -> bool:
    return bool(_ORDER.match(prompt))


def carries_on(prompt: str) -> bool:
    return bool(_CARRIES_ON.match(prompt))


def subject_of(prompt: str) -> frozenset[str]:
    return terms_of(prompt[:1000]) - _ROUTINE


def is_routine(prompt: str) -> bool:
    return not subject_of(prompt)
