"""A purge reaches the other machines, and leaves no history in this machine's mirror."""

import re

from django.db.models import Max

from history.sync import mirror
from history.sync.exchange import DOCUMENT, Exchange
from history.sync.mirror import Blob
from history.sync.models import Remote
from memory import choices
from memory.models import By, EntryEdit
from memory.purging import purge_entry
from memory.store import reading
from memory.store.purge import Purge, fingerprint

_ENTRY = re.compile(r"purged/entries/[0-9a-f]{64}")


def note_shared_entries(purge: Purge) -> None:
    """Lists for sync the purged entries that may be on another machine.

    No others are listed, since a short sentence can be guessed from its digest.
    """
    last_sync = Remote.objects.aggregate(at=Max("synced_at"))["at"]
    for key, text in purge.entries if last_sync else ():
        first = EntryEdit.objects.filter(key=key, after=text).order_by("pk").first()
        is_newer = first and first.change.by != By.SYNC and first.change.at > last_sync
        if DOCUMENT.fullmatch(key) and not is_newer:
            choices.mark_forgotten(shared=[fingerprint(text)])
            purge.remarks.append("Run `naseem sync` to purge it on your other machines.")


def pull(exchange: Exchange) -> None:
    """Purges here what another machine has purged. Call it after the merge has taken the entries out."""
    fresh = {path.rpartition("/")[2] for path in exchange.theirs(_ENTRY)} - choices.saved().shared
    removed = set(EntryEdit.objects.exclude(before="").values_list("key", "before")) if fresh else set()
    for key, text in removed:
        if DOCUMENT.fullmatch(key) and fingerprint(text) in fresh and not reading.read(key).find(text):
            # Not for good: the machine that purged it may be told it again.
            purge_entry(key, text, for_good=False)
            exchange.report.purged_entries += 1
    choices.mark_forgotten(shared=fresh)


def export(exchange: Exchange) -> None:
    for path in {
        f"purged/entries/{digest}" for digest in choices.saved().shared
    } - exchange.head.files.keys():
        exchange.outgoing[path] = Blob(b"")
        exchange.report.sent_purges += 1


def leave_no_history(exchange: Exchange) -> None:
    """Drops the mirror's git history, if that may hold something purged. Call it once both sides agree."""
    forgotten = choices.saved()
    if exchange.report.purged_entries or exchange.report.purged_commits:
        mirror.discard()
    elif exchange.remote.tip and (forgotten.shared or forgotten.commits):
        mirror.keep_only(exchange.mirror, exchange.remote.name, exchange.remote.tip)
