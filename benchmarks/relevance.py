"""With memory too long to brief whole: which prompts the prompt hook hands entries to.

    python -m benchmarks.relevance [FILE] [--entries N]

FILE is TOML: `related`, pairs of an entry and a prompt that it bears on, and `unrelated`, prompts. The
entries are buried among generated ones.
"""

import argparse
import tomllib
from pathlib import Path

from benchmarks.filing import share
from benchmarks.tidy import generate
from benchmarks.timing import fresh_naseem


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "file", nargs="?", type=Path, default=Path(__file__).with_name("data") / "relevance.toml"
    )
    parser.add_argument("--entries", type=int, default=2000)
    arguments = parser.parse_args()
    data = tomllib.loads(arguments.file.read_text(encoding="utf-8"))
    filler, _ = generate(arguments.entries - len(data["related"]))
    middle = len(filler) // 2
    entries = filler[:middle] + [entry for entry, _ in data["related"]] + filler[middle:]
    with fresh_naseem(None) as naseem:
        project = naseem.project()
        (project / "naseem").mkdir()
        (project / "naseem" / "memory.md").write_text("".join(f"- {entry}\n" for entry in entries))

        def told(prompt: str) -> str:
            conversation = naseem.conversation(project)
            conversation.start()
            return conversation.prompt(prompt)

        found = [entry in told(prompt) for entry, prompt in data["related"]]
        noisy = [bool(told(prompt)) for prompt in data["unrelated"]]
    print(f"Related prompts that get their entry: {share(found)}")
    print(f"Unrelated prompts that get anything: {share(noisy)}")


if __name__ == "__main__":
    main()
