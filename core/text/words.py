"""Text as comparable words. There are three ways to cut it, for three purposes:

- `tokens` and `terms`, to compare statements: `api.example.com` and `c++` stay whole.
- `SEARCH_WORD`, to search entries: `api.example.com` is three words, so that any of them finds it.
- `plain_words`, to look for given words quickly.

History's index has SQLite's tokenizer instead, which `history/search/query.py` follows.
"""

import re
import unicodedata
from functools import lru_cache

from whoosh.lang.porter import stem as porter_stem

UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# Paths, hosts, versions and identifiers stay whole, since they are values.
_TOKEN = re.compile(rf"[{UNSPACED}]+|[^\W{UNSPACED}]+(?:[./:@'][^\W{UNSPACED}]+)*[+#]*")
_IS_UNSPACED = re.compile(f"[{UNSPACED}]")
_MARKS = re.compile("[\u0300-\u036f\u0640\u064b-\u065f\u0670]")
_LETTERS = re.compile(r"[^\W_]+")
_LETTER_OR_MARK = rf"[^\W_{UNSPACED}]|[\u0300-\u036f\u0610-\u061a\u064b-\u065f\u0670]"
SEARCH_WORD = re.compile(rf"[{UNSPACED}]|(?:{_LETTER_OR_MARK})+")


def word_set(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


STOP_WORDS = word_set("""
    a an the this that these those is are was were be been being am do does did done has have had
    having i me my mine we us our ours you your it its it's they them their he she his her i'm we're
    i've we've of in on at to for from by with as into onto via per and or but so if then than there
    here about will would should shall can could may might must which who what when where how why
    also just very please all any each every some up out too s that's there's let's get gets got el
    la los las un una es son de del en y que se para por con al lo le les des du est sont et une
    dans sur pour au aux der die das den dem ist sind und ein eine im mit fur auf von zu wir o os um
    uma e em na da il di che het een van и в на с для по мы это في من على
""")


def fold(text: str) -> str:
    """Lower case, without accents or typographic apostrophes."""
    if text.isascii():
        return text.lower()
    bare = _MARKS.sub("", unicodedata.normalize("NFKD", text.casefold().replace("’", "'")))
    return unicodedata.normalize("NFC", bare)


def plain_words(text: str) -> list[str]:
    """Runs of letters and digits, as written."""
    return _LETTERS.findall(text)


def tokens(text: str) -> list[str]:
    return cased_tokens(fold(text))


def cased_tokens(text: str) -> list[str]:
    """Words as written; scripts without spaces give overlapping pairs of characters."""
    found: list[str] = []
    for token in _TOKEN.findall(text):
        if len(token) > 2 and _IS_UNSPACED.match(token):
            found += (token[at : at + 2] for at in range(len(token) - 1))
        else:
            found.append(token)
    return found


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    word = word.removesuffix("'s")
    return str(porter_stem(word)) if word.isascii() and word.isalpha() else word


@lru_cache(maxsize=20_000)
def term_of(word: str) -> str:
    return stem(fold(word))


def terms(text: str) -> list[str]:
    """The stems of the words that carry content."""
    return [stem(token) for token in tokens(text) if token not in STOP_WORDS]


def either(alternatives: str) -> str:
    """A regular expression group from comma-separated alternatives, which may span lines."""
    return "(?:" + "|".join(re.split(r",\s+", alternatives.strip())) + ")"


def phrases(alternatives: str) -> re.Pattern[str]:
    """Finds any of the alternatives as whole words, or anywhere in a script without spaces."""
    # Not between two letters of an alphabet. A class naming the unspaced scripts takes 30 ms to compile.
    edge = r"(?-i:(?!(?<=\w)\w(?<=[\0-\u1fff]{2})))"
    return re.compile(edge + either(alternatives) + edge, re.IGNORECASE)
