"""One sync with one remote: fetch, merge, export, push.

Each step can be repeated, and records how far it got along with its effect, so a crash or a refused push
loses nothing. The remote's history stays a straight line, since merging happens before the commit.
"""

from collections.abc import Mapping
from dataclasses import replace

import msgspec
from django.utils import timezone

from core import events, locks
from core.errors import NaseemError, Stale
from core.git import GitError, Repository, sign_in_from
from core.state import held
from history.sync import commit_files, conflicts, documents, mirror, purges, skill_folders
from history.sync.exchange import Exchange, Report
from history.sync.mirror import MARKER, Blob
from history.sync.models import FormerRemote, Remote
from memory.store.purge import Purge

FORMAT = 1
ATTEMPTS = 5

lock = locks.Lock("sync")
# The remote that is being synced, by name, for the dashboard.
syncing: set[str] = held(set())


class Marker(msgspec.Struct):
    format: int


def sync(remote: Remote, environment: Mapping[str, str], *, push: bool = True) -> Report:
    env = sign_in_from(environment)
    with lock:
        remote.refresh_from_db()
        syncing.add(remote.name)
        events.publish("sync")
        try:
            report = _sync(remote, mirror.open_mirror(env), push)
        except NaseemError as error:
            Remote.objects.filter(pk=remote.pk).update(error=str(error))
            raise
        else:
            lines = report.lines() + report.warnings
            Remote.objects.filter(pk=remote.pk).update(error="", synced_at=timezone.now(), report=lines)
        finally:
            syncing.clear()
            events.publish("sync")
    return report


def erase(purge: Purge) -> None:
    """Git's history holds what was purged. The next sync fetches it again, and keeps only the tip."""
    with lock:
        purges.note_shared_entries(purge)
        if not syncing and (purge.entries or purge.commits):
            mirror.discard()


def _sync(remote: Remote, repository: Repository, push: bool) -> Report:
    report = Report(remote.name)
    head = mirror.fetch(repository, remote.name, remote.url)
    for _ in range(ATTEMPTS):
        exchange = Exchange(remote, repository, head, report)
        try:
            stuck = _pull(exchange)
        except Stale:  # An editor saved a file as it was being merged.
            continue
        if not push:
            return report
        # What was exported counts only once it has arrived.
        exchange.report = replace(report, exported_files=[], sent_purges=0, redacted=report.redacted.copy())
        try:
            _push(exchange, stuck)
        except GitError:
            tip, head = head.tip, mirror.fetch(repository, remote.name, remote.url)
            if head.tip == tip:
                raise
        else:
            # A file that could not be merged still needs its older version.
            if not stuck:
                purges.leave_no_history(exchange)
            return exchange.report
    raise NaseemError(f"The remote {remote.name} or the files here keep changing. Sync again in a moment.")


def _pull(exchange: Exchange) -> set[str]:
    _check_format(exchange)
    _find_shared_past(exchange)
    stuck = documents.pull(exchange)
    conflicts.pull(exchange)
    skill_folders.pull(exchange)
    commit_files.pull(exchange)
    purges.pull(exchange)
    return stuck


def _check_format(exchange: Exchange) -> None:
    if marker := exchange.head.files.get(MARKER):
        try:
            version = msgspec.json.decode(exchange.read(marker.sha), type=Marker).format
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise NaseemError(f"{MARKER} on the remote is damaged: {error}.") from error
        if version > FORMAT:
            raise NaseemError("The remote was written by a newer Naseem. Upgrade, then sync again.")


def _find_shared_past(exchange: Exchange) -> None:
    remote, repository, head = exchange.remote, exchange.mirror, exchange.head
    for former in () if remote.tip else FormerRemote.objects.order_by("-pk"):
        if mirror.descends_from(repository, head.tip, former.tip):
            remote.tip, remote.bases = former.tip, former.bases
            break
    if remote.pushed_tip and mirror.descends_from(repository, head.tip, remote.pushed_tip):
        remote.confirm_push()
    if remote.tip and not (MARKER in head.files and mirror.descends_from(repository, head.tip, remote.tip)):
        # What an emptied or rewritten remote lacks was not deleted by anyone.
        exchange.warn("The remote's history was replaced, so both sides were merged and nothing was removed.")
        remote.bases = {}
    remote.tip = head.tip if MARKER in head.files else ""
    remote.save()


def _push(exchange: Exchange, stuck: set[str]) -> None:
    remote, repository, head = exchange.remote, exchange.mirror, exchange.head
    documents.export(exchange, stuck)
    conflicts.export(exchange)
    skill_folders.export(exchange)
    commit_files.export(exchange)
    purges.export(exchange)
    if MARKER not in head.files:
        exchange.outgoing[MARKER] = Blob(msgspec.json.encode(Marker(FORMAT)) + b"\n")
    if not exchange.outgoing:
        return
    folders = sorted({path.partition("/")[0] for path in exchange.outgoing} - {MARKER})
    remote.pushed_tip = mirror.commit(repository, head, exchange.outgoing, f"Sync {', '.join(folders)}\n")
    remote.pushed_bases = {
        name: base for name, base in {**remote.bases, **exchange.outgoing_bases}.items() if base
    }
    remote.save()
    mirror.push(repository, remote.name, remote.url, head, remote.pushed_tip)
    remote.confirm_push()
