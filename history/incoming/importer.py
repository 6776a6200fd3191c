"""Reads many transcripts. A large import runs this module as a process, apart from the daemon.

The daemon writes the sources as one line of JSON. Before each write this process reports its progress
and the folders it has met, and the daemon answers with the rules that hold at that moment.
"""

import multiprocessing
import sqlite3
import sys
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection
from pathlib import Path

import msgspec

from history.database import record
from history.incoming.admission import Rules
from history.incoming.intake import Counts, folders_in, store_batches, unread
from history.incoming.scanning import Source, originals_first
from history.incoming.transcript import BATCH_BYTES, UNREADABLE, Batch, cause_of
from history.search import index

# Indexing fewer messages at a time costs more for each.
WORTH_A_SEGMENT = 8000


class Report(msgspec.Struct):
    counts: Counts = msgspec.field(default_factory=Counts)
    bytes_read: int = 0
    folders: set[str] = set()
    # Why a file could not be read, by path.
    unreadable: dict[str, str] = {}


def read_sources(sources: list[Source], consult: Callable[[Report], Rules]) -> Report:
    report = Report()
    for group in _groups(sources, report):
        report.folders = folders_in(group)
        report.counts += store_batches(group, consult(report))
        report.bytes_read += sum(batch.size for batch in group)
    return report


def _groups(sources: list[Source], report: Report) -> Iterator[list[Batch]]:
    """Small files share a transaction."""
    group: list[Batch] = []
    size = 0
    for source in originals_first(sources):
        try:
            for batch in unread(Path(source.path), source.agent):
                group.append(batch)
                # A conversation that is read again may be large, however little its file has grown.
                size += batch.size if batch.bookmark else sum(len(draft.text) for draft in batch.drafts)
                if size >= BATCH_BYTES:
                    yield group
                    group, size = [], 0
        except UNREADABLE as error:
            report.unreadable[source.path] = cause_of(error)
    if group:
        yield group


def _index_until_closed(reading: Connection, writing: Connection) -> None:
    writing.close()
    index.merge_while_writing(False)
    try:
        while not reading.poll(0.05):
            index.catch_up(leaving=WORTH_A_SEGMENT)
        index.catch_up()
    finally:
        index.merge_while_writing(True)


def _tell(report: Report) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(report) + b"\n")
    sys.stdout.buffer.flush()


def _consult_daemon(report: Report) -> Rules:
    _tell(report)
    return msgspec.json.decode(sys.stdin.buffer.readline(), type=Rules)


def main() -> None:
    # Indexing takes as long as reading, so it gets a core of its own. No database is open yet.
    reading, writing = multiprocessing.Pipe(duplex=False)
    indexer = multiprocessing.get_context("fork").Process(target=_index_until_closed, args=(reading, writing))
    indexer.start()
    try:
        with record.reading() as db:
            # Room for the fingerprints of a million messages, which are looked up at random.
            db.execute("PRAGMA cache_size = -32000")
        sources = msgspec.json.decode(sys.stdin.buffer.readline(), type=list[Source])
        _consult_daemon(read_sources(sources, _consult_daemon))
    except sqlite3.Error as error:
        sys.exit(str(error))
    finally:
        writing.close()
        indexer.join()
    sys.exit(indexer.exitcode)


if __name__ == "__main__":
    main()
