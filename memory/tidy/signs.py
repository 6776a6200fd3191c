"""How sure the classifier has to be before tidy-up troubles the person."""

from functools import lru_cache

from memory.judgement.scope import chances

# With plain words that say the same, such as "today" or "my laptop", and without.
SURE_WITH_SIGN = 0.65
SURE_ALONE = 0.92
# Judging takes 2 ms an entry, so in a larger memory only entries with a sign are judged.
SMALL_MEMORY = 300
LONGEST = 400


def reads_as(text: str, label: str, *, sign: object, thorough: bool = False) -> bool:
    """`label` is a scope or "drop". `sign` is true when plain words already suggest it."""
    if len(text) > LONGEST or not (sign or thorough):
        return False
    return _chances(text)[label] >= (SURE_WITH_SIGN if sign else SURE_ALONE)


@lru_cache(maxsize=4)
def _chances(text: str) -> dict[str, float]:
    return chances(text, "notes", by_meaning=False)
