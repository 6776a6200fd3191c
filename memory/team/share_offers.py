"""In a shared project, the Inbox offers each new entry for the file that git sees."""

from contextlib import suppress

from core.errors import NaseemError
from core.text.excerpts import excerpt
from memory import proposals
from memory.models import Project, Proposal
from memory.projects import all_projects
from memory.store import journal, layers
from memory.store.entries import Entry
from memory.store.routing import Reach
from memory.team import sharing

# For each project. The rest follow as these are settled.
MOST_OFFERED = 10


def keep_back_if_skipped(proposal: Proposal) -> None:
    if proposal.state == Proposal.State.SKIPPED:
        sharing.withhold(proposal.details["entries"])


KIND = proposals.Kind(
    "share", "Share", on_settled=keep_back_if_skipped, needs_review=True, final=True, reach=Reach.SHARED
)


def keep_current(_hurry: bool) -> None:
    with journal.lock:
        offers = []
        for project in all_projects():
            # A file that cannot be read says so wherever it is used.
            with suppress(NaseemError):
                offers += _offers(project)
        proposals.renew(proposals.pending().filter(kind=KIND.name), offers)


def _offers(project: Project) -> list[proposals.Offer]:
    ready = sharing.ready_to_share(project)
    # A correction goes together with the removal of what it corrects.
    groups = [
        [*sharing.struck_for(e), e] for e in ready[: 2 * MOST_OFFERED] if not layers.struck_words(e.text)
    ]
    grouped = {entry for group in groups for entry in group}
    groups += [[entry] for entry in ready if layers.struck_words(entry.text) and entry not in grouped]
    return [_offer(project, group) for group in groups[:MOST_OFFERED]]


def _offer(project: Project, entries: list[Entry]) -> proposals.Offer:
    text = entries[-1].text
    what = f"the removal of “{old}”" if (old := layers.struck_words(text)) else f"“{text}”"
    return proposals.Offer(
        KIND.name,
        f"Share {what} with everyone who has {project.name}",
        [operation for entry in entries for operation in layers.moving_between(entry)],
        "Approve writes it to a file that git sees, for you to commit. Skip keeps it private.",
        details={
            "entries": [entry.id for entry in entries],
            "headline": f"Share with everyone who has {project.name}",
            "change_summary": f"Shared {excerpt(what)}",
        },
    )
