"""What holds in a project, and the person's own edits to it."""

import json
from collections.abc import Iterable

from core import events
from core.errors import NaseemError, Stale, Unavailable
from memory.models import By, Change, EntryEdit, Pin, Project, Scope
from memory.profiles import PRINCIPLES, PROFILES
from memory.projects import answers_to, lasting_name, project_named
from memory.purging import purge_entry
from memory.store import changes, layers, lineage, places, reading
from memory.store.document import Document
from memory.store.entries import Entry
from memory.store.journal import Source
from memory.store.operations import Add, Operation, removing, replacing
from memory.store.purge import Purge
from memory.store.routing import Reach


def general_entries(name: str = places.MEMORY) -> list[Entry]:
    return [entry for entry in reading.read(name).entries if not entry.owner]


def project_entries(project: Project | None, name: str = places.MEMORY) -> list[Entry]:
    """A project's entries: those under its heading in the general file, then those in its own files."""
    if project is None:
        return []
    general = reading.read(name).entries
    owners = {owner for owner in {entry.owner for entry in general} if owner and owned_by(owner, project)}
    older = [entry for entry in general if entry.owner in owners] if owners else []
    shared, private = project_documents(project, name)
    return older + shared.entries + private.entries


def project_documents(project: Project | None, name: str = places.MEMORY) -> list[Document]:
    """The shared layer, then the private one, each with the entries that it serves."""
    return [*reading.read_layers(places.key_in(project, name), project)] if project else []


def main_document(documents: list[Document]) -> Document:
    """Of a project's layers, the one to name or open: one that has a problem, or else the fuller."""
    return max(documents, key=lambda each: (bool(each.problem), len(each.entries)))


def owned_by(owner: str, project: Project | None) -> bool:
    """Whether a `## Project: OWNER` heading means this project."""
    if project and "@" in owner and owner == lasting_name(project):
        return True
    return project is not None and answers_to(project, owner) and project_named(owner) == project


def visible_entries(project: Project | None) -> list[Entry]:
    """Profiles and facts: all that an agent in this project may be told, lessons aside."""
    profiles = reading.read(places.AGENT).entries + reading.read(places.USER).entries
    return profiles + general_entries() + project_entries(project)


def is_visible(key: str, owner: str, project: Project | None) -> bool:
    if key.startswith("@"):
        return project is not None and places.project_id(key) == project.pk
    return not owner or owned_by(owner, project)


def entry_seen_as(row: str) -> Entry:
    """The very line that a page showed. Raises Stale, which says what became of it."""
    entry_id = row.partition("-")[0]
    copies = reading.entries_with(entry_id)
    # A bare id names the statement, and so any of its copies.
    if entry := next((each for each in reversed(copies) if row in (each.row, each.id)), None):
        return entry
    if not copies and (departure := lineage.last_departure(entry_id)):
        raise lineage.changed(departure.before, entry_now(entry_id))
    raise Stale("That entry has changed or gone since, so nothing was done.")


def entry_now(entry_id: str) -> Entry | None:
    """The entry that once had this id, followed through any moves and rewordings."""
    return lineage.follow(entry_id, lambda id: next(reversed(reading.entries_with(id)), None))


def add_fact(text: str, project: Project | None) -> Change | None:
    return changes.apply([Add(places.key_in(project, places.MEMORY), text)], by=By.YOU)


def edit_entry(entry: Entry, text: str) -> Change | None:
    return changes.apply([replacing(entry, text)], by=By.YOU, reach=Reach.EDITED)


def scopes_for(entry: Entry) -> list[Scope]:
    name = places.file_name(entry.key)
    if name == places.LESSONS:
        return [Scope.GENERAL, Scope.PROJECT]
    return list(Scope) if name in (places.MEMORY, *PROFILES) else []


