"""Finds the period that a question speaks of: "last week", "in March", "on 7 May 2023"."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import NamedTuple

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
COUNTS = {
    "a": 1,
    "one": 1,
    "two": 2,
    "three": 3,
    "four": 4,
    "five": 5,
    "six": 6,
    "a few": 3,
    "a couple of": 2,
}
DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}

_MONTH = rf"(?P<month>{'|'.join(MONTHS)}|{'|'.join(month[:3] for month in MONTHS)}|sept)\b\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_SPAN = rf"(?P<count>\d{{1,3}}|{'|'.join(COUNTS)}) (?P<unit>day|week|month|year)s?"

Bounds = tuple[datetime, datetime]


class Period(NamedTuple):
    start: float
    end: float
    # The question without the words that named the period.
    rest: str


def _month(year: int, month: int) -> Bounds:
    return datetime(year, month, 1), datetime(year + month // 12, month % 12 + 1, 1)


def _days(start: datetime, count: int = 1) -> Bounds:
    return start, start + timedelta(count)


def _calendar(found: dict[str, str], today: datetime) -> Bounds:
    """A day, month or year by name. Without a year, the latest that has begun."""
    year, name = int(found.get("year") or today.year), found.get("month")
    if not name:
        return datetime(year, 1, 1), datetime(year + 1, 1, 1)
    month = int(name) if name.isdigit() else [month[:3] for month in MONTHS].index(name[:3]) + 1
    day = int(found.get("day") or 0)
    if not found.get("year") and (month, day) > (today.month, today.day):
        year -= 1
    return _days(datetime(year, month, day)) if day else _month(year, month)


def _relative(found: dict[str, str], today: datetime) -> Bounds:
    back, unit = found["which"] == "last", found["unit"]
    if unit == "week":
        # Said on a Sunday, "last week" may mean the one that is ending.
        monday = today - timedelta(today.weekday())
        return (monday - timedelta(7), max(monday, today - timedelta(3))) if back else _days(monday, 7)
    if unit == "month":
        within = today.replace(day=1) - timedelta(back)
        return _month(within.year, within.month)
    return datetime(today.year - back, 1, 1), datetime(today.year - back + 1, 1, 1)


def _length(found: dict[str, str]) -> timedelta:
    count = found.get("count") or "1"
    return timedelta((COUNTS.get(count) or int(count)) * DAYS[found["unit"]])


def _ago(found: dict[str, str], today: datetime) -> Bounds:
    then, slack = today - _length(found), timedelta(DAYS[found["unit"]] // 2)
    return then - slack, then + slack + timedelta(1)


def _weekday(found: dict[str, str], today: datetime) -> Bounds:
    return _days(today - timedelta((today.weekday() - WEEKDAYS.index(found["weekday"])) % 7 or 7))


def _past(found: dict[str, str], today: datetime) -> Bounds:
    return today - _length(found), today + timedelta(1)


_RULES: list[tuple[str, Callable[[dict[str, str], datetime], Bounds]]] = [
    (rf"{_YEAR}-(?P<month>\d\d)-(?P<day>\d\d)", _calendar),
    (rf"{_DAY} (?:of )?(?!may [a-z]){_MONTH}(?:,? ?{_YEAR})?", _calendar),
    (rf"{_MONTH} {_DAY}(?:,? ?{_YEAR})?", _calendar),
    (rf"{_MONTH},? (?:of )?{_YEAR}", _calendar),
    (rf"(?:in|during|last|early|late|mid|of|from) {_MONTH}", _calendar),
    (rf"(?:in|during) {_YEAR}", _calendar),
    (r"today|this morning", lambda _, today: _days(today)),
    (r"yesterday|last night", lambda _, today: _days(today - timedelta(1))),
    (rf"(?:last|past) {_SPAN}", _past),
    (r"past (?P<unit>week|month|year)", _past),
    (r"(?P<which>last|this) (?P<unit>week|month|year)(?! of)", _relative),
    (rf"{_SPAN} ago", _ago),
    (rf"(?:last|on) (?P<weekday>{'|'.join(WEEKDAYS)})", _weekday),
]


def find_period(question: str, now: datetime) -> Period | None:
    """In the machine's time zone, as the person means it."""
    today = now.replace(hour=0, minute=0, second=0, microsecond=0)
    for pattern, bounds in _RULES:
        if match := re.search(rf"(?<![\w/.-])(?:{pattern})(?![\w/-])", question, re.IGNORECASE | re.ASCII):
            found = {name: value.lower() for name, value in match.groupdict().items() if value}
            try:
                start, end = bounds(found, today)
            except ValueError:
                continue
            rest = f"{question[: match.start()]} {question[match.end() :]}"
            return Period(start.timestamp(), end.timestamp(), rest)
    return None
