"""Changes that wait for a person. Nothing happens until they are applied, and a backup comes first."""

import hashlib
import uuid
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property, partial
from typing import Any

import msgspec
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from core import events
from core.errors import NaseemError, Stale
from core.state import held
from core.text.plurals import counted
from core.text.redaction import redact
from memory.backups import take_backup
from memory.models import By, Change, Proposal
from memory.store import changes, journal, undo
from memory.store.journal import Source
from memory.store.operations import Keep, Operation, Remove, Replace
from memory.store.routing import Reach

# A rank is how likely a proposal is to be wanted. One below the usual is weak, and lapses if left alone.
WEAK_RANK, USUAL_RANK, URGENT_RANK = 0.5, 0.6, 0.9
LAPSE_AFTER = timedelta(days=14)

# Each is planned and journalled against the whole file, so the cost grows with the square.
MOST_APPROVED = 1000


@dataclass(frozen=True)
class Kind:
    name: str
    label: str
    # Shown in the Inbox in place of the diff, with `proposal` in its context.
    template: str = ""
    # Runs once the proposal is applied or skipped, for effects beyond its operations.
    on_settled: Callable[[Proposal], None] | None = None
    # Approve all passes it over: it must be read first.
    needs_review: bool = False
    # What `on_settled` does cannot be taken back by returning it to the Inbox.
    final: bool = False
    reach: Reach = Reach.FILED


@dataclass(frozen=True)
class Offer:
    """The arguments of `propose`."""

    kind: str
    summary: str
    operations: Sequence[Operation]
    reason: str = ""
    source: Source | None = None
    details: dict[str, Any] | None = None
    identity: str = ""
    rank: float = USUAL_RANK

    @cached_property
    def fingerprint(self) -> str:
        effects = [operation for operation in self.operations if not isinstance(operation, Keep)]
        marks = f"{self.kind}\0{self.identity}".encode() if self.identity else msgspec.msgpack.encode(effects)
        return hashlib.sha256(marks).hexdigest()

    def fields(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "summary": redact(self.summary),
            "reason": redact(self.reason),
            "operations": msgspec.msgpack.encode(self.operations),
            "details": self.details or {},
            "rank": self.rank,
        }


@dataclass
class Settled:
    applied: list[Proposal] = field(default_factory=list)
    skipped: list[Proposal] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)
    batch: str = field(default_factory=lambda: uuid.uuid4().hex)

    @property
    def can_be_undone(self) -> bool:
        return any(not kind_named(each.kind).final for each in (*self.applied, *self.skipped))

    @property
    def change(self) -> Change | None:
        """One of the changes made. Undoing its batch undoes them all."""
        return next((proposal.change for proposal in self.applied if proposal.change), None)

    def __str__(self) -> str:
        counts = ((len(self.applied), "applied"), (len(self.skipped), "skipped"))
        done = ", ".join(f"{count} {word}" for count, word in counts if count)
        return " ".join([f"{done}."] * bool(done) + self.refused) or "Nothing was marked."


_kinds: dict[str, Kind] = held({})


def register_kind(kind: Kind) -> None:
    _kinds[kind.name] = kind


def kind_named(name: str) -> Kind:
    return _kinds.get(name) or Kind(name, name.capitalize())


def kinds_to_review() -> list[str]:
    return [kind.name for kind in _kinds.values() if kind.needs_review]


def propose(
    kind: str,
    summary: str,
    operations: Sequence[Operation],
    *,
    reason: str = "",
    source: Source | None = None,
    details: dict[str, Any] | None = None,
    identity: str = "",
    rank: float = USUAL_RANK,
) -> Proposal | None:
    """None when the same is pending or was skipped. "The same" means equal operations, or equal `identity`.

    `details["quotes"]`, a list of {"quote", "session", "message"}, is shown as evidence, and
    `details["headline"]` takes the summary's place above the diff.
    """
    made = propose_all([Offer(kind, summary, operations, reason, source, details, identity, rank)])
    return made[0] if made else None


