"""Finds the families of words, listed in cues.toml, that hint at a scope."""

import re
from functools import cache

from core.text.words import fold, phrases
from memory.judgement.lexicon import lexicon

_SHAPES = {
    "home-path": re.compile(r"~/|/users/|/home/"),
    "path": re.compile(r"\w/\w|\w/(?:\s|$)|\w\.[a-z]{2,4}\b"),
    "number": re.compile(r"\d"),
}


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    return {name: phrases(listed) for name, listed in lexicon("cues").items()} | _SHAPES


def cues(text: str) -> list[str]:
    folded = fold(text)
    return [name for name, pattern in _patterns().items() if pattern.search(folded)]
