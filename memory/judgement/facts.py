"""Reads a sentence as a fact: what it is about, which values it gives, and whether it denies them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache

from core.text.words import STOP_WORDS, cased_tokens, either, fold, phrases, stem, word_set
from memory.judgement.lexicon import lexicon
from memory.judgement.quantities import mark_quantities, with_implied_units

QUANTITIES = {"number", "seconds", "kilobytes", "percent", "pixels", "clock"}
# "Are updated by" describes a routine; "was updated" reports a change.
_CHANGE_VERBS = either("""
    switch(?:ed|ing), moved, moving, migrated, ported, changed, raised, increased, bumped, lowered,
    reduced, decreased, upgraded, downgraded, updated, renamed, rewritten, dropped, removed,
    extended, shortened, pushed (?:back|to), postponed, scaled, cut to, reverted, retired, stopped,
    relicensed,
    rebuilt, split, rescheduled, ripped out, got rid of, ditched,
    adopted, converted, made(?= (?:public|private|optional|mandatory))
""")
CHANGE = phrases(f"""
    (?<!is )(?<!are )(?<!be ){_CHANGE_VERBS}, now, no longer, any ?more, instead, rather than, replac\\w+,
    t(?:aken|ook|akes) over, the new, as of, these days, correction, actually, after all, going forward, gone,
    (?<!is )(?<!are )used to, previously, became, ahora, ya no, maintenant,
    desormais, jetzt, nicht mehr, agora,
    теперь, больше не, 改为, 改成, 现在, 変更
""")
ADDITION = phrases("""
    also, too, as well, in addition, additionally, another, a second, tambien, aussi, auch, tambem,
    также, 也
""")
# A subject can have many of these at once.
MANY_VALUED = phrases("""
    (?<!^)supports?, supported, accepts?, includes?, depends? on, can, offers?, allergic,
    integrates?, exposes?, contains?, available, works (?:on|with), knows?, likes?, ha(?:s|ve) an?,
    owns an?, is an?, must (?:have|pass), needs? an?, indexed, imports, emits, publishes,
    (?:ships?|sells?|delivers?) (?:to|in), translated, localis?z?ed, (?:closed|open) on,
    subscribes, calls, ignores?, excludes?, tested (?:on|against)
""")
_DENIAL = phrases("""
    not, no, never, \\w+n't, dont, cannot, without, nobody, none, nothing, avoid, forbid\\w*,
    banned, prohibited, disallowed, disabled,
    (?:(?<=is )|(?<=are )|(?<=turned )|(?<=switched )|(?<=now ))off, off.limits,
    (?<!is )(?<!are )(?:dropped|removed|stopped), retired, deprecated, gone, skip, nunca, pas,
    jamais, nicht, nie, kein\\w*, nao, non(?!-), не, нет, никогда, 不, 没, 禁止, ない, ません, لا
