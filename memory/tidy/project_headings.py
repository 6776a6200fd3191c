"""Move project memory: what the general files hold under a `## Project:` heading goes to that project."""

from collections import defaultdict
from collections.abc import Iterator

from core.text.excerpts import excerpt
from core.text.plurals import counted
from memory import proposals
from memory.facts import moving
from memory.models import Project, Proposal
from memory.projects import PROJECT_FOLDER, project_named
from memory.proposals import Offer
from memory.store import places, reading
from memory.store.entries import Entry

KIND = "project"


def older_entries() -> dict[str, list[Entry]]:
    """By the name in their heading."""
    found = defaultdict(list)
    for name in (places.MEMORY, places.LESSONS):
        for entry in reading.read(name).entries:
            if entry.owner:
                found[entry.owner].append(entry)
    return found


def movable() -> tuple[dict[Project, list[Entry]], list[str]]:
    """Each project's entries, and the names for which no folder is known."""
    found: dict[Project, list[Entry]] = defaultdict(list)
    staying = []
    for owner, entries in older_entries().items():
        if (project := project_named(owner)) and project.available:
            found[project] += entries
        else:
            staying.append(owner)
    return found, staying


def offers(found: dict[Project, list[Entry]]) -> Iterator[Offer]:
    for project, entries in found.items():
        lessons = sum(entry.key == places.LESSONS for entry in entries)
        counts = ((len(entries) - lessons, "fact"), (lessons, "lesson"))
        what = " and ".join(counted(count, noun) for count, noun in counts if count)
        what += f" to {project.name}/{PROJECT_FOLDER}/"
        quoted = ", ".join(f"“{excerpt(entry.text, 100)}”" for entry in entries[:3]) + "…" * (
            len(entries) > 3
        )
        yield Offer(
            KIND,
            f"Move {what}: {quoted}",
            [operation for entry in entries for operation in moving(entry, project)],
            f"They would then live in {project.path}. If you skip this, they stay and keep working.",
            details={"change_summary": f"Moved {what}", "headline": f"Move {what}"},
        )


def offer_moves() -> tuple[list[Proposal], str]:
    """The proposals that wait, and what to say of the projects that get none."""
    found, staying = movable()
    moved = {(entry.key, entry.text) for entries in found.values() for entry in entries}
    tidying = proposals.pending().filter(details__has_key="tidy")
    # A move of the whole would make these stale. The next tidy-up finds them again.
    overtaken = [proposal for proposal in tidying if moved & proposals.entries_named(proposal)]
    waiting = proposals.renew([*proposals.pending().filter(kind=KIND), *overtaken], list(offers(found)))
    remark = f"No folder is known for {', '.join(staying)}: what is filed there stays." if staying else ""
    return waiting, remark
