"""The words of an entry, as search sees them."""

import re
from functools import lru_cache

from core.text.words import UNSPACED, fold, stem

_MARKS = "\u0300-\u036f\u0610-\u061a\u064b-\u065f\u0670"
WORD = re.compile(rf"[{UNSPACED}]|(?:[^\W_{UNSPACED}]|[{_MARKS}])+")


@lru_cache(maxsize=20_000)
def term_of(word: str) -> str:
    return stem(fold(word))
