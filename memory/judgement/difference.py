"""What two facts share and where they part: the evidence on which `compare` decides."""

import re
from functools import cached_property
from itertools import pairwise, takewhile

from core.text.overlap import share_held
from core.text.words import either, fold, stem, tokens, word_set
from memory.judgement.cues import has_cue
from memory.judgement.facts import (
    ADDITION,
    MANY_VALUED,
    QUANTITIES,
    Fact,
    Word,
    announces_change,
    names_a_product,
    read_fact,
    vocabulary,
)

ENOUGH_TO_BE_ABOUT = 0.5
# A fact with this many words that the other lacks makes a claim of its own.
A_CLAIM = 4
# Values that no list names: they can stand where a value of any other kind stood.
_OPEN_KINDS = {"name", "identifier"}


_PLACED = either("""
    stored, kept, hosted, handled, managed, built, written, published, deployed, served,
    partitioned, owned, based, powered, provided
""")
_PLACE = re.compile(rf".+? (?:(?:is|are) {_PLACED}|lives?) (?:by|with|as|to|from|(?=(?:in|on|at|under) ))")
_ONE_NAME = re.compile(r"[Tt]he [\w ]+ is (?=[A-Z][\w-]*\.?$)")
_DESCRIBES = re.compile(r"(?:[a-z]{2}(?:ed|ly|ble|al|ive)|only)\b(?: [a-z]+)?\W*$")
_LABEL = r"([a-z]+) ([\w.-]*\d[\w.-]*)"
# It opens the sentence and a verb follows, or it is what a rule is about.
_LABELLED = re.compile(
    rf"^(?:the )?(?!(?:use|keep|allow|retry|wait|run|set|max|only)\b){_LABEL}"
    r" (?:must|can|should|will|[a-z]+s \w)"
    rf"|^(?:never|always|do not|don't) (?!use )(?:[a-z]+ ){{1,2}}{_LABEL}"
)
# "Table 12" and "version 2.1", but not "more than 12" or "12 rows".
_LABELS_A_THING = re.compile(
    r"\b(?!(?:than|over|under|above|below|exceeds?|least|most|to|of|is|port)\b)"
    r"[a-z]{2,} \d[\d.]*(?:[,.]\s|\.?$)"
)
_OPENS_WITH_US = re.compile(r"(?i)(?:we|i|use|\w+ed)\b")
_PREPOSITIONS = word_set("as at by for from in into on to with")
_TIMES = {"month", "week day"}
_NEGATIONS = word_set("not no never cannot can't don't doesn't isn't aren't mustn't")
_ONLY = word_set("only alone sole")
_SYMMETRIC = word_set("is are and or")
_SMALL_CONTRASTS = [
    (word_set(one), word_set(other))
    for one, other in [
        ("must should always", "may can might could"),
        ("all every each any", "some only"),
        ("and", "or"),
        ("from", "to into"),
        ("in inside within", "out outside"),
        ("over", "under"),
        ("i my me we our", "you your they their"),
    ]
]


