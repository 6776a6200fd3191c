"""What `naseem doctor` says of History."""

import os
from collections.abc import Iterator, Mapping

from core.health import Finding
from history.incoming import sweep
from history.incoming.scanning import files_by_unknown_record, files_with_bad_lines
from history.search import index


def transcripts(_environment: Mapping[str, str]) -> Iterator[Finding]:
    unreadable = [
        (path, cause) for path, cause in sweep.imports.unreadable.copy().items() if os.path.exists(path)
    ]
    for path, cause in unreadable[:5]:
        yield Finding(
            "transcripts", False, f"{path} cannot be read: {cause}.", "Mend it and run `naseem ingest`."
        )
    unknown = files_by_unknown_record()
    for kind, files in sorted(unknown.items(), key=lambda item: -len(item[1]))[:10]:
        others = f" and {len(files) - 1:,} more" * (len(files) > 1)
        skipped = (
            f"Records of the kind “{kind}” are new to this Naseem, and were skipped: {files[0]}{others}."
        )
        yield Finding("transcripts", True, skipped)
    if bad := files_with_bad_lines():
        lines = sum(count for _, count in bad)
        yield Finding("transcripts", True, f"Bad lines skipped: {lines}, most of them in {bad[0][0]}.")
    elif not (unreadable or unknown):
        yield Finding("transcripts", True, "Every line was read.")


def search_index(_environment: Mapping[str, str]) -> Iterator[Finding]:
    waiting = index.backlog()
    yield Finding("history index", True, f"{waiting:,} messages wait." if waiting else "Up to date.")
