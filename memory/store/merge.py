"""Three-way merge of a Markdown document, entry by entry."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from functools import lru_cache
from typing import NamedTuple, TypeVar

from core.text.overlap import jaccard
from core.text.redaction import has_placeholder
from memory.store.document import Document
from memory.store.pieces import HEADING, Piece, PieceKey, Section, SectionKey, join, split

Key = TypeVar("Key")

_LABEL = re.compile(r"[*_]*(\w[\w ]{0,24}?)[*_]*\s*:[*_]*\s")
# Scripts that are written without spaces count by the character.
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]|[^\W\u0e00-\u0eff\u3040-\u9fff]+")
# The share of their words that a piece and its rewording have in common, at the least.
_REWORDING = 1 / 3


class Clash(NamedTuple):
    """Both sides changed one piece. `kept` are the masked words now in the file."""

    kept: str
    other: str  # the other side's lines; empty when it removed the piece


def merge(
    base: Document,
    ours: Document,
    theirs: Document,
    *,
    one_value_a_label: bool = False,
    refuses: Callable[[str], bool] = lambda _: False,
    rolls: Callable[[str], bool] = lambda _: False,
) -> tuple[str, list[Clash]]:
    """`base` and `theirs` are masked; `ours` keeps its secrets. Additions that `refuses` names stay out.

    Under a heading that `rolls`, old lines make room for new ones, which are no rewordings of them.
    """
    merger = _Merger(base, ours, theirs, one_value_a_label, refuses, rolls)
    return merger.text(), merger.clashes


class _Side:
    def __init__(self, document: Document) -> None:
        self.sections = split(document)
        self.pieces = {key[0]: piece for section in self.sections.values() for key, piece in section.items()}
        self.labels = Counter(map(_label, self.pieces))

    def section(self, key: SectionKey) -> Section:
        return self.sections.get(key, {})


class _Merger:
    def __init__(
        self,
        base: Document,
        ours: Document,
        theirs: Document,
        one_value: bool,
        refuses: Callable[[str], bool],
        rolls: Callable[[str], bool],
    ) -> None:
        self.base, self.ours, self.theirs = _Side(base), _Side(ours), _Side(theirs)
        self.one_value, self.refuses, self.rolls = one_value, refuses, rolls
        self.clashes: list[Clash] = []
        self.placeholder_arrived = any(map(has_placeholder, self.theirs.pieces.keys() - self.base.pieces))

    def text(self) -> str:
        merged = {key: self._section(key) for key in {**self.ours.sections, **self.theirs.sections}}
        # A heading that one side removed comes back for what the other side put under it.
        wanted = {key[:depth] for key, pieces in merged.items() if pieces for depth in range(len(key) + 1)}
        for key in wanted - {()}:
            if not merged[key] or merged[key][0].block.kind != "heading":
                merged[key].insert(0, self._version(key, HEADING))
        sides = self.base.sections, self.ours.sections, self.theirs.sections
        order = _weave(*sides, wanted, lambda key, arriving: not key or key[-1][0] > arriving[-1][0])
        return join([piece for key in order for piece in merged[key]])

    def _section(self, section: SectionKey) -> list[Piece]:
        base, ours, theirs = (side.section(section) for side in (self.base, self.ours, self.theirs))
        our_new = self._added(section, self.ours, self.theirs)
        their_new = [key for key in self._added(section, self.theirs, self.ours) if not self.refuses(key[0])]
        their_order = list(theirs)
        wanted = {*(ours.keys() & theirs), *our_new, *their_new}

        gone = [
            key for key in base if self._was_removed(key, self.ours) and self._was_removed(key, self.theirs)
        ]
        for our_key, their_key in self._rivals(section, gone, our_new, their_new):
            if our_key and their_key:
                their_order[their_order.index(their_key)] = our_key
                self.clashes.append(Clash(our_key[0], theirs[their_key].typed))
            elif edited := our_key or their_key:
                self.clashes.append(Clash(edited[0], ""))
        # What looks like a removal may be a rewording, which would leave a placeholder for the secret.
        for key, piece in ours.items():
            if (
                piece.typed != piece.masked
                and self.placeholder_arrived
                and self._was_removed(key, self.theirs)
            ):
                wanted.add(key)
                self.clashes.append(Clash(key[0], ""))

        order = _weave(base, ours, dict.fromkeys(their_order), wanted, lambda key, _: key not in base)
        return [self._version(section, key) for key in sorted(order, key=lambda key: key != HEADING)]

    def _added(self, section: SectionKey, side: _Side, other: _Side) -> list[PieceKey]:
        """What only `side` has put in the section, but for what it moved there and `other` removed."""
        old = self.base.section(section).keys() | other.section(section).keys()
        return [key for key in side.section(section) if key not in old and not self._was_removed(key, other)]

    def _was_removed(self, key: PieceKey, side: _Side) -> bool:
        """From the whole document, as opposed to moved within it."""
        return key != HEADING and key[0] in self.base.pieces and key[0] not in side.pieces

    def _rivals(
        self, section: SectionKey, gone: list[PieceKey], our_new: list[PieceKey], their_new: list[PieceKey]
    ) -> Iterable[tuple[PieceKey | None, PieceKey | None]]:
        """What each side made of a piece that neither kept, and values that both gave to one label."""
        if self.rolls(section[-1][1][0] if section else ""):
            return
        agreed = [
            (words, 0) for words in self.ours.pieces.keys() & self.theirs.pieces - self.base.pieces.keys()
        ]
        ours, theirs = (
            [key for key in new if key != HEADING and key[0] not in self.base.pieces]
            for new in (our_new, their_new)
        )
        # A passage stands for its heading, however thoroughly each side rewrote it.
        is_passage = section and all(self.base.pieces[key[0]].block.kind == "paragraph" for key in gone)
        if is_passage and len(gone) == len(ours) == len(theirs) == 1:
            yield ours.pop(), theirs.pop()
        for key in gone:
            label = self._own_label(key)
            if not _take_likest(key, agreed, label):
                yield _take_likest(key, ours, label), _take_likest(key, theirs, label)
        if self.one_value and not section:
            yield from _with_same_label(ours, theirs)

    def _own_label(self, key: PieceKey) -> str:
        """The label "Timeout:" names one entry. "Decision:" before many of them names none."""
        label = _label(key[0])
        return label if all(side.labels[label] <= 1 for side in (self.base, self.ours, self.theirs)) else ""

    def _version(self, section: SectionKey, key: PieceKey) -> Piece:
        """Their way of typing it, unless we retyped it or ours holds the secret that theirs masks."""
        base, ours, theirs = (side.section(section).get(key) for side in (self.base, self.ours, self.theirs))
        if theirs is None:
            return self.ours.section(section)[key]
        original = ours or (self.ours.pieces.get(key[0]) if key != HEADING else None)
        if original and original.typed != original.masked:
            return theirs._replace(typed=original.typed)
        return ours if ours and base and ours.masked != base.masked else theirs


def _with_same_label(ours: list[PieceKey], theirs: list[PieceKey]) -> Iterable[tuple[PieceKey, PieceKey]]:
    their_labels = {_label(key[0]): key for key in theirs}
    for key in ours:
        if (label := _label(key[0])) and label in their_labels:
            yield key, their_labels.pop(label)


def _weave(
    base: Collection[Key],
    ours: Collection[Key],
    theirs: Collection[Key],
    wanted: Collection[Key],
    goes_before: Callable[[Key, Key], bool],
) -> list[Key]:
    """The wanted keys in one side's order, with the other side's additions after what they followed."""
    we_reordered = [key for key in ours if key in base] != [key for key in base if key in ours]
    lead, other = (ours, theirs) if we_reordered else (theirs, ours)
    following: dict[Key | None, list[Key]] = {}
    anchor = None
    for key in other:
        if key in lead:
            anchor = key
        elif key in wanted:
            following.setdefault(anchor, []).append(key)
    order: list[Key] = []
    arriving = following.get(None, [])
    for key in lead:
        if arriving and not goes_before(key, arriving[0]):
            order, arriving = order + arriving, []
        if key in wanted:
            order.append(key)
        arriving += following.get(key, [])
    return order + arriving


def _take_likest(key: PieceKey, candidates: list[PieceKey], label: str) -> PieceKey | None:
    """Remove and return the candidate that is a rewording of this piece, if one is."""

    def likeness(candidate: PieceKey) -> float:
        shared = jaccard(_words(key[0]), _words(candidate[0]))
        return max(shared, _REWORDING) if label and label == _label(candidate[0]) else shared

    likest = max(candidates, key=likeness, default=None)
    if likest is None or likeness(likest) < _REWORDING:
        return None
    candidates.remove(likest)
    return likest


@lru_cache(maxsize=4096)
def _words(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.casefold()))


@lru_cache(maxsize=4096)
def _label(text: str) -> str:
    match = _LABEL.match(text)
    return match[1].casefold() if match else ""
