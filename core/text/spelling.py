"""What a mistyped word may have meant. Slips are looked for among words as written, never among stems."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import lru_cache

from jellyfish import damerau_levenshtein_distance

from core.text.words import fold, plain_words

MOST_WORDS = 24


def misspelled_as(typed: str, vocabulary: Iterable[str], most: int = 2) -> list[str]:
    """The nearest words with the same first letter: one slip away, or two from seven letters."""
    slips = most if len(typed) > 6 else 1 if len(typed) > 3 else 0
    alike = [word for word in vocabulary if word[0] == typed[0] and word.isalpha()] if slips else []
    alike = [word for word in alike if abs(len(word) - len(typed)) <= slips]
    apart = {word: damerau_levenshtein_distance(typed, word) for word in alike}
    least = min([slips, *apart.values()])
    return [word for word in apart if apart[word] == least]


def forgiving(query: str, texts: Collection[str]) -> Callable[[str], bool]:
    """Tells whether a text has each word of the query, or what it misspells among all of `texts`."""
    wanted: list[Sequence[str]] = []
    for typed in fold(query).split()[:MOST_WORDS]:
        known = {word for text in texts for word in _words(text).get(typed[0], ())}
        wanted.append([typed] if typed in known else [typed, *misspelled_as(typed, known)])
    return lambda text: all(any(word in _folded(text) for word in readings) for readings in wanted)


_folded = lru_cache(maxsize=8192)(fold)


@lru_cache(maxsize=8192)
def _words(text: str) -> dict[str, list[str]]:
    """By first letter."""
    found: dict[str, list[str]] = {}
    for word in set(plain_words(_folded(text))):
        found.setdefault(word[0], []).append(word)
    return found
