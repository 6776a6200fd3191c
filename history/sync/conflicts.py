"""Entries that two machines changed in different ways.

One version stays in the file, so that the stores converge, and the other becomes a proposal. The
conflict travels through the remote, so every machine shows it until one of them settles it.
"""

import hashlib
import re

import msgspec

from core.errors import NaseemError
from core.text.excerpts import excerpt
from core.text.redaction import redact_strictly
from history.sync.exchange import DOCUMENT, Exchange
from history.sync.mirror import Blob
from memory import proposals
from memory.models import Proposal
from memory.store import journal, reading
from memory.store.document import Document
from memory.store.merge import Clash
from memory.store.operations import Add, Operation, Remove, Replace, Write
from memory.store.pieces import Piece, split

KIND = proposals.Kind("sync-conflict", "Sync conflict")
_RECORD = re.compile(r"conflicts/[0-9a-f]{16}\.json")


class Conflict(msgspec.Struct):
    file: str
    kept: str
    other: str


def raise_conflict(document: Document, clash: Clash, version: str) -> bool:
    """`version` tells it from a conflict in the same words that was skipped before."""
    name = hashlib.sha256(msgspec.json.encode([document.key, clash, version])).hexdigest()[:16]
    return _propose(f"conflicts/{name}.json", Conflict(document.key, *clash), document)


def pull(exchange: Exchange) -> None:
    remote, theirs = exchange.remote, exchange.theirs(_RECORD)
    for path, file in theirs.items():
        if path in remote.bases or not exchange.can_read(file):
            continue
        try:
            conflict = msgspec.json.decode(exchange.read(file.sha), type=Conflict)
            if DOCUMENT.fullmatch(conflict.file):
                exchange.report.conflicts += _propose(path, conflict, reading.read_strictly(conflict.file))
        except (msgspec.DecodeError, NaseemError):
            exchange.warn(f"{path} on the remote could not be read.")
        else:
            remote.set_base(path, file.sha)

    for path, proposal in _open_conflicts().items():
        conflict = msgspec.convert(proposal.details["conflict"], Conflict)
        settled_elsewhere = path in remote.bases and path not in theirs
        document = reading.read(conflict.file)
        if settled_elsewhere or not (document.problem or _find(document, conflict.kept)):
            proposals.withdraw(proposal)
    for path in filter(_RECORD.fullmatch, remote.bases.keys() - theirs):
        remote.set_base(path, "")


def export(exchange: Exchange) -> None:
    theirs, here = exchange.theirs(_RECORD), _open_conflicts()
    for path in here.keys() - theirs:
        blob = Blob(msgspec.json.encode(here[path].details["conflict"]))
        exchange.outgoing[path], exchange.outgoing_bases[path] = blob, blob.sha
    for path in (theirs.keys() & exchange.remote.bases) - here.keys():
        exchange.outgoing[path], exchange.outgoing_bases[path] = None, ""


def _open_conflicts() -> dict[str, Proposal]:
    return {proposal.details["path"]: proposal for proposal in proposals.pending().filter(kind=KIND.name)}


def _find(document: Document, words: str) -> Piece | None:
    found = (piece for pieces in split(document).values() for key, piece in pieces.items() if key[0] == words)
    return next(found, None)


def _propose(path: str, conflict: Conflict, document: Document) -> bool:
    if not (piece := _find(document, conflict.kept)):
        return False
    above, below = document.lines[: piece.block.start], document.lines[piece.block.end :]
    text = "".join([*above, redact_strictly(conflict.other), *below])
    other = Document(document.key, document.encode(text), like=document)
    edits = journal.entry_edits(document, other)
    # Entry operations still apply after other entries change; front matter and comments have none.
    operations: list[Operation] = [
        Replace(edit.key, edit.before, edit.after, edit.section)
        if edit.before and edit.after
        else Remove(edit.key, edit.before, edit.section)
        if edit.before
        else Add(edit.key, edit.after, edit.section)
        for edit in edits
    ] or [Write(document.key, other.content, expect=journal.digest(document.content), verbatim=True)]

    if conflict.other:
        words = next((edit.after for edit in edits if edit.after), conflict.other)
        summary = f"Use “{excerpt(words)}” in place of “{excerpt(conflict.kept)}” in {conflict.file}"
        reason = "Two machines changed this in different ways. Approve to switch; skip to keep what is there."
    else:
        summary = f"Remove “{excerpt(conflict.kept)}” from {conflict.file}"
        reason = (
            "One machine removed or reworded this, while another had edited it or held its secret. "
            "Approve to remove it everywhere; skip to keep it."
        )
    details = {"path": path, "conflict": msgspec.to_builtins(conflict)}
    return bool(
        proposals.propose(KIND.name, summary, operations, reason=reason, details=details, identity=path)
    )
