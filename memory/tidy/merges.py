"""Groups the entries that repeat or contradict one another, and picks the one to keep."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from memory.filing.packages import package_of
from memory.judgement.relation import compare
from memory.store import places
from memory.store.entries import Entry
from memory.tidy import lesson_rules
from memory.tidy.ages import Ages
from memory.tidy.pairs import Pool, pairs_between, pairs_within
from memory.tidy.relations import is_lesson, profile_line, relation_of

# The entries that are served together: a project's id or heading, and a package's or a tool's heading.
Audience = tuple[int | str, str]


@dataclass
class Group:
    kept: Entry
    repeats: list[Entry] = field(default_factory=list)
    outdated: list[Entry] = field(default_factory=list)

    @property
    def others(self) -> list[Entry]:
        return self.outdated + self.repeats


def audience(entry: Entry) -> Audience:
    for_tool = is_lesson(entry) and entry.section.casefold().startswith("tool")
    return places.project_id(entry.key) or entry.owner.casefold(), package_of(
        entry
    ) or entry.section.casefold() * for_tool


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
        if line := profile_line(entry):
            if line in last:
                yield last[line], entry
            last[line] = entry


class _Grouping:
    def __init__(self, pinned: set[str], ages: Ages) -> None:
        self._pinned, self._ages = pinned, ages
        self._yields_to: dict[Entry, Entry] = {}
        self._outdated: set[Entry] = set()

    def without_copies(self, entries: list[Entry]) -> list[Entry]:
        copies: dict[tuple[str, object], list[Entry]] = defaultdict(list)
        for entry in entries:
            # The person's name and the assistant's may read alike.
            copies[" ".join(entry.text.casefold().split()).rstrip("."), profile_line(entry)].append(entry)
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
            match relation_of(new, old, dated=self._ages.said_at(new) != self._ages.said_at(old)):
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

    def join(self, entry: Entry, kept: Entry, outdated: bool = False) -> None:
        stays = entry.id in self._pinned or (not outdated and lesson_rules.stops(entry.text))
        if entry not in self._yields_to and self._root(kept) is not entry and not stays:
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

    def _standing(self, entry: Entry) -> tuple[bool, bool, bool]:
        return entry.id in self._pinned, entry.key == places.AGENT, entry.key == places.USER

    def _chain(self, entry: Entry) -> Iterator[Entry]:
        yield entry
        while entry in self._yields_to:
            entry = self._yields_to[entry]
            yield entry

    def _root(self, entry: Entry) -> Entry:
        return [*self._chain(entry)][-1]
