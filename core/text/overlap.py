"""How much two sets of words have in common, from 0 to 1."""

from collections.abc import Set


def share_held(wanted: Set[str], held: Set[str]) -> float:
    """The share of `wanted` that is in `held`. 0 when nothing is wanted."""
    return len(wanted & held) / max(len(wanted), 1)


def jaccard(one: Set[str], other: Set[str]) -> float:
    """The share of all their words that both have."""
    return len(one & other) / max(len(one | other), 1)
