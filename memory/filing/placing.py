"""Where a note belongs: by the calling agent's word, else the person's model, else local judgement."""

from collections.abc import Sequence
from dataclasses import dataclass

from memory import facts
from memory.filing.merging import closest, scope_of
from memory.judgement.cues import cues
from memory.judgement.judge import judge
from memory.judgement.precedents import Precedent
from memory.judgement.profile import assistant_values, profile_values
from memory.judgement.relation import compare
from memory.judgement.scope import Verdict, classify
from memory.models import Note, Scope

# A scope this likely is taken when the note corrects an entry there.
PLAUSIBLE = 0.05
# An invited note is dropped only when the judge gives it less than this.
MAY_LAST = 0.1


@dataclass(frozen=True)
class Placing:
    # Empty: drop it.
    scope: str
    # Why it is dropped, or why it may only be proposed.
    reason: str = ""


def place(
    note: Note, by_model: Verdict | None, precedents: Sequence[Precedent], was_invited: bool
) -> Placing:
    if note.asked_scope:
        return Placing(note.asked_scope)
    verdict = by_model or classify(note.text, precedents)
    wanted = note.insisted or bool(note.replaces)
    if not by_model and (beside := _beside_what_it_corrects(note, verdict)):
        return Placing(beside.scope) if wanted else beside
    if was_invited and note.project and not by_model and _is_about_the_work(note.text, verdict):
        return Placing(Scope.PROJECT)
    if wanted or (verdict.scope and verdict.sure):
        return Placing(verdict.best_scope)
    if verdict.scope is None:
        return Placing("", verdict.reason)
    return Placing(verdict.scope, "Naseem is not sure that this will last, or where it belongs.")


def _is_about_the_work(text: str, verdict: Verdict) -> bool:
    """The agent had the whole conversation when it chose to note this, and saw only this project in it."""
    if verdict.scope is None:
        return not judge(text).once and judge(text).may_last >= MAY_LAST
    is_about_replies = "answer" in cues(text) or assistant_values(text)
    return verdict.scope == "project" or (verdict.scope == "principle" and not is_about_replies)


def _beside_what_it_corrects(note: Note, verdict: Verdict) -> Placing | None:
    """A correction goes where its fact is, and is not dropped as a one-off unless it says "for now"."""
    if (verdict.scope == "user" and profile_values(note.text)) or verdict.chances[
        Scope.PROJECT
    ] > 1 - PLAUSIBLE:
        return None
    dropped = verdict.scope is None
    if dropped and "passing" in cues(note.text):
        return None
    for entry in closest(note.text, facts.visible_entries(note.project)):
        home = scope_of(entry)
        plausible = verdict.chances[home] >= PLAUSIBLE
        if home in (verdict.scope, Scope.USER) or not (plausible or dropped):
            continue
        relation = compare(note.text, entry.text)
        if (relation == "replaces" and plausible) or (relation == "same" and dropped):
            return Placing(home)
        if dropped and relation in ("replaces", "unsure"):
            return Placing(home, "It looks like a one-off, but it may correct an entry.")
    return None
