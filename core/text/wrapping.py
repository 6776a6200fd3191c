"""Putting together the sentences that an editor, or the person, broke across lines."""

import re
from collections.abc import Callable

from core.text.words import either

# The widths at which editors wrap. A longer line was not wrapped, and a shorter one was ended on purpose.
NARROWEST, WIDEST = 55, 120

BULLET = re.compile(r"^\s*(?:[-*•]|\d{1,2}[.)])\s+")
_ENDS_NOTHING = either("a, an, the, my, our, your, and, or, but, than, unless, except, because, if, whenever")
_STARTS_NOTHING = either("unless, except, because, until, or, otherwise, but (?:only|not), only (?:if|when)")
_JOINS = either("of, to, in, on, at, for, with, from, by, as, into, and, but, that, which, is, are, be")
_STOPS = (".", "?", "!")
_OPENS = re.compile(either("Always, Never, Do, Don't, Also, Please, We, The, Remember, From") + r"\b")
# Each is matched against the two lines, with the break between them.
_SURELY_MIDWAY = re.compile(rf"\s{_ENDS_NOTHING}\n|\n{_STARTS_NOTHING}\b")
_LIKELY_MIDWAY = re.compile(rf"(?:,|\s{_JOINS})\n|\n(?:{_JOINS}\b|\S+$)")


def unwrapped(
    lines: list[str], is_prose: Callable[[str], bool], borders_a_paste: Callable[[str, str], bool]
) -> list[str]:
    """One paragraph, with each broken line rejoined. People also type one thought a line, with no stops."""
    lines = [line.rstrip() for line in lines]
    width = min(max(map(len, lines)), WIDEST)
    breaks = _breaks_in_prose(lines, is_prose)
    midway = {at for at, around in breaks.items() if _SURELY_MIDWAY.search(around)}
    at_the_margin = {
        at
        for at in breaks
        if _is_full(lines[at - 1], lines[at], width) and not borders_a_paste(lines[at - 1], lines[at])
    }
    # One break inside a sentence shows that an editor made all those at the margin.
    if any(at in midway or _seems_midway(breaks[at], lines) for at in at_the_margin):
        midway |= at_the_margin
    joined: list[str] = []
    for at, line in enumerate(lines):
        if at in midway:
            joined[-1] += f" {line.lstrip()}"
        else:
            joined.append(line)
    return joined


def _breaks_in_prose(lines: list[str], is_prose: Callable[[str], bool]) -> dict[int, str]:
    """The two lines around each break that could fall inside a sentence, by the number of the second."""
    breaks, in_a_list = {}, False
    for at in range(1, len(lines)):
        # The lines of a list item hang under its bullet, where other indented text is code.
        in_a_list = in_a_list or bool(BULLET.match(lines[at - 1]))
        line, rest = (each.lstrip() if in_a_list else each for each in lines[at - 1 : at + 1])
        if (
            line
            and rest
            and not (line.endswith(":") or BULLET.match(rest))
            and is_prose(line)
            and is_prose(rest)
        ):
            breaks[at] = f"{line}\n{rest.lstrip()}"
    return breaks


def _seems_midway(around: str, paragraph: list[str]) -> bool:
    """Whoever types stops, or capitals, would have typed them between two thoughts."""
    line, rest = around.split("\n")
    lacks_a_stop = paragraph[-1].endswith(_STOPS) and not line.endswith(_STOPS) and not _OPENS.match(rest)
    lacks_a_capital = BULLET.sub("", paragraph[0])[:1].isupper() and rest[0].islower()
    return lacks_a_stop or lacks_a_capital or bool(_LIKELY_MIDWAY.search(around))


def _is_full(line: str, rest: str, width: int) -> bool:
    """Whether the next word would not have fitted."""
    return len(line) <= width and len(f"{line} {rest.split()[0]}") > max(width, NARROWEST)
