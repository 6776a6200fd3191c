"""Finds the families of words, listed in cues.toml, that hint at a scope."""

import re
from functools import cache, lru_cache

from core.text.words import fold, phrases
from memory.judgement.lexicon import lexicon

_SHAPES = {
    "home-path": re.compile(r"~/|/users/|/home/"),
    "path": re.compile(r"\w/\w|\w/(?:\s|$)|\w\.[a-z]{2,4}\b"),
    "number": re.compile(r"\d"),
    "mention": re.compile(r"(?<!\S)@\S|https?:|\w_\w|\(\)|`"),
}


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    return {name: phrases(listed) for name, listed in lexicon("cues").items()} | _SHAPES


def has_cue(text: str, name: str) -> bool:
    """For many texts, where `cues` would take too long."""
    return bool(_patterns()[name].search(fold(text)))


@lru_cache(maxsize=512)
def cues(text: str) -> tuple[str, ...]:
    folded = fold(text)
    return tuple(name for name, pattern in _patterns().items() if pattern.search(folded))
