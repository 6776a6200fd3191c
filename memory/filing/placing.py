"""Where a note belongs, by the calling agent, the person's model or local judgement, in that order."""

from collections.abc import Sequence
from dataclasses import dataclass

from memory import facts
from memory.filing import opinion
from memory.filing.merging import closest, scope_of
from memory.judgement.cues import cues
from memory.judgement.precedents import Precedent
from memory.judgement.relation import compare, could_be_same
from memory.judgement.scope import classify
from memory.models import Note, Scope

UNSURE = "Naseem is not sure that this will last, or where it belongs."
TASK_ONLY = "It may hold for this task only."
# A scope this likely is taken when the note repeats or corrects an entry there.
PLAUSIBLE = 0.05


@dataclass(frozen=True)
class Placing:
    # Empty: drop it, for `reason`.
    scope: str
    reason: str = ""
    # Why it may only be proposed.
    doubt: str = ""
    # Ids of the entries that the model says it repeats or corrects.
    repeats: str = ""
    corrects: str = ""


def place(note: Note, precedents: Sequence[Precedent]) -> Placing:
    # A statement taken from a prompt carries local judgement's scope, which a model may better.
    if note.asked_scope and not note.overheard:
        return Placing(note.asked_scope, doubt=note.doubt)
    local = (
        Placing(note.asked_scope, doubt=note.doubt) if note.asked_scope else _by_judgement(note, precedents)
    )
    # `remember` answers at once, and a note from older history is a proposal whatever a model thinks.
    if note.insisted or note.replaces or note.doubt not in ("", TASK_ONLY) or not opinion.is_available():
        return local
    return _by_model(note, local)


def _by_judgement(note: Note, precedents: Sequence[Precedent]) -> Placing:
    verdict = classify(note.text, precedents)
    wanted = note.insisted or bool(note.replaces)
    if verdict.scope != Scope.USER and verdict.chances[Scope.PROJECT] < 0.9:
        # A correction goes where its fact is, and is never dropped as a one-off.
        for entry in closest(note.text, facts.visible_entries(note.project)):
            home = scope_of(entry)
            fits = verdict.chances[home] >= PLAUSIBLE or (
                verdict.scope is None and "passing" not in cues(note.text)
            )
            if home not in (verdict.scope, Scope.USER) and fits:
                relation = compare(note.text, entry.text)
                if relation == "replaces" or (relation == "same" and verdict.scope is None):
                    return Placing(home)
                if (
                    relation == "unsure"
                    and verdict.scope is None
                    and verdict.chances[home] >= PLAUSIBLE
                    and not wanted
                ):
                    return Placing(home, doubt="It looks like a one-off, but it may correct an entry.")
    if verdict.scope is None and not wanted:
        return Placing("", verdict.reason)
    return Placing(verdict.best_scope, doubt="" if verdict.sure or wanted else UNSURE)


def _by_model(note: Note, local: Placing) -> Placing:
    close = closest(note.text, facts.visible_entries(note.project))
    answer = opinion.ask(note, close)
    if answer is None:
        return local
    if answer.scope == "drop":
        if local.scope and any(compare(note.text, entry.text) == "replaces" for entry in close):
            return local
        return Placing("", "your model took it for a one-off")
    entry = close[answer.entry - 1] if 0 < answer.entry <= len(close) else None
    if entry and answer.relation == "same" and could_be_same(note.text, entry.text):
        return Placing(answer.scope, repeats=entry.id)
    return Placing(answer.scope, corrects=entry.id if entry and answer.relation == "replaces" else "")
