"""Finds secrets by weighing how a value looks against what stands around it.

`values` grades the look. A place, a label or the words nearby each say how little will do there: after
`DB_PASSWORD=` any word, near "log in" something like Stapler99, and elsewhere only what can be nothing else.
"""

from core.text.secrets.labels import after_labels, below_headings, in_inserted_rows
from core.text.secrets.nearby import standing_out
from core.text.secrets.places import in_places
from core.text.secrets.values import Span, look_of


def secrets_in(text: str, lowered: str, strict: bool) -> list[Span]:
    """Start, end and kind. `lowered` is the text in lower case."""
    finders = (in_places, after_labels, below_headings, in_inserted_rows)
    tied = (candidate for find in finders for candidate in find(text, lowered))
    found = [(start, end, kind) for start, end, kind, enough in tied if look_of(text[start:end]) >= enough]
    # A place knows better where a value begins, as in `-pVALUE`.
    ends = {end for _, end, _ in found}
    return found + [each for each in standing_out(text, strict) if each[1] not in ends]
