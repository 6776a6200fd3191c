"""Messages by day and agent, laid out as stacked bars."""

from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta

import numpy as np

from history.conversations import agents_with_conversations
from history.search import catalogue, index
from history.search.engine import masks
from history.search.filters import Filters

DAYS = 90
# As many as the stylesheet has.
COLOURS = 8
# The chart's own units.
STEP, HEIGHT = 9, 72


@dataclass(frozen=True)
class Segment:
    agent: str
    colour: int
    count: int
    y: float
    height: float


@dataclass(frozen=True)
class Day:
    date: date
    x: int
    segments: list[Segment]


@dataclass(frozen=True)
class Activity:
    first: date
    last: date
    days: list[Day]
    # Each agent's colour and number of messages.
    totals: dict[str, tuple[int, int]]
    width: int = DAYS * STEP
    height: int = HEIGHT


def activity(filters: Filters) -> Activity | None:
    """The ninety days up to the latest message, whatever dates are being filtered for."""
    with index.words.reading() as db:
        known = catalogue.current(db)
    colours = {agent: place % COLOURS for place, agent in enumerate(agents_with_conversations())}
    spoken = replace(filters, roles=("user", "assistant"), since=None, until=None)
    agents = [agent for agent in colours if filters.agent in ("", agent)]
    times = {agent: known.at[masks(known, replace(spoken, agent=agent))[0]] for agent in agents}
    times = {agent: moments for agent, moments in times.items() if len(moments)}
    if not times:
        return None
    last = min(date.today(), date.fromtimestamp(max(float(moments.max()) for moments in times.values())))
    dates = [last + timedelta(offset) for offset in range(1 - DAYS, 2)]
    midnights = [datetime.combine(each, time()).timestamp() for each in dates]
    counts = {agent: np.histogram(moments, midnights)[0].tolist() for agent, moments in times.items()}
    unit = HEIGHT / max(1, *map(sum, zip(*counts.values(), strict=True)))
    days = []
    for place in range(DAYS):
        top, segments = float(HEIGHT), []
        for agent, by_day in counts.items():
            if count := by_day[place]:
                height = max(1.5, count * unit)
                top -= height
                segments.append(Segment(agent, colours[agent], count, round(top, 1), round(height, 1)))
        if segments:
            days.append(Day(dates[place], place * STEP, segments))
    totals = {agent: (colours[agent], sum(by_day)) for agent, by_day in counts.items() if any(by_day)}
    return Activity(dates[0], last, days, totals)
