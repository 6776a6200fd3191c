"""Finding things again: one search for the command line and the agent tools."""

from dataclasses import dataclass
from datetime import datetime

from memory import facts
from memory.caller import Caller
from memory.errors import NaseemError
from memory.models import Project
from memory.search import search_documents
from memory.store import places, reading
from memory.store.entries import Entry
from memory.store.operations import excerpt


@dataclass(frozen=True)
class Hit:
    kind: str
    id: str
    text: str
    score: float
    date: datetime | None
    project: str | None
    session: str | None = None
    role: str | None = None


@dataclass(frozen=True)
class Results:
    query: str
    hits: list[Hit]
    elsewhere: int

    def for_agent(self) -> str:
        lines = [f"- [{hit.id}] {excerpt(hit.text, 400)}" for hit in self.hits] or ["Nothing found."]
        return "\n".join(lines + [f"{self.elsewhere} more in other projects."] * bool(self.elsewhere))


def search(query: str, caller: Caller, *, top: int = 10, everywhere: bool = False) -> Results:
    found = search_documents(query)
    visible = {
        place: facts.is_visible(*place, caller.project)
        for place in {(h.entry.key, h.entry.owner) for h in found}
    }
    here = [hit for hit in found if everywhere or visible[hit.entry.key, hit.entry.owner]]
    origins = facts.origins(hit.entry for hit in here[:top])
    paths = dict(Project.objects.values_list("pk", "path"))
    hits = [
        Hit(
            kind="lesson" if places.file_name(hit.entry.key) == places.LESSONS else "memory",
            id=hit.entry.id,
            text=hit.entry.text,
            score=round(hit.score, 3),
            date=origins[hit.entry.id].at if hit.entry.id in origins else None,
            project=paths.get(places.project_id(hit.entry.key) or 0) or hit.entry.owner or None,
        )
        for hit in here[:top]
    ]
    return Results(query, hits, len(found) - len(here))


def entry_named(reference: str, caller: Caller) -> Entry:
    """By id or exact words. An agent reaches only what its project may see; the person, any id."""
    words = reference.strip().strip("[]").rstrip(".").casefold()
    for document in reading.read_all():
        by_id = document.by_id.get(words)
        if by_id and (caller.is_person or facts.is_visible(by_id.key, by_id.owner, caller.project)):
            return by_id
    for entry in facts.visible_entries(caller.project):
        if entry.text.rstrip(".").casefold() == words:
            return entry
    raise NaseemError(f"There is no entry “{excerpt(reference, 60)}” here. A search gives each entry's id.")
