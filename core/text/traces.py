"""Finding a purged sentence in other text: retyped, cut short, or said again in other words."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from hashlib import blake2s
from typing import Any

from core.text.words import UNSPACED, cased_tokens, fold, stem, terms

ERASED = "[forgotten]"
# Anything shorter would strike out words that have nothing to do with what was purged.
SHORTEST = 8
# How many words make a sentence known when an ellipsis cuts it short.
_BEGINNING = 3
_LETTER = rf"[^\W_{UNSPACED}]"
_WORD = rf"[{UNSPACED}]|{_LETTER}+[+#]*"
_NEXT_WORD = re.compile(rf"(?:\\[nrt]|[\W_]){{0,40}}+({_WORD})")
_CUT = re.compile(r"[^\w…]{0,5}\w*[^\w…]{0,3}…")
_SENTENCE = re.compile(r"(?:[^\s.!?。]|[.!?](?=\S))(?:[^\n.!?。]|[.!?](?=\S))*+")


class Traces:
    def __init__(self, texts: Iterable[str] = (), shortest: int = SHORTEST) -> None:
        self.texts = sorted({text for text in texts if len(text.rstrip(".")) >= shortest}, key=len)[::-1]
        self._wordings = [words for text in self.texts if (words := re.findall(_WORD, text))]
        self._terms = [set(terms(text)) for text in self.texts]
        self._telling = {stem(fold(word)) for text in self.texts for word in _telling_words(text)}

    def __bool__(self) -> bool:
        return bool(self._wordings)

    @cached_property
    def cues(self) -> set[str]:
        """Whatever holds a trace holds one of these, in some case, so a database can make the first cut."""
        cues = {max(words[:_BEGINNING], key=len) for words in self._wordings}
        for words in self._wordings:
            cues |= {word[:5] for word in sorted(filter(terms, words), key=len)[-2:]}
        return cues

    def are_in(self, value: Any) -> bool:
        return bool(self.struck(value) != value)

    def are_hinted_in(self, text: str) -> bool:
        """Whether a name or a telling word of the sentences is there, which may be by chance."""
        return not self._telling.isdisjoint(terms(text))

    def struck(self, value: Any) -> Any:
        """The text, or the texts in a JSON value, without the sentences themselves."""
        if isinstance(value, dict):
            return {key: self.struck(each) for key, each in value.items()}
        if isinstance(value, list):
            return [self.struck(each) for each in value]
        if isinstance(value, str):
            for words in self._wordings:
                value = ERASED.join(_between(value, words))
        return value

    def without_echoes(self, text: str, *, answers_it: bool = False) -> str:
        """Also without any sentence that says the same. In the very turn that said it, less is enough."""

        def unless_echo(sentence: re.Match[str]) -> str:
            own = set(terms(sentence[0]))
            for wanted in self._terms:
                shared = own & wanted
                if len(shared) >= max(3, len(wanted) - (len(wanted) > 4)):
                    return ERASED
                if answers_it and (len(shared) >= 2 or shared & self._telling):
                    return ERASED
            return sentence[0]

        folded = text.casefold()
        if not (self and (answers_it or any(cue.casefold() in folded for cue in self.cues))):
            return text
        return _SENTENCE.sub(unless_echo, self.struck(text))


def mark_of(session: str, at: float, text: str) -> str:
    """Names a message that words were struck from, with nothing to guess them by."""
    return blake2s(f"{session} {at:.3f} {len(text)}".encode(), digest_size=8).hexdigest()


def _telling_words(text: str) -> list[str]:
    """Names, figures and long words: one of them alone gives the sentence away."""
    words = enumerate(cased_tokens(text))
    return [word for at, word in words if terms(word) and (len(word) > 6 or (at and not word.islower()))]


def _between(text: str, words: list[str]) -> Iterator[str]:
    """The text around each run of these words, whatever marks or line breaks part them."""
    edge = "" if re.match(f"[{UNSPACED}]", words[0]) else rf"(?:(?<!{_LETTER})|(?<=\\[nrt]))"
    position = 0
    for first in re.finditer(edge + re.escape(words[0]), text, re.IGNORECASE):
        if first.start() >= position and (end := _end_of(words, text, first.start())):
            yield text[position : first.start()]
            position = end
    yield text[position:]


def _end_of(words: list[str], text: str, position: int) -> int | None:
    for count, word in enumerate(words):
        found = _NEXT_WORD.match(text, position)
        if not found or found[1].casefold() != word.casefold():
            cut = _CUT.match(text, position) if count >= _BEGINNING else None
            return cut.end() if cut else None
        position = found.end()
    return position
