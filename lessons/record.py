"""Each lesson's track record: how often it was shown, and how often its mistake came back."""

import hashlib
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from django.db.models import Count, F, Max, Q, QuerySet
from django.db.models.functions import Floor

from core import events
from lessons.book import Lesson
from lessons.models import LessonEvent
from lessons.rules import key_of, rule_of
from lessons.stopping.stop_rule import has_mark, without_mark
from memory.models import Change, EntryEdit, Project
from memory.store import places

Kind = LessonEvent.Kind
SHOWN = (Kind.BRIEFED, Kind.WARNED, Kind.STOPPED, Kind.REMINDED)
DAYS_CHARTED = 30
DAY = 86400


@dataclass
class Record:
    counts: Counter[str] = field(default_factory=Counter)
    # When the mistake was last made, in seconds since the epoch.
    last_seen: float | None = None
    # Days ago to the number that day.
    shown_by_day: Counter[int] = field(default_factory=Counter)
    came_back_by_day: Counter[int] = field(default_factory=Counter)

    @property
    def shown(self) -> int:
        return sum(self.counts[kind] for kind in SHOWN)

    @property
    def came_back(self) -> int:
        return self.counts[Kind.CAME_BACK]


def digest(key: str) -> str:
    return hashlib.blake2s(key.encode(errors="replace"), digest_size=8).hexdigest()


def note(
    keys: Iterable[str], kind: str, project: Project | None, session: str, message: str = "", at: float = 0
) -> None:
    """What is already on record is not counted again."""
    place = {"project": project, "session": session, "message": message, "at": at or time.time()}
    if rows := [LessonEvent(lesson=digest(key), kind=kind, **place) for key in keys]:
        LessonEvent.objects.bulk_create(rows, ignore_conflicts=True)
        events.publish("lessons shown" if kind in SHOWN else "lessons")


def events_of(lesson: Lesson) -> QuerySet[LessonEvent]:
    """Those of its own project, and those from wherever it applied before it was moved."""
    rows = LessonEvent.objects.filter(lesson__in=_digests(lesson))
    if not (home := places.project_id(lesson.entry.key)):
        return rows
    where = Q(project=home)
    for left, at in (move for text in _wordings(lesson) for move in _moves().get(text, ())):
        where |= Q(at__lte=at, project=left) if left else Q(at__lte=at)
    return rows.filter(where)


@events.cached_until("changes")
def _moves() -> dict[str, list[tuple[int | None, float]]]:
    """By a lesson's words, each project that it was moved out of, and when."""
    edits = EntryEdit.objects.filter(key__endswith=places.LESSONS).order_by("pk")
    rows = list(edits.values_list("change", "key", "before", "after", "change__at"))
    arrivals = {(change, after) for change, _, before, after, _ in rows if not before}
    moves = defaultdict(list)
    for change, key, before, after, at in rows:
        if not after and (change, before) in arrivals:
            moves[without_mark(before)].append((places.project_id(key), at.timestamp()))
    return moves


@events.cached_until("lessons")
def strengths() -> dict[str, int]:
    """By digest, the number of turns in which its mistake was made."""
    turns = LessonEvent.objects.filter(kind__in=(Kind.TAUGHT, Kind.CAME_BACK)).values_list("lesson")
    return dict(turns.annotate(count=Count("message", distinct=True)))


def records_of(lessons: Sequence[Lesson]) -> list[Record]:
    """In one query, but for a lesson that was moved, whose record depends on when."""
    days = defaultdict(list)
    for row in _by_day(LessonEvent.objects.filter(lesson__in=set().union(*map(_digests, lessons)))):
        days[row[0]].append(row)

    def rows_of(lesson: Lesson) -> Iterable[tuple[Any, ...]]:
        home = places.project_id(lesson.entry.key)
        if home and any(text in _moves() for text in _wordings(lesson)):
            return _by_day(events_of(lesson))
        return (row for each in _digests(lesson) for row in days[each] if home in (None, row[1]))

    return [_record(rows_of(lesson)) for lesson in lessons]


def _by_day(rows: QuerySet[LessonEvent]) -> Iterable[tuple[Any, ...]]:
    midnight = time.mktime(date.today().timetuple()) + DAY
    days = rows.annotate(day=Floor((midnight - F("at")) / DAY)).values_list(
        "lesson", "project", "kind", "day"
    )
    return days.annotate(count=Count("pk"), last=Max("at"))


def _record(days: Iterable[tuple[Any, ...]]) -> Record:
    record = Record()
    for _, _, kind, day, count, last in days:
        record.counts[kind] += count
        if kind in (Kind.TAUGHT, Kind.CAME_BACK):
            record.last_seen = max(last, record.last_seen or 0)
        if day < DAYS_CHARTED and kind in (*SHOWN, Kind.CAME_BACK):
            by_day = record.shown_by_day if kind in SHOWN else record.came_back_by_day
            by_day[max(int(day), 0)] += count
    return record


def origins_of(lessons: Sequence[Lesson]) -> list[Change | None]:
    """The change that first wrote each, so that its evidence outlives edits and moves."""
    first = _first_changes()
    wanted = [first.get(lesson.entry.id, 0) for lesson in lessons]
    found = Change.objects.in_bulk(wanted)
    return [found.get(pk) for pk in wanted]


@events.cached_until("changes")
def _first_changes() -> dict[str, int]:
    edits = list(EntryEdit.objects.filter(key__endswith=places.LESSONS).order_by("pk"))
    left = {(edit.change_id, edit.before): edit.before_id for edit in edits if edit.before}
    first: dict[str, int] = {}
    for edit in (each for each in edits if each.after):
        earlier = edit.before_id or left.get((edit.change_id, edit.after), "")
        first.setdefault(edit.after_id, first.get(earlier, edit.change_id))
    return first


def _wordings(lesson: Lesson) -> list[str]:
    """Its text, then what it read before each edit, back to one that said the opposite."""
    found = [lesson.text]
    while (before := _rewordings().get(found[-1])) and before not in found:
        if rule_of(before).opposes(lesson.rule):
            break
        found.append(before)
    return found


def was_stopping(lesson: Lesson) -> bool:
    earlier = EntryEdit.objects.filter(
        key__in=places.layers_of(lesson.entry.key), before__startswith=lesson.text
    )
    return any(map(has_mark, earlier.values_list("before", flat=True)))


def _digests(lesson: Lesson) -> set[str]:
    return {digest(key_of(text, lesson.tool)) for text in _wordings(lesson)}


@events.cached_until("changes")
def _rewordings() -> dict[str, str]:
    edits = EntryEdit.objects.filter(key__endswith=places.LESSONS).exclude(before="").exclude(after="")
    pairs = (map(without_mark, pair) for pair in edits.order_by("pk").values_list("after", "before"))
    return {after: before for after, before in pairs if after != before}