def propose_all(offers: Iterable[Offer]) -> list[Proposal]:
    """The proposals that were new."""
    unique = {offer.fingerprint: offer for offer in offers}
    states = (Proposal.State.PENDING, Proposal.State.SKIPPED)
    with transaction.atomic():
        offered = Proposal.objects.filter(fingerprint__in=unique, state__in=states)
        known = set(offered.values_list("fingerprint", flat=True))
        made = Proposal.objects.bulk_create(
            Proposal(
                fingerprint=fingerprint,
                lapses_at=timezone.now() + LAPSE_AFTER if offer.rank < USUAL_RANK else None,
                **offer.fields(),
                **(offer.source or Source()).fields(),
            )
            for fingerprint, offer in unique.items()
            if fingerprint not in known
        )
    if made:
        events.publish("proposals")
    return made


def renew(earlier: Iterable[Proposal], offers: Sequence[Offer]) -> list[Proposal]:
    """Put a run's offers in the place of the last run's, and return all that now wait, in the same order.

    What is found again keeps its id, and its mark unless it would now do something else.
    """
    wanted = {offer.fingerprint: offer for offer in offers}
    with transaction.atomic():
        outdated = []
        for proposal in earlier:
            if proposal.fingerprint not in wanted:
                outdated.append(proposal.pk)
                continue
            fields = wanted[proposal.fingerprint].fields()
            if any(getattr(proposal, name) != value for name, value in fields.items()):
                choice = proposal.choice if fields["operations"] == proposal.operations else ""
                pending().filter(pk=proposal.pk).update(**fields, choice=choice)
        pending().filter(pk__in=outdated).delete()
    propose_all(offers)
    if wanted or outdated:
        events.publish("proposals")
    waiting = {proposal.fingerprint: proposal for proposal in pending().filter(fingerprint__in=wanted)}
    return [waiting[fingerprint] for fingerprint in wanted if fingerprint in waiting]


def show_in_order(ranked: list[Proposal]) -> None:
    """Of equal ranks the Inbox lists the oldest first, so these trade their times."""
    for proposal, at in zip(ranked, sorted(proposal.at for proposal in ranked), strict=True):
        proposal.at = at
    Proposal.objects.bulk_update(ranked, ["at"])
    events.publish("proposals")


def operations_of(proposal: Proposal) -> list[Operation]:
    return msgspec.msgpack.decode(proposal.operations, type=list[Operation])


def entries_named(proposal: Proposal) -> set[tuple[str, str]]:
    """The file and words of each entry that the proposal needs to find in place."""
    return {
        (operation.key, operation.old if isinstance(operation, Replace) else operation.text)
        for operation in operations_of(proposal)
        if isinstance(operation, Replace | Remove | Keep)
    }


def pending() -> QuerySet[Proposal]:
    return Proposal.objects.filter(state=Proposal.State.PENDING).order_by("-rank", "at", "pk")


def mark(proposals: QuerySet[Proposal], choice: str) -> None:
    if choice not in ("", *Proposal.Choice.values):
        raise NaseemError("Choose approve or skip.")
    proposals.update(choice=choice)
    events.publish("proposals")


def apply_marked() -> Settled:
    marked = pending().values_list("pk", flat=True)
    approved = list(marked.filter(choice=Proposal.Choice.APPROVE))
    settled = settle(approved[:MOST_APPROVED], marked.filter(choice=Proposal.Choice.SKIP))
    if rest := len(approved[MOST_APPROVED:]):
        settled.refused.append(f"One Apply takes {MOST_APPROVED:,}, so {rest:,} more wait for the next.")
    return settled


