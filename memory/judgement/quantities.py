"""Rewrites quantities so that equal ones are spelled alike: "half an hour" and "30 min" are 1800_seconds."""

import re

_NUMBERS = {
    name: number
    for number, name in enumerate(
        "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "  # noqa: SIM905
        "sixteen seventeen eighteen nineteen twenty".split()
    )
} | {"thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "seventy": 70, "eighty": 80, "ninety": 90}
_MULTIPLES = {"hundred": 100, "thousand": 1000, "k": 1000, "million": 10**6}
_DAY = 86400
_UNITS = {
    "ms|milliseconds?": (0.001, "seconds"),
    "s|secs?|seconds?": (1, "seconds"),
    "mins?|minutes?": (60, "seconds"),
    "h|hrs?|hours?": (3600, "seconds"),
    "d|days?|nights?": (_DAY, "seconds"),
    "weeks?": (7 * _DAY, "seconds"),
    "months?": (30 * _DAY, "seconds"),
    "years?|yrs?": (360 * _DAY, "seconds"),
    "ki?b|kilobytes?": (1, "kilobytes"),
    "mi?b|megabytes?|megs?": (2**10, "kilobytes"),
    "gi?b|gigabytes?|gigs?": (2**20, "kilobytes"),
    "ti?b|terabytes?": (2**30, "kilobytes"),
    "%|percent|per cent": (1, "percent"),
    "px|pixels?": (1, "pixels"),
}
_IDIOMS = {
    "half an hour": "30 minutes",
    "quarter of an hour": "15 minutes",
    "hourly": "1 hour",
    "daily|nightly": "1 day",
    "fortnightly|bi-?weekly|a fortnight|every other week": "2 weeks",
    "weekly": "1 week",
    "monthly": "1 month",
    "quarterly": "3 months",
    "yearly|annually|365 days": "1 year",
    "midnight": "0:00",
    "noon|midday": "12:00",
    "a single": "1",
    "twice": "2 times",
}
_IDIOM = re.compile(r"\b(?:" + "|".join(f"({idiom})" for idiom in _IDIOMS) + r")\b", re.IGNORECASE)
_SPELLED = re.compile(
    rf"\b({'|'.join(_NUMBERS)})(?:[- ]({'|'.join(list(_NUMBERS)[1:10])}))?\b", re.IGNORECASE
)
_SINGLE = re.compile(
    r"\b(?:once )?(?:an?|every|each|per|by) (?=(?:second|minute|hour|day|night|week|month|year)\b)",
    re.IGNORECASE,
)
_NUMBER = r"(?<![\w.:/])(\d{1,12}(?:\.\d+)?)"
_MULTIPLE = re.compile(rf"{_NUMBER} ?({'|'.join(_MULTIPLES)})\b", re.IGNORECASE)
_CLOCK = re.compile(r"(?<![\w.:])(\d\d?)(?::(\d\d) ?([ap]m)?| ?([ap]m))\b", re.IGNORECASE)
_MEASURE = re.compile(
    rf"{_NUMBER}[ -]?(?:" + "|".join(f"({unit})" for unit in _UNITS) + r")(?!\w)", re.IGNORECASE
)
_GLUED = re.compile(rf"{_NUMBER}(?:st|nd|rd|th|([a-zA-Z]{{1,4}}))\b|\bv(?=\d)|(?<=\d),(?=\d{{3}}\b)")
_FORMER_NUMBER = re.compile(r"\b(?:not|instead of|rather than|was) \d+(?=\s*(?:[,;)]|\.?$))", re.IGNORECASE)


def with_implied_units(text: str) -> str:
    """The 30 of "14 days now, not 30" is days too."""
    if not (measure := _MEASURE.search(text)):
        return text
    unit = measure[0].removeprefix(measure[1])
    return _FORMER_NUMBER.sub(lambda former: former[0] + unit, text)


def mark_quantities(text: str) -> str:
    text = _IDIOM.sub(lambda found: list(_IDIOMS.values())[(found.lastindex or 1) - 1], text)
    text = _SPELLED.sub(
        lambda found: str(sum(_NUMBERS.get(name.lower(), 0) for name in found.groups(""))), text
    )
    text = _SINGLE.sub("1 ", text)
    text = _MULTIPLE.sub(lambda found: f"{float(found[1]) * _MULTIPLES.get(found[2].lower(), 1):.12g}", text)
    text = _MEASURE.sub(_measure, _CLOCK.sub(_clock, text))
    text = re.sub(r"(?<!\S)[-−](?=\d)", "minus_", text)
    return _GLUED.sub(lambda found: " ".join(filter(None, found.groups())), text)


def _clock(found: re.Match[str]) -> str:
    hour, half = int(found[1]), (found[3] or found[4] or "").lower()
    if half:
        hour = hour % 12 + 12 * (half == "pm")
    return f"{hour}:{found[2] or '00'}_clock"


def _measure(found: re.Match[str]) -> str:
    factor, unit = list(_UNITS.values())[(found.lastindex or 2) - 2]
    return f"{float(found[1]) * factor:.12g}_{unit}"


def with_new_value(fact: str, correction: str) -> str:
    """The fact with its one measure changed, after "14 days now, not 30". Empty when that is not plain."""
    measures = [found[0] for found in _MEASURE.finditer(with_implied_units(correction))]
    held = [found[0] for found in _MEASURE.finditer(fact)]
    others = [
        each for each in measures if len(held) == 1 and mark_quantities(each) != mark_quantities(held[0])
    ]
    return fact.replace(held[0], others[0]) if len(others) == 1 < len(measures) else ""
