"""What `naseem doctor` says of History."""

import os
from collections.abc import Iterator, Mapping

from core.health import Finding
from history import sweep
from history.search import index
from history.sources import files_with_bad_lines


def transcripts(_environment: Mapping[str, str]) -> Iterator[Finding]:
    unreadable = [
        (path, cause) for path, cause in sweep.imports.unreadable.copy().items() if os.path.exists(path)
    ]
    for path, cause in unreadable[:5]:
        yield Finding(
            "transcripts", False, f"{path} cannot be read: {cause}.", "Mend it and run `naseem ingest`."
        )
    if bad := files_with_bad_lines():
        lines = sum(count for _, count in bad)
        yield Finding("transcripts", True, f"Bad lines skipped: {lines}, most of them in {bad[0][0]}.")
    elif not unreadable:
        yield Finding("transcripts", True, "Every line was read.")


def search_index(_environment: Mapping[str, str]) -> Iterator[Finding]:
    waiting = index.backlog()
    yield Finding("history index", True, f"{waiting:,} messages wait." if waiting else "Up to date.")