def settle(approve: Iterable[int] = (), skip: Iterable[int] = ()) -> Settled:
    """Each approved proposal becomes a change of its own. One that is refused does not stop the others."""
    settled, approve = Settled(), list(approve)
    if len(approve) > MOST_APPROVED:
        raise NaseemError(f"At most {MOST_APPROVED:,} proposals can be approved at once.")
    with journal.lock:
        approved, settled.skipped = _pending_with(approve), _pending_with(skip)
        requests = [_request(proposal) for proposal in approved]
        if requests:
            keys = {operation.key for request in requests for operation in request.operations}
            take_backup(keys, f"Before applying {counted(len(requests), 'proposal')}")
        _close(settled.skipped, Proposal.State.SKIPPED)
        together = [proposal.pk for proposal in (*approved, *settled.skipped)]
        Proposal.objects.filter(pk__in=together).update(batch=settled.batch)
        outcomes = changes.apply_together(requests, by=By.YOU, batch=settled.batch * (len(together) > 1))
        for proposal, outcome in zip(approved, outcomes, strict=True):
            if isinstance(outcome, NaseemError):
                if isinstance(outcome, Stale):
                    _close([proposal], Proposal.State.STALE)
                settled.refused.append(f"Proposal {proposal.pk} was not applied: {outcome}")
                continue
            if outcome is None:
                _close([proposal], Proposal.State.APPLIED)
            settled.applied.append(proposal)
    for proposal in (*settled.skipped, *settled.applied):
        if on_settled := kind_named(proposal.kind).on_settled:
            on_settled(proposal)
    events.publish("proposals")
    return settled


def unsettle(batch: str, *, force: bool = False, by: str = By.YOU) -> str:
    """Takes back one `settle`: its changes are undone, and its proposals wait again. Says what happened."""
    with journal.lock:
        settled = _revocable().filter(batch=batch)
        changed = settled.filter(state=Proposal.State.APPLIED).values_list("change", flat=True)
        ids, change = list(settled.values_list("pk", flat=True)), next(filter(None, changed), None)
        if not ids:
            raise NaseemError("That is already undone.")
        undone = undo.undo(change, force=force, by=by, whole_batch=True) if change else ""
        _reopen(settled.filter(change=None))
        back = _are_back(pending().filter(pk__in=ids).count())
    return f"{undone.removesuffix('.')}. {back}".strip() if undone else back


def undo_together(change_id: int, *, force: bool = False, by: str = By.YOU) -> str:
    """A change with all that was applied or skipped at the same time."""
    batch = Change.objects.filter(pk=change_id).values_list("batch", flat=True).first()
    if batch and _revocable().filter(batch=batch).exists():
        return unsettle(batch, force=force, by=by)
    return undo.undo(change_id, force=force, by=by, whole_batch=True)


def skipped() -> QuerySet[Proposal]:
    return _revocable().filter(state=Proposal.State.SKIPPED)


def put_back(ids: Iterable[int]) -> str:
    if count := _reopen(skipped().filter(pk__in=ids)):
        return _are_back(count)
    raise NaseemError("That is not among the skipped proposals.")


def _revocable() -> QuerySet[Proposal]:
    settled = Proposal.objects.filter(state__in=(Proposal.State.APPLIED, Proposal.State.SKIPPED))
    return settled.exclude(kind__in=[kind.name for kind in _kinds.values() if kind.final])


def _reopen(proposals: QuerySet[Proposal]) -> int:
    count = proposals.update(state=Proposal.State.PENDING, choice="", lapses_at=None)
    events.publish("proposals")
    return count


def _are_back(count: int) -> str:
    return f"{count} proposal{' is' if count == 1 else 's are'} back in the Inbox." if count else ""


def withdraw(proposal: Proposal) -> None:
    """For one that events have overtaken. Unlike a skipped one, it may be offered again."""
    _close([proposal], Proposal.State.STALE)
    events.publish("proposals")


def _pending_with(ids: Iterable[int]) -> list[Proposal]:
    wanted = list(dict.fromkeys(ids))
    found = pending().in_bulk(wanted)
    if missing := [str(pk) for pk in wanted if pk not in found]:
        raise NaseemError(
            f"No proposal {', '.join(missing)} is waiting. `naseem inbox` lists those that are."
        )
    return [found[pk] for pk in wanted]


def _request(proposal: Proposal) -> changes.Request:
    summary = proposal.details.get("change_summary", "")
    close = partial(_close, [proposal], Proposal.State.APPLIED)
    reach = kind_named(proposal.kind).reach
    return changes.Request(operations_of(proposal), summary, Source.of(proposal), close, reach)


def _close(proposals: list[Proposal], state: str, change: Change | None = None) -> None:
    for proposal in proposals:
        proposal.state, proposal.change = state, change
    Proposal.objects.filter(pk__in=[each.pk for each in proposals]).update(state=state, change=change)
