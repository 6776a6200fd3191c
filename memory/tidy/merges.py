"""Groups the entries that repeat or contradict one another, and picks the one to keep."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from memory.judgement.difference import Difference
from memory.judgement.facts import QUANTITIES
from memory.judgement.relation import compare
from memory.profiles import PROFILES
from memory.store import places
from memory.store.entries import Entry
from memory.tidy import lesson_rules
from memory.tidy.ages import Ages
from memory.tidy.pairs import Pool, pairs_between, pairs_within

# The lines of a profile that hold one value.
_SINGLE_LABELS = ("Name", "Location", "Mission", "Tone")

# The entries that are served together: a project's id or heading, and for lessons a heading such as a tool's.
Audience = tuple[int | str, str]
EVERYONE: Audience = ("", "")


@dataclass
class Group:
    kept: Entry
    repeats: list[Entry] = field(default_factory=list)
    outdated: list[Entry] = field(default_factory=list)

    @property
    def others(self) -> list[Entry]:
        return self.outdated + self.repeats


def audience(entry: Entry) -> Audience:
    for_tool = _is_lesson(entry) and entry.section.casefold().startswith("tool")
    return places.project_id(entry.key) or entry.owner.casefold(), entry.section.casefold() * for_tool


def grouped(entries: Sequence[Entry], pinned: set[str], ages: Ages) -> list[Group]:
    """Every entry is in exactly one group, so proposals for different groups never touch the same one."""
    grouping = _Grouping(pinned, ages)
    audiences: dict[Audience, list[Entry]] = defaultdict(list)
    for entry in entries:
        audiences[audience(entry)].append(entry)
    distinct = {name: grouping.without_copies(members) for name, members in audiences.items()}
    pools = {name: Pool([entry.text for entry in members]) for name, members in distinct.items()}
    for name, members in distinct.items():
        pairs = [(members[a], members[b]) for a, b in pairs_within(pools[name])]
        grouping.weigh([*_rival_lines(members), *pairs])
    for name, members in distinct.items():
        wider = ("", name[1])
        if name[0] and wider in pools:
            # A project may differ from what holds elsewhere, so only a repeat counts.
            for a, b in pairs_between(pools[name], pools[wider]):
                if compare(members[a].text, distinct[wider][b].text, by_meaning=False) == "same":
                    grouping.join(members[a], distinct[wider][b])
    return grouping.groups(entries)


def _rival_lines(entries: list[Entry]) -> Iterator[tuple[Entry, Entry]]:
    last: dict[tuple[str, str], Entry] = {}
    for entry in entries:
        if line := _profile_line(entry):
            if line in last:
                yield last[line], entry
            last[line] = entry


def _profile_line(entry: Entry) -> tuple[str, str] | None:
    labelled = entry.labelled if entry.key in PROFILES else None
    return (entry.key, labelled[0]) if labelled and labelled[0] in _SINGLE_LABELS else None


def _can_both_hold(it: Difference) -> bool:
    """Stricter than filing: nobody has just said that the old entry is wrong."""
    if it.other_subject or it.other_modifier or (it.narrowed and not it.lost):
        return True
    if it.clashes and not (it.announces_change or it.gives_up) and _are_other_things(it):
        return True
    # "Makefiles are indented with tabs" beside "Indent with tabs".
    return any(
        any(word.in_subject for word in extra) and not any(word.in_subject for word in other)
        for extra, other in ((it.added, it.old.words), (it.lost, it.new.words))
    ) and not (it.conflicts or it.announces_change)


def _are_other_things(it: Difference) -> bool:
    """The values that differ are what each sentence is about, or what each of two rules applies to."""
    exact = [word for word in it.added_values if word.kind in ("identifier", "number")]
    if any(word.in_subject or word is it.new.words[0] for word in exact):
        return True
    is_rule = not any(word.in_subject for word in it.new.words)
    both_forbid = it.new.denied and it.old.denied
    return bool((is_rule and "identifier" in it.clashes) or (both_forbid and it.clashes - QUANTITIES))


def _reverses(it: Difference) -> bool:
    return bool(it.gives_up or it.clashes & QUANTITIES or (it.flipped and not (it.added or it.lost)))


def _is_lesson(entry: Entry) -> bool:
    return places.file_name(entry.key) == places.LESSONS


class _Grouping:
    def __init__(self, pinned: set[str], ages: Ages) -> None:
        self._pinned, self._ages = pinned, ages
        self._yields_to: dict[Entry, Entry] = {}
        self._outdated: set[Entry] = set()

    def without_copies(self, entries: list[Entry]) -> list[Entry]:
        copies: dict[tuple[str, object], list[Entry]] = defaultdict(list)
        for entry in entries:
            # The person's name and the assistant's may read alike.
            copies[" ".join(entry.text.casefold().split()).rstrip("."), _profile_line(entry)].append(entry)
        distinct = []
        for same in copies.values():
            if len(same) > 1:
                same.sort(key=lambda entry: (self._standing(entry), self._ages.order(entry)))
            distinct.append(same[-1])
            for copy in same[:-1]:
                self.join(copy, same[-1])
        return distinct

    def weigh(self, pairs: list[tuple[Entry, Entry]]) -> None:
        ordered = (sorted(pair, key=self._ages.order) for pair in pairs)
        repeats = []
        # The newest goes first, and repeats last, so that a value which came back wins in the end.
        for old, new in sorted(ordered, key=lambda pair: self._ages.order(pair[1]), reverse=True):
            if self._root(old) is self._root(new):
                continue
            match self._relation(new, old):
                case "same":
                    repeats.append((old, new))
                case "replaces":
                    self.join(old, new, outdated=True)
                case "replaced":
                    self.join(new, old, outdated=True)
        for pair in repeats:
            lesser, fuller = sorted(pair, key=lambda entry: (self._standing(entry), len(entry.text)))
            if compare(lesser.text, fuller.text, by_meaning=False) == "same":
                self.join(lesser, fuller)
            elif self._standing(lesser) == self._standing(fuller):
                self.join(fuller, lesser)

    def _relation(self, new: Entry, old: Entry) -> str:
        if _profile_line(new) or _profile_line(old):
            return "replaces" if _profile_line(new) == _profile_line(old) else "distinct"
        if _is_lesson(new) and lesson_rules.oppose(new.text, old.text):
            return "replaces"
        difference = Difference(new.text, old.text)
        if _can_both_hold(difference):
            return "distinct"
        relation: str = compare(new.text, old.text, by_meaning=False)
        only_values_differ = difference.conflicts and not (difference.added or difference.lost)
        if relation == "unsure" and (only_values_differ or difference.announces_change):
            relation = "replaces"
        # One situation can call for many lessons, so another name in one is no contradiction.
        if relation == "replaces" and _is_lesson(new) and not _reverses(difference):
            return "distinct"
        if relation == "replaces" and self._ages.said_at(new) == self._ages.said_at(old):
            # With no dates to go by, "now" says more than a place in the file.
            backwards = Difference(old.text, new.text).announces_change and not difference.announces_change
            return "replaced" if backwards else relation
        adds_detail = relation == "distinct" and not any(word.in_subject for word in difference.added)
        return "same" if adds_detail and compare(old.text, new.text, by_meaning=False) == "same" else relation

    def join(self, entry: Entry, kept: Entry, outdated: bool = False) -> None:
        if entry not in self._yields_to and self._root(kept) is not entry and entry.id not in self._pinned:
            self._yields_to[entry] = kept
            if outdated:
                self._outdated.add(entry)

    def groups(self, entries: Sequence[Entry]) -> list[Group]:
        groups = {entry: Group(entry) for entry in entries if entry not in self._yields_to}
        for entry in self._yields_to:
            chain = list(self._chain(entry))
            group = groups[chain[-1]]
            (group.outdated if self._outdated.intersection(chain) else group.repeats).append(entry)
        return list(groups.values())

    def _standing(self, entry: Entry) -> tuple[bool, bool]:
        return entry.id in self._pinned, entry.key == places.AGENT

    def _chain(self, entry: Entry) -> Iterator[Entry]:
        yield entry
        while entry in self._yields_to:
            entry = self._yields_to[entry]
            yield entry

    def _root(self, entry: Entry) -> Entry:
        return [*self._chain(entry)][-1]
