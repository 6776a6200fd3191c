"""The best of what old conversations say, as offers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from assistant.first_minute import FIND
from assistant.first_minute.candidates import Home, adding, as_entries, news
from assistant.first_minute.points import Occasion, Point
from core import config
from core.text.excerpts import excerpt
from core.text.redaction import has_placeholder
from history.scope import project_of
from lessons import book
from memory.models import Proposal, Scope
from memory.proposals import Offer
from memory.store import places
from memory.store.entries import Entry
from memory.store.journal import Source
from memory.store.operations import Add
from memory.store.purge import fingerprint

QUOTES = 4
# Said in this many projects, it is a habit of the person's and no fact about one of them.
PROJECTS_FOR_EVERYWHERE = 3
_TIMES = ("", "once", "twice", "three times", "four times", "five times", "six times", "seven times")
_WHAT_HAPPENED = {
    "denial": "You stopped an agent from doing this",
    "guardrail": "A guardrail stopped an agent at this",
    "work-around": "Your agents had to work around this",
}


@dataclass
class Evidence:
    kind: str
    sure: bool = False
    occasions: list[Occasion] = field(default_factory=list)
    # Digests of each wording, by which a find that was settled is known again.
    marks: set[str] = field(default_factory=set)

    def include(self, other: "Evidence") -> None:
        self.sure |= other.sure
        self.occasions = sorted({*self.occasions, *other.occasions}, key=lambda each: -each.at)
        self.marks |= other.marks

    @property
    def conversations(self) -> int:
        return len({each.session for each in self.occasions})

    @property
    def times(self) -> int:
        return len({(each.session, each.message) for each in self.occasions})


def best_finds(points: Sequence[Point], most: int) -> list[Offer]:
    settled = Proposal.objects.filter(kind=FIND, state__in=[Proposal.State.APPLIED, Proposal.State.SKIPPED])
    turned_down = {mark for details in settled.values_list("details", flat=True) for mark in details["marks"]}
    evidence = _evidence(points)
    worthy: dict[object, tuple[Entry, Evidence]] = {}
    newest = {entry.text: found.occasions[0].at for entry, found in evidence.items()}
    for group in sorted(news(list(evidence), newest), key=lambda group: newest[group.kept.text]):
        entry, found = group.kept, evidence[group.kept]
        for repeat in group.repeats:
            found.include(evidence[repeat])
        # What corrects an earlier statement has been talked about twice.
        repeats = found.times if entry.key.endswith(places.LESSONS) else found.conversations
        if (found.sure or repeats > 1 or group.outdated) and not found.marks & turned_down:
            # USER.md has one line for each label, and the newest statement gets it.
            worthy[entry.labelled[0] if entry.key == places.USER and entry.labelled else entry] = entry, found
    ranked = sorted(worthy.values(), key=lambda pair: _rank(*pair), reverse=True)
    # The person's name is said once, and must not be crowded out by what is said daily.
    chosen = sorted(ranked, key=lambda pair: pair[0].key != places.USER)[:most]
    offers = (_offer(*pair) for pair in ranked if pair in chosen)
    return [offer for offer in offers if offer.operations]


def _rank(entry: Entry, found: Evidence) -> tuple[int, int, bool, bool, float]:
    return found.conversations, found.times, entry.key == places.USER, not entry.owner, found.occasions[0].at


def _evidence(points: Sequence[Point]) -> dict[Entry, Evidence]:
    lessons: dict[str, list[Point]] = defaultdict(list)
    for point in points:
        if point.key and config.settings().capture_lessons:
            lessons[point.key].append(point)
    # Words that explain a denial are read both ways. The lesson is the more use, as it meets the command.
    explained = {(o.session, o.message) for s in points if s.kind == "words" for o in s.occasions}
    found: dict[Entry, Evidence] = {}
    statements = [
        each
        for each in points
        if not each.key and any((o.session, o.message) not in explained for o in each.occasions)
    ]
    for number, point in enumerate([*statements, *map(_as_one, lessons.values())]):
        for entry, occasions in _placed(point, number):
            if not has_placeholder(entry.text):
                mark = fingerprint(f"{entry.key} {entry.owner} {point.key or entry.text}")
                found[entry] = Evidence(point.kind)
                found[entry].include(Evidence(point.kind, point.sure, occasions, {mark}))
    return found


def _as_one(repeats: list[Point]) -> Point:
    """Joins a lesson's repeats, in the person's words if they gave any. An inferred one is never sure."""
    best = max(repeats, key=lambda each: (each.kind == "words", each.sure))
    best.occasions = [occasion for each in repeats for occasion in each.occasions]
    best.sure = best.sure and best.kind == "words"
    return best


def _placed(point: Point, number: int) -> Iterator[tuple[Entry, list[Occasion]]]:
    homes: dict[Home, list[Occasion]] = defaultdict(list)
    for occasion in point.occasions:
        project = project_of(occasion.cwd)
        if project is None or (project.keep_history and (project.learn_lessons or not point.key)):
            homes[Home.of(occasion.cwd)].append(occasion)
    is_local = not point.everywhere if point.key else point.kind == Scope.PROJECT
    if homes and (not is_local or len(homes) >= PROJECTS_FOR_EVERYWHERE):
        homes = {Home(): [occasion for occasions in homes.values() for occasion in occasions]}
    for home, occasions in homes.items():
        if not point.key:
            yield from ((entry, occasions) for entry in as_entries(point.text, point.kind, home, number))
        elif all(known.key != point.key for known in book.lessons_for(home.project)):
            for addition in book.adding(point.text, home.project, point.tool):
                if isinstance(addition, Add):
                    yield home.entry(places.LESSONS, addition.text, number, addition.section), occasions


def _offer(entry: Entry, found: Evidence) -> Offer:
    times = _TIMES[found.times] if found.times < len(_TIMES) else f"{found.times} times"
    spread = f", in {found.conversations} conversations" if 1 < found.conversations < found.times else ""
    what = _WHAT_HAPPENED.get(found.kind, "You told your agents this" if found.times > 1 else "You said this")
    where = f"for {entry.owner}" if entry.owner else f"in {places.label(entry.key)}"
    last = found.occasions[0]
    worded = {each.quote: each for each in found.occasions}
    quotes = [{"quote": o.quote, "session": o.session, "message": o.message} for o in worded.values()]
    reason = f"{what} {times}{spread}. Keep it?"
    return Offer(
        FIND,
        f"Keep “{excerpt(entry.text, 400)}” {where}",
        adding(entry),
        reason,
        Source(last.quote, last.agent, last.session, last.message, datetime.fromtimestamp(last.at, UTC)),
        {"headline": reason, "quotes": quotes[:QUOTES], "marks": sorted(found.marks)},
    )
