"""How well `naseem search` recalls: python -m benchmarks.recall LOCOMO10_JSON [--words-only] [--tuning]"""

import argparse
import statistics
import tempfile
from pathlib import Path

from benchmarks import coding_recall, locomo
from core import meaning
from tests.harness import Naseem


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="locomo10.json")
    parser.add_argument("--words-only", action="store_true", help="without the embedding model")
    parser.add_argument("--tuning", action="store_true", help="on the parts that ranking was tuned on")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as root:
        naseem = Naseem(root, None if options.words_only else meaning.hub_cache())
        claude = naseem.home / ".claude"
        questions = locomo.write_transcripts(options.data, claude, naseem.home, tuning=options.tuning)
        cases = coding_recall.write_transcripts(claude, naseem.home / "code", tuning=options.tuning)

        def search(question: str, project: str) -> list[tuple[str, str]]:
            found = naseem.json("search", question, "--in", "history", cwd=naseem.home / project)
            return [(hit["session"], hit["text"]) for hit in found["hits"]]

        try:
            naseem("ingest")
            naseem("wait")
            marks = [locomo.measure(each, search(each.text, each.sample)) for each in questions]
            answers = [[session for session, _ in search(case.question, "code")] for case in cases]
        finally:
            naseem("stop")
    print(f"LoCoMo, {len(questions):,} questions, ten hits each")
    names = (
        "right turns in the top ten",
        "first hit in a right conversation",
        "right conversations in the top five",
    )
    for name, column in zip(names, zip(*marks, strict=True), strict=True):
        print(f"  {name}: {statistics.mean(column):.1%}")
    print("Coding set")
    for name, figure in coding_recall.measure(cases, answers).items():
        print(f"  {name}: {figure}")


if __name__ == "__main__":
    main()