""")
_TWO_DENIALS = re.compile(r"(?:never|not|n't|dont) (?:try )?(?:skip|avoid)\w*")
_CEILING = re.compile(
    r"(?i)(?:\bno|\bnot|n't|\bnever|\bcannot) (?:be )?(?:exceed|(?:more|longer|larger|bigger) than)"
    r"|\b(?:under|below|(?:less|shorter|smaller|fewer) than)(?= \d)"
)
_FLOOR = re.compile(r"(?i)\b(?:above|more than)(?= \d)")
_ATTRIBUTE = re.compile(
    either("""
    colou?r, branch, format, name, level, mode, theme, strategy, provider, region, style, policy, type,
    method, language, currency, font, engine, algorithm, model, image, prefix, owner, lead, manager,
    contact, scheme, encoding, locale, zone, licen[cs]e, default, host, domain, channel, convention,
    framework, library, runner, tool, platform, target, day, unit, delimiter, separator
    """)
    + r"(?: (?:in|for|of) [\w ]+?)? +is (?!\w+(?:ed|built)\b|an? |kept|run|sent|set|written)",
    re.IGNORECASE,
)
_BOUND = r"(?=\s*(?:[,;()]|\.(?:\s|$)|$)| (?:to|with|for|in|as|because|and|but) )"
_TURNING_FROM = either(r"""
    (?:[,(]| and| but| now) ?(?:not|never), \binstead of, \brather than, \breplac(?:es|ing), \bin place of,
    \breplaced(?! by| with), \b(?:up|down|away) from, \bfrom(?= \S+(?: \S+){0,2} to ),
    \b(?:moved|migrated|switched) off(?: of)?, \b(?:swapped|traded)(?: out)?,
    [,(] ?(?:was|previously)
""")
_ABANDONED = either("""
    dropped, removed, left, ditched, ripped out, got rid of, stopped using, no longer use, retired,
    cancell?ed, gave up on
""")
_GIVEN_UP = re.compile(
    rf"{_TURNING_FROM} (.+?){_BOUND}"
    rf"|^(?:(?:we|i)(?:'ve| have)? )?{_ABANDONED} ([^;,]+?)"
    r"(?:[;,]| in favou?r of| and (?=now|use|switch|move))"
    rf"|\b(?:we|i)(?:'ve| have)? {_ABANDONED} (\S+?)(?=[.!]?$|[;,]| (?:last|this|a while|entirely|for good))"
    r"|^([^;,]+?) (?:(?:was|has been|is) replaced (?:by|with)"
    r"|(?:is gone|is out|was (?:dropped|removed))[;,])",
    re.IGNORECASE,
)
_VERBS = word_set("""
    is are was were has have had must should can may will use uses run runs live lives go goes need
    needs require requires expire expires listen listens happen happens return returns last lasts
    start starts own owns support supports target targets include includes come comes follow follows
    stay stays take takes get gets moved handles reviews meets talks costs asks prints reads works
    ships allows sends stores serves powers holds hosts provides keeps writes calls es son est sont
    ist sind lauft
""")
# Channels, flags, folders, dates and names such as eu-west-1 are single values.
_LITERAL = re.compile(
    r"(?<!\S)(?:#|~?/|--|\.)[\w-]+\b(?![./-]\w)|\b[\w-]+/(?![\w*])|\b(?:[a-z]+-)+\d\w*"
    r"|\b\d{4}-\d\d-\d\d|\b\de-\d|\b[a-z]{2}-[A-Z]{2}\b|\b[YMD]{2,4}(?:-[YMD]{2,4})+"
    r"|\b(?:make|just|rake|npm run) (?:test|check|lint|build|dev|ci|fmt|start|serve|release|deploy)\b"
    r"|(?:(?<=named )|(?<=called )|(?<=name is ))\w+(?:-\w+)+"
)
_RESTRICTING = word_set("for on in of")
_OPENS_WITH_PERSON = re.compile(
    r"\w+ (?:now )?(?:owns|leads|maintains|reviews|approves|handles|signs|heads|manages|(?:has )? +as"
    r"|is (?:now )?(?:the|our|in charge|responsible))\b"
)


@dataclass(frozen=True)
class Word:
    term: str
    written: str
    # Set for a value: "port 80" and "port 81" clash because both values are of the kind "number".
    kind: str | None
    in_subject: bool
    # The term that follows at once: "module", for the "search" of "search module".
    modifies: str
    # Follows "for".
    purpose: bool
    # Picks out a case: the "admins" of "the limit for admins is".
    restricts: bool


@dataclass(frozen=True)
class Fact:
    words: tuple[Word, ...]
    # What the sentence turns away from: the npm of "pnpm, not npm".
    given_up: frozenset[str]
    denied: bool
    # Reads "the colour is …" or "the level is …".
    names_attribute: bool

    @property
    def subject(self) -> set[str]:
        return {word.term for word in self.words if word.in_subject}

    @property
    def terms(self) -> set[str]:
        return {word.term for word in self.words}

    @property
    def values(self) -> set[str]:
        return {word.term for word in self.words if word.kind}

    @property
    def implied(self) -> set[str]:
        kinds = " ".join(word.kind for word in self.words if word.kind)
        return set(map(stem, kinds.replace("number", "number version").split()))


@dataclass(frozen=True)
class Vocabulary:
    # Spellings, as tuples of stems for synonyms and of tokens for kinds.
    kinds: dict[tuple[str, ...], tuple[str, str, bool]]
    synonyms: dict[tuple[str, ...], str]
    qualifiers: list[frozenset[str]]
    opposites: list[frozenset[str]]
    light: frozenset[str]
    vague: frozenset[str]


@cache
def vocabulary() -> Vocabulary:
    listed = lexicon("facts")
    kinds, synonyms = {}, {}
    for kind, entries in listed["kinds"].items():
        for spellings in (entry.split("=") for entry in re.split(r",\s+", entries)):
            for spelling in spellings:
                kinds[tuple(cased_tokens(spelling.lower()))] = (
                    spellings[0].lower(),
                    kind,
                    not spelling.islower(),
                )
    for spellings in (line.split(", ") for line in listed["words"]["synonyms"]):
        for spelling in spellings:
            synonyms[tuple(map(stem, cased_tokens(spelling)))] = stem(spellings[0].split()[0])

    def stems(line: str) -> frozenset[str]:
        return frozenset(map(stem, line.split()))

    groups = ([stems(line) for line in listed["words"][name]] for name in ("qualifiers", "opposites"))
    return Vocabulary(
        kinds,
        synonyms,
        next(groups),
        next(groups),
        stems(listed["words"]["light"]),
        stems(listed["words"]["vague"]),
    )


@lru_cache(maxsize=256)
def read_fact(text: str) -> Fact:
    text = re.sub(r"(?i)^(?:the )?user(?:'s)? (?=\w)", "my ", text.replace("’", "'"))
    text = _FLOOR.sub("at least", _CEILING.sub(" at most", with_implied_units(text)))
    given_up = " , ".join(found[found.lastindex or 0] for found in _GIVEN_UP.finditer(text))
    kept = _GIVEN_UP.sub(" ", text)
    denied = bool(_DENIAL.search(_TWO_DENIALS.sub("", fold(kept))))
    kept = CHANGE.sub(" ", _DENIAL.sub(" ", kept.replace("no longer", "not")))
    words = tuple(read_words(kept))
    return Fact(
        words,
        frozenset(word.term for word in read_words(given_up)) - {word.term for word in words},
        denied,
        bool(_ATTRIBUTE.search(kept)),
    )


def read_words(text: str) -> list[Word]:
    """The content words in order, with quantities, synonyms and product names in one spelling each."""
    cased = cased_tokens(mark_quantities(_LITERAL.sub(_as_one_token, text)))
    folded = [fold(token) for token in cased]
    spans = list(_spans(cased, folded, bool(_OPENS_WITH_PERSON.match(text))))
    verb_at = next((at for at, token in enumerate(folded) if at and token in _VERBS), 0)
    starts = {start: term for start, _, term, kind in spans if kind not in QUANTITIES}
    states = folded[verb_at : verb_at + 1] in (["is"], ["are"])
    words = []
    for start, end, term, kind in spans:
        modifies = (
            starts.get(end, "")
            if verb_at not in (start or -1, end) and not folded[start].endswith("ed")
            else ""
        )
        purpose = "for" in folded[max(start - 3, 0) : start]
        in_subject = start < verb_at
        restricts = (in_subject and not _RESTRICTING.isdisjoint(folded[max(start - 2, 0) : start])) or (
            purpose and states and "used" not in folded
        )
        words.append(Word(term, " ".join(folded[start:end]), kind, in_subject, modifies, purpose, restricts))
    return words


def announces_change(text: str) -> bool:
    return bool(CHANGE.search(fold(text)))


def names_a_product(text: str) -> bool:
    others = {None, "name", "identifier", "tongue", "month", "week day", *QUANTITIES}
    return any(word.kind not in others for word in read_words(text))


def _spans(
    cased: list[str], folded: list[str], opens_with_name: bool
) -> Iterator[tuple[int, int, str, str | None]]:
    known = vocabulary()
    stems = [stem(token) for token in folded]
    at = 0
    while at < len(cased):
        term, kind, end = stems[at], None, at + 1
        for end in range(min(at + 4, len(cased)), at, -1):
            product = known.kinds.get(tuple(folded[at:end]))
            if product and not (
                product[2]
                and (cased[at].islower() or (at == 0 and not STOP_WORDS.isdisjoint({*folded[1:2]} - {"is"})))
            ):
                term, kind = product[:2]
                break
            if synonym := known.synonyms.get(tuple(stems[at:end])):
                term = synonym
                break
        else:
            if folded[at] in STOP_WORDS and not (at and cased[at] in ("A", "US")):
                term = ""
            elif at and folded[at - 1] in ("called", "named"):
                kind = "name"
            else:
                kind = _kind_by_shape(cased[at], at > 0 or opens_with_name)
        if term and (kind or term not in known.light):
            yield at, end, term, kind
        at = end


def _as_one_token(found: re.Match[str]) -> str:
    return re.sub(r"\W+", "_", found[0])


def _kind_by_shape(token: str, may_be_name: bool) -> str | None:
    if token[0].isdigit():
        return unit if (unit := token.partition("_")[2]).isalpha() else "number"
    if re.search(r"[\d_./:@#]", token):
        return "identifier"
    return "name" if may_be_name and token[0].isupper() and not token.isupper() else None