class Difference:
    # Words other than values that only the new fact has, and only the old.
    added: list[Word]
    lost: list[Word]

    def __init__(self, new_text: str, old_text: str) -> None:
        new, old = self.new, self.old = read_fact(new_text), read_fact(old_text)
        self.texts = new_text, old_text
        self.announces_change = announces_change(new_text)
        self.announces_addition = bool(ADDITION.search(fold(new_text)))
        self.one_of_several = bool(ADDITION.search(fold(old_text)))
        self.same_subject = bool(new.subject) and new.subject == old.subject
        shared = [word for word in new.words if _is_in(word, old)]
        self.topic = {word.term for word in shared if not word.kind} - vocabulary().vague
        self.shared_values = {word.term for word in shared if word.kind}
        added, lost = _only_in(new, old), _only_in(old, new)
        self._find_reversal()
        self._find_contrasts(added, lost)
        self._sort_words(added, lost)
        self.clashes = _kinds_that_clash(self.added_values, self.lost_values)
        if self._fills_one_slot(added, lost):
            self.clashes, self.added, self.lost = self.clashes or {"attribute"}, [], []
        self.related = bool(shared or self.clashes or self.gives_up or self.opposed)

    def _find_reversal(self) -> None:
        new, old = self.new, self.old
        # Agents write long entries, often with a "rather than". One word in common proves little.
        mentioned = (new.terms | new.given_up) - vocabulary().vague
        self.share_of_old = share_held(old.terms - vocabulary().vague, mentioned)
        self.share_of_new = share_held(mentioned, old.terms | old.given_up)
        # "Not on main" agrees with "on a branch, not on main".
        both_turn_from_it = bool(old.given_up & new.terms) and new.denied
        turns = new.given_up & old.terms or (old.given_up & new.terms and not both_turn_from_it)
        # "We removed the Redis cache step" does not give up Redis.
        is_only_the_value = new.given_up - vocabulary().vague <= old.terms | old.implied
        self.drops_its_value = bool(new.given_up & old.values) and is_only_the_value
        self.gives_up = self.drops_its_value or bool(turns and self.share_of_old >= ENOUGH_TO_BE_ABOUT)
        self.flipped = new.denied != old.denied and not both_turn_from_it
        # In "never push without asking" and "push without asking", the second denial is common to both.
        if all("without" in text for text in self.texts):
            self.flipped = len({_NEGATIONS.isdisjoint(tokens(text)) for text in self.texts}) > 1

    def _find_contrasts(self, added: list[Word], lost: list[Word]) -> None:
        self.opposed = _contrasts(added, lost, vocabulary().opposites)
        self.opposed |= {
            word.term for a in added for b in lost if _negates(a, b) or _negates(b, a) for word in (a, b)
        }
        # "Public" against "private" tells two things apart only where it names the subject.
        as_values = self.opposed - {word.term for word in added + lost if word.modifies}
        self.other_qualifier = bool(_contrasts(added, lost, vocabulary().qualifiers) - as_values)

    def _sort_words(self, added: list[Word], lost: list[Word]) -> None:
        """Into values, and other words that say something."""
        self.added_values, self.lost_values = ([w for w in words if w.kind] for words in (added, lost))
        plain = [[w for w in words if not w.kind and w.term not in self.opposed] for words in (added, lost)]
        # "Package manager" adds nothing to a sentence about pnpm, but "linter" against "formatter" does.
        implied = self.new.implied | self.old.implied
        if not all(any(word.term in implied for word in words) for words in plain):
            plain = [[word for word in words if word.term not in implied] for words in plain]
        self.added, self.lost = plain

    def _fills_one_slot(self, added: list[Word], lost: list[Word]) -> bool:
        """An attribute has one value, whatever words give it: "the default branch is main"."""
        name_one = self.same_subject and self.new.names_attribute and self.old.names_attribute
        if not ((name_one and self.same_frame) or _fill_one_place(*self.texts)):
            return False
        tongues = {word.kind == "tongue" for word in self.added_values + self.lost_values}
        are_short = 0 < len(added) < 4 and 0 < len(lost) < 4
        # "The database is encrypted" describes what "the database is Postgres" names.
        only_describes = self.lost_values and not self.added_values and _DESCRIBES.search(self.texts[0])
        return (
            are_short
            and not only_describes
            and len(tongues) < 2
            and not self.other_kind_of_product
            and not any(word.purpose for word in added + lost)
        )

    @cached_property
    def many_valued(self) -> bool:
        """ "Never edit vendor/" and "never edit dist/" both hold."""
        may_be = all(MANY_VALUED.search(fold(text)) for text in self.texts) or (
            self.new.denied and self.old.denied
        )
        # A limit has one value, but one may support or ban several versions of a product.
        has_a_unit = self.clashes & QUANTITIES - {"number"}
        are_labels = all(_LABELS_A_THING.search(fold(text)) for text in self.texts)
        are_versions = all(map(_names_one_version, (self.new, self.old), self.texts))
        is_a_limit = has_a_unit or ("number" in self.clashes and not are_labels)
        return may_be and (are_versions or not is_a_limit)

    @property
    def conflicts(self) -> bool:
        return bool(self.clashes or self.gives_up or self.flipped or self.opposed)

    @property
    def other_kind_of_product(self) -> bool:
        """Written in React, and written in TypeScript."""
        new, old = (
            [word for word in words if word.kind not in _OPEN_KINDS | QUANTITIES]
            for words in (self.added_values, self.lost_values)
        )
        return bool(new and old) and not any(_are_rivals(one, other) for one in new for other in old)

    @property
    def old_says_more(self) -> bool:
        return (
            len(self.lost + self.lost_values) >= A_CLAIM + bool(self.clashes)
            and self.share_of_old < ENOUGH_TO_BE_ABOUT
        )

    @property
    def new_says_more(self) -> bool:
        return len(self.added) >= A_CLAIM and self.share_of_new < ENOUGH_TO_BE_ABOUT

    @property
    def other_modifier(self) -> bool:
        """The search module against the export module."""
        heads = [{word.modifies for word in words if word.modifies} for words in (self.added, self.lost)]
        return bool(heads[0] & heads[1])

    @property
    def rearranged(self) -> bool:
        """The same words in other roles: "the app calls the worker" and "the worker calls the app"."""
        new, old = map(tokens, self.texts)
        if len(new) != len(old) or sorted(new) != sorted(old):
            return False
        moved = [at for at in range(len(new)) if new[at] != old[at]]
        # Two numbers that trade places never mean the same.
        return bool(moved) and (
            (new[moved[0]].isdigit() and old[moved[0]].isdigit())
            or _SYMMETRIC.isdisjoint(new[moved[0] : moved[-1]])
        )

    @property
    def small_word_changed(self) -> bool:
        """Words that are too common to be terms can still turn a sentence: "may" for "must"."""
        new, old = (set(tokens(text)) for text in self.texts)
        if _ONLY & new and not _ONLY & old and (self.lost or self.lost_values):
            return True
        contrasts = (
            (one & new - old and other & old - new) or (other & new - old and one & old - new)
            for one, other in _SMALL_CONTRASTS
        )
        return self.same_frame and (any(contrasts) or bool(_NEGATIONS & new) != bool(_NEGATIONS & old))

    @property
    def other_purpose(self) -> bool:
        """Redis for sessions against Redis for caching."""
        return all(any(word.purpose for word in words) for words in (self.added, self.lost))

    @cached_property
    def _stretches(self) -> tuple[int, list[str], list[str]]:
        """How many words the two share at their ends, and what each has in between."""
        new, old = map(tokens, self.texts)
        start = _agreeing(new, old)
        end = _agreeing(new[start:][::-1], old[start:][::-1])
        return start + end, new[start : len(new) - end], old[start : len(old) - end]

    @property
    def same_frame(self) -> bool:
        """Only one stretch of the sentence differs. People who restate a fact recast it."""
        kept, new, old = self._stretches
        return kept >= min(len(new), len(old))

    @property
    def substituted(self) -> bool:
        _, new, old = self._stretches
        return self.same_frame and bool(new and old)

    @property
    def new_subject(self) -> bool:
        """The new fact is about something that the old one never mentions."""
        return _is_strange(self.new, self.old) and not any(
            _is_in(word, self.old) for word in self.new.words if word.in_subject
        )

    @property
    def other_subject(self) -> bool:
        return _is_strange(self.new, self.old) and _is_strange(self.old, self.new)

    @property
    def other_holder(self) -> bool:
        """The subject is another value and more changed with it: Postgres on 5432, Redis on 6379."""
        in_subject = [[word.in_subject for word in words] for words in (self.added_values, self.lost_values)]
        # React at 17, and React Router at 5.
        is_a_relative = sorted(in_subject[0]) == [False, True] and in_subject[1] == [False]
        both_have_one = all(map(any, in_subject))
        more_changed = bool(self.added or self.lost) or not all(map(all, in_subject))
        return (both_have_one and more_changed) or (is_a_relative and self.subject_grew)

    @property
    def subject_grew(self) -> bool:
        return bool(self.old.subject) and self.old.subject < self.new.subject

    @property
    def several_values_differ(self) -> bool:
        """Named lumen on PyPI, and python3-lumen on Debian. One of the two says where the other holds."""
        return all(
            sum(word.kind not in QUANTITIES for word in words) > 1
            for words in (self.added_values, self.lost_values)
        )

    @property
    def shares_predicate(self) -> bool:
        return any(
            not word.in_subject and word.term not in self.old.subject and _is_in(word, self.old)
            for word in self.new.words
        )

    @property
    def other_opening(self) -> bool:
        """Each opens by naming what the other never mentions, and they differ further on as well."""
        if not (self.new.words and self.old.words) or any(_OPENS_WITH_US.match(text) for text in self.texts):
            return False
        sides = ((self.new, self.old), (self.old, self.new))
        strange = [[word for word in fact.words if not _is_in(word, other)] for fact, other in sides]
        return all(
            len(words) > 1 and words[0] is fact.words[0]
            for words, (fact, _) in zip(strange, sides, strict=True)
        )

    @property
    def other_head(self) -> bool:
        """Appointments against appointment reminders. "The database port is" only names an attribute."""
        if self.new.names_attribute or has_cue(self.texts[0], "setting"):
            return False
        return any(
            word.in_subject
            and not word.kind
            and before.modifies == word.term
            and before.term in self.old.subject
            for before, word in pairwise(self.new.words)
            if word in self.added and word.term not in vocabulary().vague
        )

    @property
    def lists_more(self) -> bool:
        """Never log emails, against never log emails or phone numbers."""
        new, old = (sum(token in ("and", "or", "nor") for token in tokens(text)) for text in self.texts)
        return bool(self.added) and new > old

    @property
    def other_label(self) -> bool:
        """The value that differs says which thing is meant: migration 42 and migration 57."""
        if self.announces_change or self.gives_up:
            return False
        new, old = (_labels(fold(text)) for text in self.texts)
        return any(
            new[thing] != old[thing] and not names_a_product(thing) for thing in new.keys() & old.keys()
        )

    @property
    def other_aspect(self) -> bool:
        """Sent as PDF against sent on Mondays."""
        new, old = (
            {stem(word): after for word, after in pairwise(tokens(text)) if after in _PREPOSITIONS}
            for text in self.texts
        )
        is_time = {
            any(word.kind in _TIMES for word in words) for words in (self.added_values, self.lost_values)
        }
        one_says_when = "mixed" in self.clashes and len(is_time) > 1
        return one_says_when or any(new[word] != old[word] for word in new.keys() & old.keys())

    @property
    def names_only_the_old_value(self) -> bool:
        """ "It's 14 days now, not 30" does not say what is, so it may be about any entry with that value."""
        has_successor = any(word.kind not in QUANTITIES for word in self.added_values)
        return bool(self.new.given_up & self.old.values and self.lost and not (self.topic or has_successor))

    @property
    def other_product(self) -> bool:
        """Python 3.10 against Node 20: the numbers differ because they are versions of different things."""
        new, old = (
            {
                first.term
                for first, second in pairwise(fact.words)
                if first.kind and first.kind not in QUANTITIES and second.kind == "number"
            }
            for fact in (self.new, self.old)
        )
        return bool(new and old and not new & old and self.clashes <= QUANTITIES | {"mixed", "name"})

    @property
    def narrowed(self) -> bool:
        """The new fact is about a special case: the limit for admins, the analytics database."""
        return self._restricts(self.added, self.old)

    @property
    def widened(self) -> bool:
        return self._restricts(self.lost, self.new)

    def _restricts(self, words: list[Word], other: Fact) -> bool:
        environments = vocabulary().qualifiers[0] - {"test", "local", "ci"}
        return any(
            word.term in environments
            or word.restricts
            or (word.in_subject and word.modifies in other.terms and word.term not in vocabulary().vague)
            for word in words
        )


