"""Whether a model's wording still says what the person said."""

from core.text.words import phrases, terms

_NEGATION = phrases(r"no, not, never, without, avoid, stop, cannot, \w+n['’]t")
# What a sentence may gain or shed when it is made to stand alone.
_FRAME = frozenset(
    terms("""user project prefers wants uses remember note actually btw way now going forward ok okay oh hey
    don't doesn't not never no""")
)
_KEPT_SHARE = 0.7


def faithful(wording: str, said: str) -> bool:
    """No new word, most of the old ones in their order, and every value and negation."""
    new, old = (
        [term for term in dict.fromkeys(terms(text)) if term not in _FRAME] for text in (wording, said)
    )
    return (
        bool(new)
        and new == [term for term in old if term in new]
        and len(new) >= _KEPT_SHARE * len(old)
        and all(term in new for term in old if not term.isalpha())
        and _negated(wording) == _negated(said)
    )


def _negated(text: str) -> list[list[str]]:
    """The word that each negation bears on."""
    rests = (terms(text[found.end() :]) for found in _NEGATION.finditer(text))
    return [[term for term in rest if term not in _FRAME][:1] for rest in rests]
