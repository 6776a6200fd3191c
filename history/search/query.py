"""Turns what was typed into terms. Nothing typed is ever syntax, except quotes around a phrase."""

import itertools
import re
import sqlite3
import threading
from dataclasses import dataclass
from datetime import datetime
from functools import cache, lru_cache

from whoosh.lang.snowball.russian import RussianStemmer

from core.text.words import STOP_WORDS, word_set
from history.search.dates import Period, find_period
from history.search.index import TOKENIZER, UNSPACED_SCRIPTS, indexable

MAX_LENGTH = 4000
MAX_TERMS = 64
# The weight of a word that is only part of an identifier.
PART = 0.5
QUESTION_WORDS = word_set("t d ll m re ve him whom whose again ever kind type likely remember recall")
# Verbs whose forms the stemmer does not bring together.
_IRREGULAR = """begin began begun, break broke broken, bring brought, build built, buy bought, catch caught,
    choose chose chosen, draw drew drawn, drive drove driven, eat ate eaten, fall fell fallen, feel felt,
    find found, fly flew flown, forget forgot forgotten, freeze froze frozen, give gave given, go went gone,
    grow grew grown, hang hung, hear heard, hide hid hidden, hold held, keep kept, know knew known, lose lost,
    make made, meet met, pay paid, run ran, say said, see saw seen, sell sold, send sent, speak spoke spoken,
    spend spent, take took taken, teach taught, tell told, think thought, throw threw thrown, win won,
    write wrote written"""
FORMS = {form: tuple(verb.split()) for verb in _IRREGULAR.split(",") for form in verb.split()}
_QUOTED = re.compile(r'["“”]([^"“”]+)["“”]')
_UNSPACED = re.compile(f"[{UNSPACED_SCRIPTS}]")
_CHUNK = re.compile(rf"[{UNSPACED_SCRIPTS}]+|[^\s{UNSPACED_SCRIPTS}]+")
_WORD = re.compile(r"[^\s!-/:-@\[-`{-~\x00-\x1f\u2000-\u2bff\u3000-\u303f،؛؟¿¡«»]+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_CYRILLIC = re.compile("[\u0400-\u04ff]{4,}")
_POSSESSIVE = re.compile(r"['’](?:s|t|d|ll|m|re|ve)\b")


@dataclass(frozen=True)
class Term:
    """A word or a phrase."""

    words: tuple[str, ...]
    weight: float = 1.0
    prefix: bool = False
    forms: tuple[str, ...] = ()

    @property
    def match(self) -> str:
        """As an FTS5 string, inside which nothing has a meaning: words hold no quotes."""
        phrase = " ".join(self.words)
        return " OR ".join(f'"{form}"{"*" * self.prefix}' for form in self.forms or [phrase])


@dataclass(frozen=True)
class Query:
    text: str
    terms: list[Term]
    # Quoted phrases, which every hit must hold.
    required: list[Term]
    period: Period | None
    # A few keywords or an identifier: a hit must hold one of them, not just lie near or mean the same.
    literal: bool


def words_of(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(indexable(text).lower()))


def parse(text: str, *, as_typed: bool = False) -> Query:
    """With `as_typed`, the last word may be unfinished."""
    text = text[:MAX_LENGTH].encode(errors="replace").decode()
    outside = _QUOTED.sub(" ", text)
    quoted = [Term(words) for phrase in _QUOTED.findall(text) if (words := words_of(phrase))]
    pasted = re.search(r"[={}\n]|Error|:\d+:", outside)
    # Quotes inside a sentence or a pasted error promise no exact phrase.
    required = [] if pasted or len(outside.split()) > 2 else quoted
    period = None if pasted or required else find_period(text, datetime.now())
    chunks = _CHUNK.findall(_POSSESSIVE.sub("", outside if required else period.rest if period else text))
    terms = quoted + [term for chunk in chunks for term in _terms_of(chunk, alone=len(chunks) == 1)]
    keywords = sum(term.weight == 1 for term in terms)
    if not terms and not period and (words := words_of(text)):
        terms = [Term(words)]
    terms += _compounds(chunks)
    if as_typed:
        terms += _unfinished(text)
    literal = bool(required) or keywords < 2 or len(chunks) < 3
    return Query(text, list(dict.fromkeys(terms))[:MAX_TERMS], required, period, literal and not period)


def _unfinished(text: str) -> list[Term]:
    """The last word as a beginning, while nothing follows it."""
    last = words_of(text)[-1:]
    return [Term(last, 0.6, prefix=True)] if text[-1:].isalnum() and last and len(last[0]) > 1 else []


def _terms_of(chunk: str, *, alone: bool) -> list[Term]:
    words = words_of(chunk)
    if _UNSPACED.match(chunk):
        pairs = [Term(pair) for pair in itertools.pairwise(words)]
        return pairs if len(words) == 2 else [Term(words), *pairs]
    content = [word for word in words if word not in STOP_WORDS and word not in QUESTION_WORDS]
    if len(words) > 1:
        # A path or an identifier: whole, as it would be in camel case, and by its parts.
        name = words_of(re.sub(r".*[/\\]|:\d.*", "", chunk))
        parts = [name] if alone else [(word,) for word in content]
        parts = [part for part in parts if part and part != words]
        return [Term(words), Term(("".join(words),), 0.8), *(Term(part, PART) for part in parts)]
    terms = [term for word in content for term in _forms_of(word)]
    if terms and _HUMP.search(chunk):
        terms.append(Term(words_of(_HUMP.sub(" ", chunk)), 0.8))
    return terms


def _forms_of(word: str) -> list[Term]:
    """The index stems English only, so a Russian word is also sought by its stem, as a beginning."""
    itself = Term((word,), forms=FORMS.get(word, ()))
    stem = RussianStemmer().stem(word) if _CYRILLIC.fullmatch(word) else ""
    return [itself, Term((stem,), 0.8, prefix=True)] if len(stem) > 2 else [itself]


def _compounds(chunks: list[str]) -> list[Term]:
    """So that "refresh token" finds `refreshToken`, and "road trip" finds "roadtrip"."""
    plain = [chunk.lower().strip("?.,") or "." for chunk in chunks[:8]]
    return [
        Term((first + second,), 0.9)
        for first, second in itertools.pairwise(plain)
        if (first + second).isascii() and (first + second).isalpha() and not {first, second} & STOP_WORDS
    ]


_stemming = threading.Lock()


@cache
def _stemmer() -> sqlite3.Connection:
    db = sqlite3.connect(":memory:", check_same_thread=False)
    db.executescript(
        f"""CREATE VIRTUAL TABLE word USING fts5(text, content='', tokenize="{TOKENIZER}");
            CREATE VIRTUAL TABLE stems USING fts5vocab(word, instance);"""
    )
    return db


@lru_cache(maxsize=4096)
def stems(word: str) -> list[str]:
    """What the index holds for a word. Only FTS5's own tokenizer can say."""
    with _stemming:
        db = _stemmer()
        db.execute("INSERT INTO word VALUES (?)", [word])
        found = [stem for (stem,) in db.execute("SELECT CAST(term AS BLOB) FROM stems ORDER BY offset")]
        db.rollback()
    return [stem.decode(errors="ignore") for stem in found]
