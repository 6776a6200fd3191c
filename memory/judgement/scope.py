"""Where a note belongs, or that it belongs nowhere."""

from dataclasses import dataclass
from typing import Literal

from memory.judgement.cues import cues
from memory.judgement.profile import assistant_values, profile_values

Scope = Literal["user", "principle", "project", "general"]


@dataclass(frozen=True)
class Verdict:
    # None: drop it.
    scope: Scope | None
    best_scope: Scope
    sure: bool
    reason: str


def classify(text: str) -> Verdict:
    found = set(cues(text))
    if profile_values(text):
        return Verdict("user", "user", True, "about you")
    if assistant_values(text) or ("answer" in found and found & {"standing", "preference"}):
        return Verdict("principle", "principle", True, "how you want to be helped")
    if found & {"passing", "progress", "chatter"}:
        return Verdict(None, "project", True, "will not last")
    if found & {"self", "user", "everywhere"}:
        return Verdict("general", "general", True, "holds in every project")
    return Verdict("project", "project", True, "a fact about this project")
