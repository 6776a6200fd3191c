"""How a note fits in with what is known: already there, a replacement, or something new."""

from dataclasses import dataclass, field

from memory import facts
from memory.judgement.nearest import nearest
from memory.judgement.profile import assistant_values, profile_values, updated_value
from memory.judgement.relation import compare
from memory.models import Project, Scope
from memory.profiles import PRINCIPLES
from memory.store import places, reading
from memory.store.entries import Entry
from memory.store.operations import Add, Operation, removing, replacing


@dataclass
class Merge:
    scope: str
    # Empty when it is already known.
    operations: list[Operation] = field(default_factory=list)
    replaced: list[Entry] = field(default_factory=list)
    # An entry that it may replace. The note is added beside it, and the person is asked.
    rival: Entry | None = None


def merge(text: str, scope: str, project: Project | None, replaces: str = "") -> Merge:
    """`replaces` is the id of an entry that the caller says the note takes the place of."""
    # An echo of the assistant's own "Name: …" line says nothing of the person's name.
    if not replaces and reading.read(places.AGENT).find(text):
        return Merge(Scope.PRINCIPLE)
    if scope == Scope.USER and (values := profile_values(text)):
        return _set_lines(scope, places.USER, values, text)
    if scope == Scope.PRINCIPLE and (values := assistant_values(text)):
        return _set_lines(scope, places.AGENT, values, text)
    if scope == Scope.USER or (scope == Scope.PROJECT and project is None):
        scope = Scope.GENERAL
    if scope == Scope.PRINCIPLE:
        addition = Add(places.AGENT, text, PRINCIPLES)
    else:
        addition = Add(places.key_in(project if scope == Scope.PROJECT else None, places.MEMORY), text)
    known = facts.visible_entries(project)
    if replaces and (named := next((entry for entry in known if entry.id == replaces), None)):
        return _replace(scope, [named], text)
    close = [known[at] for at in nearest(text, [entry.text for entry in known])]
    relations = [(entry, "same" if entry.text == text else compare(text, entry.text)) for entry in close]
    # What one project knows is still news to general memory.
    if any(r == "same" and (scope == Scope.PROJECT or scope_of(e) != Scope.PROJECT) for e, r in relations):
        return Merge(scope)
    if outdated := [e for e, relation in relations if relation == "replaces" and scope_of(e) == scope]:
        return _replace(scope, outdated[:1], text)
    rival = next((entry for entry, relation in relations if relation in ("replaces", "unsure")), None)
    return Merge(scope, [addition], rival=rival)


def scope_of(entry: Entry) -> str:
    if entry.owner or entry.key.startswith("@"):
        return Scope.PROJECT
    return {places.USER: Scope.USER, places.AGENT: Scope.PRINCIPLE}.get(entry.key, Scope.GENERAL)


def _replace(scope: str, outdated: list[Entry], text: str) -> Merge:
    first, *others = outdated
    if first.text == text:
        return Merge(scope)
    return Merge(scope_of(first), [replacing(first, text), *map(removing, others)], outdated)


def _set_lines(scope: str, key: str, values: dict[str, str], text: str) -> Merge:
    document = reading.read(key)
    result = Merge(scope)
    for label, value in values.items():
        line = document.labelled(label)
        if line is None or line.labelled is None:
            result.operations.append(Add(key, f"{label}: {value}"))
            continue
        known = line.labelled[1]
        value = updated_value(label, known, text) if scope == Scope.USER else value
        if value.casefold() != known.casefold():
            result.operations.append(replacing(line, line.text.removesuffix(known) + value))
            result.replaced.append(line)
    return result