def _only_in(fact: Fact, other: Fact) -> list[Word]:
    return [word for word in fact.words if not _is_in(word, other) and word.term not in other.given_up]


def _kinds_that_clash(new_values: list[Word], old_values: list[Word]) -> set[str]:
    rivals = [(new.kind, old.kind) for new in new_values for old in old_values if _are_rivals(new, old)]
    return {"mixed" if new != old and {new, old} & _OPEN_KINDS else str(new) for new, old in rivals}


def _names_one_version(fact: Fact, text: str) -> bool:
    pairs = pairwise(fact.words)
    is_named = any(
        first.kind not in (None, *QUANTITIES) and second.kind == "number" for first, second in pairs
    )
    return is_named and "+" not in text and fact.terms.isdisjoint(map(stem, ("minimum", "maximum")))


def _labels(text: str) -> dict[str, str]:
    found = _LABELLED.match(text)
    return {found[1] or found[3]: (found[2] or found[4]).rstrip(".")} if found else {}


def _agreeing(new: list[str], old: list[str]) -> int:
    return len(list(takewhile(bool, map(str.__eq__, new, old))))


def _fill_one_place(new: str, old: str) -> bool:
    """Both begin "sessions are stored in", word for word."""
    first, second = (
        _PLACE.match(fold(text).replace(" now ", " ")) or _ONE_NAME.match(text) for text in (new, old)
    )
    return bool(first and second and fold(first[0]) == fold(second[0]))


