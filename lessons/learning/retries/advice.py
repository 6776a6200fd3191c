"""What a retry suggests, and how sure that is."""

from dataclasses import dataclass

from jellyfish import damerau_levenshtein_distance

from core.text.shell import Command
from lessons.learning.findings import CERTAINTIES, Certainty
from lessons.learning.naming import code, with_flag


@dataclass(frozen=True)
class Difference:
    # The rule, up to where its reason goes, and that reason when the first command failed.
    advice: str
    because: str
    certainty: Certainty
    # The call that it is about, when the same may turn out to hold for others.
    subject: str = ""


def without_flag(wrong: Command, flag: str, certainty: Certainty) -> Difference:
    return Difference(f"Do not run {code(with_flag(wrong, flag))}", "it fails with that flag", certainty)


def weighed(reasons: int, doubts: int) -> Certainty:
    """Two more reasons than doubts file it, and one proposes it."""
    return CERTAINTIES[min(max(2 - reasons + doubts, 0), 2)]


def instead(better: str, worse: str, certainty: Certainty) -> Difference:
    return Difference(f"Use {code(better)} instead of {code(worse)}", "which fails", certainty)


def is_a_slip(typed: str, meant: str) -> bool:
    """Two letters swapped, or one wrong, missing or extra."""
    return len(typed) > 4 and damerau_levenshtein_distance(typed, meant) == 1
