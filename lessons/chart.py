"""A track record as two SVG paths: a bar a day, shown above the line and come back below it."""

from collections import Counter

from lessons.record import DAYS_CHARTED, Record

STEP = 4
LINE = 17
TALLEST = 14


def bars(record: Record) -> dict[str, str]:
    # A lone sighting should look like one, not fill the chart.
    most = max([3, *record.shown_by_day.values(), *record.came_back_by_day.values()])

    def path(by_day: Counter[int], direction: int) -> str:
        heights = {(DAYS_CHARTED - day) * STEP - 2: max(TALLEST * n // most, 2) for day, n in by_day.items()}
        return "".join(f"M{x} {LINE + direction}v{direction * height}" for x, height in heights.items())

    return {"shown": path(record.shown_by_day, -1), "came_back": path(record.came_back_by_day, 1)}