def _is_strange(fact: Fact, other: Fact) -> bool:
    vague = vocabulary().vague | other.implied | other.given_up
    return any(
        word.in_subject and not word.kind and word.term not in vague and not _is_in(word, other)
        for word in fact.words
    )


def _is_in(word: Word, fact: Fact) -> bool:
    # The stemmer leaves some relatives apart, such as "deploy" and "deployable", and knows only English.
    return any(
        word.term == other.term
        or (not word.kind and not other.kind and len(word.term) > 5 and word.term[:6] == other.term[:6])
        for other in fact.words
    )


def _contrasts(added: list[Word], lost: list[Word], groups: list[frozenset[str]]) -> set[str]:
    new, old = {word.term for word in added}, {word.term for word in lost}
    return {term for group in groups if group & new and group & old for term in group & (new | old)}


def _negates(word: Word, other: Word) -> bool:
    return any(word.written == prefix + other.written for prefix in ("un", "in", "im", "non", "dis"))


def _are_rivals(new: Word, old: Word) -> bool:
    kinds = {new.kind, old.kind}
    if "lint formatter" in kinds and kinds & {"lint", "formatter"}:
        return True
    if len(kinds) > 1 and any(word.kind == "name" and word.modifies for word in (new, old)):
        return False
    if kinds & QUANTITIES:
        return len(kinds) == 1 or (kinds < QUANTITIES and "number" in kinds)
    return len(kinds) == 1 or "name" in kinds
