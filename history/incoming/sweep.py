"""Brings in everything that is new, one import at a time, and says how far it has come."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field

import msgspec

from core import events, locks, work
from core.errors import NaseemError, Unavailable, cause_in
from core.state import held
from history.database import record
from history.incoming.admission import Rules
from history.incoming.importer import Report, read_sources
from history.incoming.intake import Counts
from history.incoming.scanning import Place, Source, changed_sources
from history.scope import current_rules
from history.search import index

# More than this goes to a process of its own, where it neither slows hooks nor swells the daemon.
BYTES_IN_DAEMON = 2 * 2**20
REPORT_EVERY = 0.3


@dataclass
class Import:
    total_bytes: int
    report: Report = field(default_factory=Report)

    @property
    def percent(self) -> int:
        return min(99, 100 * self.report.bytes_read // max(1, self.total_bytes))

    def __str__(self) -> str:
        if self.report.bytes_read >= self.total_bytes:
            return "Indexing for search…"
        return f"Reading conversations: {self.percent}%, {self.report.counts.messages:,} messages"


@dataclass
class Imports:
    running: Import | None = None
    large_ones: int = 0
    # Why a transcript could not be read the last time it was tried, by path.
    unreadable: dict[str, str] = field(default_factory=dict)


imports = held(Imports())
_one_at_a_time = locks.Lock("import")


def sweep(places: Iterable[Place], show: Callable[[str], None] = lambda progress: None) -> Counts:
    """Returns when the text is searchable. An import that was under way counts as part of this one."""
    joined = imports.running
    while not _one_at_a_time.acquire(timeout=REPORT_EVERY):
        joined = joined or imports.running
        show(str(imports.running or ""))
    try:
        sources = changed_sources(places)
        current = Import(sum(source.unread for source in sources))
        # What a compressed file holds is not known from its size.
        compressed = any(source.path.endswith((".zst", ".zip")) for source in sources)
        if compressed or current.total_bytes > BYTES_IN_DAEMON or index.backlog() > index.ON_DEMAND:
            imports.running = current
            _import_apart(sources, current, show)
            imports.large_ones += current.report.counts.messages > index.ON_DEMAND or not sources
        else:
            current.report = read_sources(sources, lambda report: current_rules(report.folders))
        index.catch_up()
        for source in sources:
            imports.unreadable.pop(source.path, None)
        imports.unreadable.update(current.report.unreadable)
    finally:
        was_shown, imports.running = imports.running, None
        _one_at_a_time.release()
    if was_shown or current.report.counts.messages:
        events.publish("history")
    return current.report.counts + (joined.report.counts if joined else Counts())


def _import_apart(sources: list[Source], current: Import, show: Callable[[str], None]) -> None:
    command, pipe, shown_at = [sys.executable, "-PE", "-m", "history.incoming.importer"], subprocess.PIPE, 0.0
    with tempfile.TemporaryFile() as errors:
        with (
            suppress(BrokenPipeError),
            subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=errors) as child,
        ):

            def send(message: list[Source] | Rules) -> None:
                assert child.stdin
                child.stdin.write(msgspec.json.encode(message) + b"\n")
                child.stdin.flush()

            send(sources)
            for line in child.stdout or ():
                if work.stopping.is_set():
                    break
                current.report = msgspec.json.decode(line, type=Report)
                send(current_rules(current.report.folders))
                if time.monotonic() - shown_at > REPORT_EVERY or current.percent == 99:
                    shown_at = time.monotonic()
                    show(str(current))
                    events.publish("import progress")
        if child.returncode:
            errors.seek(0)
            cause = cause_in(errors.read())
            raise NaseemError(f"The import did not finish ({cause}). `naseem ingest` goes on from there.")


def rebuild_index(show: Callable[[str], None]) -> None:
    """From the record alone: the transcripts may be long gone."""
    from history.search.vectors import vectors

    with _one_at_a_time:
        index.words.discard()
        vectors.discard()
    sweep([], show)
    events.publish("history")


def drop_if_ahead_of_record() -> None:
    """Discards the indexes if they know messages that the record lacks.

    That happens when the record was moved away or restored from a copy, and its numbers must not be given out
    again.
    """
    with suppress(Unavailable):
        if not index.words.path.exists():
            return
        with record.reading() as source, index.words.reading() as db:
            last = index.last_indexed(db)
            given = source.execute("SELECT seq FROM sqlite_sequence WHERE name = 'messages'").fetchone()
        if last <= (given[0] if given else 0):
            return
        from history.search.vectors import vectors

        vectors.discard()
        index.words.discard()
        with record.writing() as source:
            source.execute("DELETE FROM sqlite_sequence WHERE name = 'messages'")
            source.execute("INSERT INTO sqlite_sequence VALUES ('messages', ?)", [last])
