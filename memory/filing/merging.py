"""How a note fits in with what is known: already there, a replacement, or something new."""

import re
from dataclasses import dataclass, field

from core.text.prose import as_sentence
from memory import facts
from memory.filing.packages import heading_for, package_of
from memory.filing.parts import corrected
from memory.judgement.facts import announces_change
from memory.judgement.nearest import nearest
from memory.judgement.profile import assistant_values, beyond_values, profile_values, updated_value
from memory.judgement.relation import Relation, compare
from memory.judgement.scope import classify
from memory.models import Project, Scope
from memory.profiles import PRINCIPLES
from memory.store import places, reading
from memory.store.entries import Entry
from memory.store.operations import Add, Operation, replacing

_OTHER_LABELS = {"Work": ("Role", "Job", "Occupation"), "Location": ("City", "Based in", "Lives in")}


@dataclass
class Merge:
    scope: str
    # Empty when it is already known.
    operations: list[Operation] = field(default_factory=list)
    replaced: list[Entry] = field(default_factory=list)
    # An entry that it may replace. The note is added beside it, and the person is asked.
    rival: Entry | None = None


def merge(text: str, scope: str, project: Project | None, replaces: str = "", package: str = "") -> Merge:
    """`replaces` is the id of an entry that the caller says the note takes the place of."""
    # An echo of the assistant's own "Name: …" line says nothing of the person's name.
    if not replaces and reading.read(places.AGENT).find(text):
        return Merge(Scope.PRINCIPLE)
    if scope == Scope.USER and (values := profile_values(text)):
        return _with_the_rest(_set_lines(scope, places.USER, values, text), text, values, project)
    if scope == Scope.PRINCIPLE and (values := assistant_values(text)):
        return _with_the_rest(_set_lines(scope, places.AGENT, values, text), text, values, project)
    if scope == Scope.USER or (scope == Scope.PROJECT and project is None):
        scope = Scope.GENERAL
    known = facts.visible_entries(project)
    if replaces and (named := next((entry for entry in known if entry.id == replaces), None)):
        # The caller has named the entry, but one line is no stand-in for a whole list or table.
        words = corrected(named, text)
        if words or "\n" not in named.text:
            return _replace(scope, named, words or text)
    return (
        Merge(scope) if _is_a_lesson(text, scope, project) else _among(known, text, scope, project, package)
    )


def _is_a_lesson(text: str, scope: str, project: Project | None) -> bool:
    """Lessons are briefed too, so an echo of one is no new fact."""
    own = facts.project_entries(project, places.LESSONS) if scope == Scope.PROJECT else []
    lessons = facts.general_entries(places.LESSONS) + own
    return bool(lessons) and any(compare(text, entry.text) == "same" for entry in closest(text, lessons))


def closest(text: str, known: list[Entry]) -> list[Entry]:
    return [known[at] for at in nearest(text, [entry.text for entry in known])]


def scope_of(entry: Entry) -> str:
    return scope_at(entry.key, entry.owner)


def scope_at(key: str, owner: str) -> str:
    if owner or key.startswith("@"):
        return Scope.PROJECT
    return {places.USER: Scope.USER, places.AGENT: Scope.PRINCIPLE}.get(key, Scope.GENERAL)


def _among(known: list[Entry], text: str, scope: str, project: Project | None, package: str = "") -> Merge:
    outdated, rivals = [], []
    package *= scope == Scope.PROJECT
    for entry in closest(text, known):
        relation = _relation_in(package, text, entry)
        # What one project knows is still news to general memory.
        if relation == "same" and (scope == Scope.PROJECT or scope_of(entry) != Scope.PROJECT):
            return Merge(scope)
        if relation == "replaces" and scope_of(entry) == scope:
            outdated.append(entry)
        elif relation in ("replaces", "unsure") and (scope != Scope.PROJECT or scope_of(entry) == scope):
            rivals.append(entry)
    # When it fits several entries that differ from each other, nothing says which one it corrects.
    is_clear = outdated and all(compare(each.text, outdated[0].text) != "distinct" for each in outdated[1:])
    if is_clear and (words := corrected(outdated[0], text)):
        return _replace(scope, outdated[0], words)
    if scope == Scope.PRINCIPLE:
        addition = Add(places.AGENT, text, PRINCIPLES)
    else:
        key = places.key_in(project if scope == Scope.PROJECT else None, places.MEMORY)
        addition = Add(key, text, heading_for(package))
    return Merge(scope, [addition], rival=next(iter(outdated + rivals), None))


def _relation_in(package: str, text: str, entry: Entry) -> Relation:
    """Packages differ from each other and from their project, unless a change is announced."""
    relation, its_package = compare(text, entry.text), package_of(entry)
    if its_package == package or (relation == "same" and not its_package):
        return relation
    is_disputed = (
        relation in ("replaces", "unsure") and not (package and its_package) and announces_change(text)
    )
    return "unsure" if is_disputed else "distinct"


def _with_the_rest(lines: Merge, text: str, values: dict[str, str], project: Project | None) -> Merge:
    """ "I'm Dana and I use fish" says more than a profile line can hold."""
    for part in beyond_values(text, values):
        verdict = classify(part)
        if verdict.scope and verdict.scope != "user" and verdict.chances[verdict.scope] > 0.6:
            scope = Scope.PRINCIPLE if verdict.scope == "principle" else Scope.GENERAL
            rest = _among(facts.visible_entries(project), as_sentence(part), scope, project)
            lines.operations += rest.operations
            lines.replaced += rest.replaced
    return lines


def _replace(scope: str, outdated: Entry, text: str) -> Merge:
    if outdated.text == text:
        return Merge(scope)
    return Merge(scope_of(outdated), [replacing(outdated, text)], [outdated])


def _labels_for(label: str, text: str) -> list[str]:
    """A profile typed by hand may call a line something else."""
    if label == "Location" and re.search(r"time ?zone", text, re.IGNORECASE):
        return ["Timezone", "Time zone", label]
    return [label, *_OTHER_LABELS.get(label, ())]


def _set_lines(scope: str, key: str, values: dict[str, str], text: str) -> Merge:
    document = reading.read(key)
    result = Merge(scope)
    for label, value in values.items():
        line = next(filter(None, map(document.labelled, _labels_for(label, text))), None)
        if line is None or line.labelled is None:
            result.operations.append(Add(key, f"{label}: {value}"))
            continue
        known = line.labelled[1]
        value = updated_value(label, known, text) if scope == Scope.USER else value
        if value.casefold() != known.casefold():
            result.operations.append(replacing(line, line.text.removesuffix(known) + value))
            result.replaced.append(line)
    return result