def moving(entry: Entry, project: Project | None, scope: str = "") -> list[Operation]:
    """The operations that move an entry, with its heading.

    It goes to `project` or, with None, to the general file or the profile of `scope`.
    """
    name = places.LESSONS if places.file_name(entry.key) == places.LESSONS else places.MEMORY
    profiles: dict[str, str] = {Scope.USER: places.USER, Scope.PRINCIPLE: places.AGENT}
    key = profiles.get(scope) or places.key_in(project, name)
    if entry.key in places.layers_of(key) and not entry.owner:
        return []
    is_own = entry.section != PRINCIPLES and not entry.section.casefold().startswith("project")
    heading = layers.heading(entry) if is_own else ""
    return [removing(entry), Add(key, entry.text, heading or PRINCIPLES * (key == places.AGENT))]


def move_entry(entry: Entry, project: Project | None, scope: str = "") -> Change | None:
    if (scope or Scope.GENERAL) not in scopes_for(entry):
        raise NaseemError("That entry cannot be moved there.")
    return changes.apply(moving(entry, project, scope), by=By.YOU)


def delete_line(entry: Entry) -> Change | None:
    """A lesson is listed once however often it is written, so its copies go with it."""
    if places.file_name(entry.key) == places.LESSONS:
        return forget_entry(entry)
    return changes.apply([removing(entry)], by=By.YOU, reach=Reach.EDITED)


def forget_entry(entry: Entry, *, by: str = By.YOU, source: Source | None = None) -> Change | None:
    """Removes the entry with all its copies, since each would go on saying it."""
    copies = [each for each in reading.read(entry.key).entries if each.id == entry.id]
    reach = Reach.EDITED if by == By.YOU else Reach.FILED
    return changes.apply([removing(each) for each in copies], by=by, source=source, reach=reach)


def purge(entry: Entry) -> Purge:
    forget_entry(entry)
    try:
        return purge_entry(entry.key, entry.text)
    except Unavailable as error:
        again = f"Then run `naseem forget {entry.id} --purge`."
        raise Unavailable(f"It is removed, but not purged. {error} {again}") from error


def purge_removed(entry_id: str) -> Purge | None:
    """Purge an entry that is already out of its file. None when the journal does not know it."""
    edit = EntryEdit.objects.filter(before_id=entry_id).first() if entry_id else None
    if edit is None:
        return None
    # An agent's forgetting only strikes a shared entry out, which leaves its words in both files.
    if places.is_private(edit.key) and not reading.read(edit.key).problem:
        for (_, words), line in layers.strikes(reading.read_strictly(edit.key)).items():
            if words == edit.before:
                changes.apply(layers.moving_between(line), by=By.YOU, reach=Reach.EDITED)
    return purge_entry(edit.key, edit.before)


@events.cached_until("pins", "changes")
def pinned_ids() -> set[str]:
    return set(Pin.objects.values_list("entry_id", flat=True))


def set_pinned(entry: Entry, pinned: bool) -> None:
    if pinned:
        Pin.objects.get_or_create(entry_id=entry.id)
    else:
        Pin.objects.filter(entry_id=entry.id).delete()
    events.publish("pins")


def origins(entries: Iterable[Entry]) -> dict[str, Change]:
    """By entry id, the change that last wrote it. An entry that was in the file from the start has none."""
    ids = [entry.id for entry in entries]
    # Raw, because every search calls this and building the query took the ORM a third of a search's time.
    written = Change.objects.raw(
        "SELECT c.*, e.after_id FROM memory_change c JOIN memory_entryedit e ON e.change_id = c.id"
        " WHERE e.id IN (SELECT (SELECT w.id FROM memory_entryedit w"
        " JOIN memory_change d ON d.id = w.change_id"
        " WHERE w.after_id = value AND +d.complete ORDER BY w.id DESC LIMIT 1) FROM json_each(%s))",
        [json.dumps(ids)],
    )
    return {vars(change)["after_id"]: change for change in written} if ids else {}
