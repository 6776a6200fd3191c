"""Changes that wait for a person. Nothing happens until they are applied, and a backup comes first."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import msgspec
from django.db.models import QuerySet

from memory import events
from memory.backups import take_backup
from memory.errors import NaseemError, Stale
from memory.models import By, Change, Proposal
from memory.redaction import redact
from memory.store import changes, journal
from memory.store.journal import Source
from memory.store.operations import Operation


@dataclass(frozen=True)
class Kind:
    name: str
    label: str
    # Shown in the Inbox in place of the diff, with `proposal` in its context.
    template: str = ""
    # Runs once the proposal is applied or skipped, for effects beyond its operations.
    on_settled: Callable[[Proposal], None] | None = None


@dataclass
class Settled:
    applied: list[Proposal] = field(default_factory=list)
    skipped: list[Proposal] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        counts = ((len(self.applied), "applied"), (len(self.skipped), "skipped"))
        done = ", ".join(f"{count} {word}" for count, word in counts if count)
        return " ".join([f"{done}."] * bool(done) + self.refused) or "Nothing was marked."


_kinds: dict[str, Kind] = {}


def register_kind(kind: Kind) -> None:
    _kinds[kind.name] = kind


def kind_named(name: str) -> Kind:
    return _kinds.get(name) or Kind(name, name.capitalize())


def propose(
    kind: str,
    summary: str,
    operations: Sequence[Operation],
    *,
    reason: str = "",
    source: Source | None = None,
    details: dict[str, Any] | None = None,
    identity: str = "",
) -> Proposal | None:
    """None when the same is pending or was skipped. "The same" means equal operations, or equal `identity`.

    `details["quotes"]`, a list of {"quote", "session", "message"}, is shown as evidence.
    """
    encoded = msgspec.msgpack.encode(operations)
    fingerprint = hashlib.sha256(f"{kind}\0{identity}".encode() if identity else encoded).hexdigest()
    states = (Proposal.State.PENDING, Proposal.State.SKIPPED)
    if Proposal.objects.filter(fingerprint=fingerprint, state__in=states).exists():
        return None
    proposal = Proposal.objects.create(
        kind=kind,
        summary=redact(summary),
        reason=redact(reason),
        operations=encoded,
        details=details or {},
        fingerprint=fingerprint,
        **(source or Source()).fields(),
    )
    events.publish("proposals")
    return proposal


def operations_of(proposal: Proposal) -> list[Operation]:
    return msgspec.msgpack.decode(proposal.operations, type=list[Operation])


def pending() -> QuerySet[Proposal]:
    return Proposal.objects.filter(state=Proposal.State.PENDING).order_by("pk")


def mark(proposals: QuerySet[Proposal], choice: str) -> None:
    if choice not in ("", *Proposal.Choice.values):
        raise NaseemError("Choose approve or skip.")
    proposals.update(choice=choice)
    events.publish("proposals")


def apply_marked() -> Settled:
    marked = pending().values_list("pk", flat=True)
    return settle(marked.filter(choice=Proposal.Choice.APPROVE), marked.filter(choice=Proposal.Choice.SKIP))


def settle(approve: Iterable[int] = (), skip: Iterable[int] = ()) -> Settled:
    """Each approved proposal becomes a change of its own. One that is refused does not stop the others."""
    settled = Settled()
    with journal.lock:
        approved, skipped = _pending_with(approve), _pending_with(skip)
        if approved:
            take_backup({operation.key for each in approved for operation in operations_of(each)})
    for proposal in skipped:
        _close(proposal, Proposal.State.SKIPPED)
        settled.skipped.append(proposal)
    for proposal in approved:
        try:
            _apply(proposal)
            settled.applied.append(proposal)
        except NaseemError as error:
            if isinstance(error, Stale):
                _close(proposal, Proposal.State.STALE)
            settled.refused.append(f"Proposal {proposal.pk} was not applied: {error}")
    for proposal in (*settled.skipped, *settled.applied):
        if on_settled := kind_named(proposal.kind).on_settled:
            on_settled(proposal)
    events.publish("proposals")
    return settled


def withdraw(proposal: Proposal) -> None:
    """For one that events have overtaken. Unlike a skipped one, it may be offered again."""
    _close(proposal, Proposal.State.STALE)
    events.publish("proposals")


def _pending_with(ids: Iterable[int]) -> list[Proposal]:
    wanted = list(dict.fromkeys(ids))
    found = pending().in_bulk(wanted)
    if missing := [str(pk) for pk in wanted if pk not in found]:
        raise NaseemError(
            f"No proposal {', '.join(missing)} is waiting. `naseem inbox` lists those that are."
        )
    return [found[pk] for pk in wanted]


def _apply(proposal: Proposal) -> None:
    def close(change: Change | None) -> None:
        _close(proposal, Proposal.State.APPLIED, change)

    summary = proposal.details.get("change_summary", "")
    source = Source.of(proposal)
    if changes.apply(operations_of(proposal), by=By.YOU, summary=summary, source=source, then=close) is None:
        close(None)


def _close(proposal: Proposal, state: str, change: Change | None = None) -> None:
    proposal.state, proposal.change = state, change
    proposal.save(update_fields=["state", "change"])
