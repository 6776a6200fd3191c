"""One tidy-up: at most one proposal for each entry, so they can be applied in any order."""

from collections.abc import Iterator
from dataclasses import replace

from core import locks
from core.text.excerpts import excerpt
from memory import facts, proposals
from memory.models import Project, Proposal
from memory.profiles import PROFILES
from memory.projects import project_named
from memory.proposals import Offer
from memory.store import places, reading
from memory.store.entries import Entry
from memory.store.operations import Operation, keeping, removing
from memory.tidy import lesson_rules, project_headings
from memory.tidy.ages import Ages
from memory.tidy.merges import Group, grouped
from memory.tidy.moves import Move, Mover
from memory.tidy.named_files import Folder
from memory.tidy.one_offs import filed_in_error, why_one_off
from memory.tidy.signs import SMALL_MEMORY

QUOTED_CHARACTERS = 300
_one_at_a_time = locks.Lock("tidy-up")


def tidy_up(subject: str, only: Project | None = None, here: Project | None = None) -> list[Proposal]:
    """Offers what `subject`, "memory" or "lessons", needs, in place of what the last run offered.

    `only` leaves the other projects' files alone. `here` is what "this project" is taken to mean.
    """
    with _one_at_a_time:
        run = _Run(subject, only, here)
        earlier, spoken_for = [], set()
        for proposal in proposals.pending():
            named = proposals.entries_named(proposal)
            if proposal.details.get("tidy") == subject and all(run.covers(key) for key, _ in named):
                earlier.append(proposal)
            else:
                spoken_for |= named
        # The diff shows what the summary says, so the Inbox leads with the reason.
        offers = [replace(o, details={"tidy": subject, "headline": o.reason}) for o in run.offers(spoken_for)]
        return proposals.renew(earlier, offers)


def tidy_up_older(only: Project | None = None) -> list[Proposal]:
    """Offers to move a project's older entries, once none of them has a proposal of its own."""
    earlier = list(proposals.pending().filter(kind=project_headings.KIND))
    others = proposals.pending().exclude(kind=project_headings.KIND)
    spoken_for = {named for proposal in others for named in proposals.entries_named(proposal)}
    found = {
        project: entries
        for project, entries in project_headings.movable()[0].items()
        if (earlier or only in (None, project)) and spoken_for.isdisjoint((e.key, e.text) for e in entries)
    }
    return proposals.renew(earlier, list(project_headings.offers(found)))


class _Run:
    def __init__(self, subject: str, only: Project | None, here: Project | None) -> None:
        everyone = list(Project.objects.all())
        self._only = only
        self._projects = {project.pk: project for project in everyone}
        name = places.LESSONS if subject == "lessons" else places.MEMORY
        documents = [reading.read(key) for key in (*(PROFILES if subject == "memory" else ()), name)]
        documents += [
            each for p in everyone if only in (None, p) for each in facts.project_documents(p, name)
        ]
        self._entries = [entry for document in documents for entry in document.entries]
        self._owners = {owner: project_named(owner) for owner in {e.owner for e in self._entries} if owner}
        self._folders = {
            project: Folder(project.folder) for project in everyone if project.available and not project.loose
        }
        # The classifier knows facts, and would take the failure that a lesson tells of for a one-off.
        self._thorough = subject == "memory" and len(self._entries) <= SMALL_MEMORY
        self._mover = Mover(everyone, here, self._thorough)
        self._pinned = facts.pinned_ids()
        self._ages = Ages()
        self._junk = filed_in_error()
        self._lines_set: set[tuple[str, str]] = set()

    def covers(self, key: str) -> bool:
        return self._only is None or places.project_id(key) in (None, self._only.pk)

    def offers(self, spoken_for: set[tuple[str, str]]) -> Iterator[Offer]:
        free = [entry for entry in self._entries if (entry.key, entry.text) not in spoken_for]
        groups = grouped(free, self._pinned, self._ages)
        # A move may write over a profile's line only when nothing else has a say in that line.
        alone = {group.kept for group in groups if not group.others and group.kept.id not in self._pinned}
        # From the bottom up, so that of two entries that would set one line, the newer does.
        found = [self._offer(group, alone) for group in reversed(groups)]
        return (offer for offer in reversed(found) if offer)

    def _offer(self, group: Group, alone: set[Entry]) -> Offer | None:
        kept = group.kept
        others: list[Operation] = [removing(entry) for entry in group.others]
        if kept.id not in self._pinned:
            if not group.outdated and (reason := self._why_remove(kept)):
                summary = f"Remove {_quoted(kept)} from {self._label(kept.key)}"
                return Offer("remove", summary, [*others, removing(kept)], reason)
            if move := self._move(group, alone):
                verb = "Move" if len(move.operations) > 1 else "Remove"
                where = f"to {self._label(move.key)}" if verb == "Move" else f"since {move.key} says so"
                summary = f"{verb} {_quoted(kept)} from {self._label(kept.key)} {where}"
                reason = f"{move.reason} {_why_merge(group)}".strip()
                return Offer(verb.lower(), summary, [*others, *move.operations], reason)
        if not others:
            return None
        going = ", ".join(dict.fromkeys(_quoted(entry) for entry in group.others if entry.text != kept.text))
        summary = f"Keep {_quoted(kept)} " + (f"and remove {going}" if going else "once")
        return Offer("merge", summary, [*others, keeping(kept)], _why_merge(group))

    def _why_remove(self, entry: Entry) -> str:
        if entry.text in self._junk:
            return "It was picked out of a prompt, but it is pasted text, a fragment or about that task only."
        if lesson_rules.filed_in_error(entry):
            return "It was learned from a passing remark or a one-off, and would not be today."
        project = self._project_of(entry)
        if project and project in self._folders and (gone := self._folders[project].missing(entry.text)):
            return f"It names {', '.join(gone)}, which {project.name} no longer has."
        return "" if entry.key == places.AGENT else why_one_off(entry.text, self._thorough)

    def _move(self, group: Group, alone: set[Entry]) -> Move | None:
        repeated_in = {project for entry in group.others if (project := self._project_of(entry))}
        move = self._mover.move(group.kept)
        if move is None or move.lines & self._lines_set:
            return None
        # What a project repeats is no less true elsewhere.
        if places.project_id(move.key) and repeated_in:
            return None
        for line in move.replaced:
            is_newer = self._ages.said_at(group.kept) > self._ages.said_at(line) or line.key == places.AGENT
            if line not in alone or not is_newer:
                return None
        self._lines_set |= move.lines
        return move

    def _project_of(self, entry: Entry) -> Project | None:
        return self._projects.get(places.project_id(entry.key) or 0) or self._owners.get(entry.owner)

    def _label(self, key: str) -> str:
        return places.label(key, self._projects.get(places.project_id(key) or 0))


def _quoted(entry: Entry) -> str:
    return f"“{excerpt(entry.text, QUOTED_CHARACTERS)}”"


def _why_merge(group: Group) -> str:
    if group.outdated:
        return "They disagree, and the newer one stays. Skip this if both are true."
    return "It is filed more than once." if group.repeats else ""
