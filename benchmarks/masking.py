"""Prints what the strict pass masks in the prompts and replies of Claude Code transcripts, to be read.

uv run python -m benchmarks.masking TRANSCRIPTS
"""

import sys
import time
from pathlib import Path

from core.text.redaction import PLACEHOLDER, redact_strictly
from history.incoming.transcript import Bookmark, batches


def main() -> None:
    texts = [
        draft.text
        for path in sorted(Path(sys.argv[1]).rglob("*.jsonl"))
        for batch in batches(path, "claude", Bookmark())
        for draft in batch.drafts
        if draft.kind in ("prompt", "reply")
    ]
    started = time.process_time()
    altered = [masked for text in texts if (masked := redact_strictly(text)) != text]
    seconds = time.process_time() - started
    for masked in altered:
        print(
            *(repr(masked[max(0, m.start() - 50) : m.end()]) for m in PLACEHOLDER.finditer(masked)),
            "",
            sep="\n",
        )
    print(
        f"{len(altered)} of {len(texts):,} altered, at {sum(map(len, texts)) / seconds / 1e6:.1f} MB a second"
    )


if __name__ == "__main__":
    main()
