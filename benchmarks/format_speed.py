"""A first import and one more turn in each agent's format, then a large export.

uv run python -m benchmarks.format_speed
"""

import json
import time
import zipfile
from pathlib import Path

from benchmarks.history_corpus import Words
from benchmarks.timing import daemon_of, fresh_naseem, stopwatch
from tests.harness import Naseem
from tests.readers.formats import FORMATS, Chat, Said
from tests.readers.test_exports import chatgpt

CONVERSATIONS, TURNS, EXPORTED = 100, 50, 5000
START = 1_767_225_600


def show(name: str, naseem: Naseem, *command: object) -> None:
    with stopwatch(daemon_of(naseem)) as watch:
        messages = naseem.json(*command, cwd=naseem.home / "shop")["messages"]
    print(f"{name}: {messages:,} messages in {watch}")


def main() -> None:
    words = Words(seed=2)
    for name, write in FORMATS.items():
        with fresh_naseem() as naseem:
            shop = naseem.project("shop")
            for number in range(CONVERSATIONS):
                times = (START + 60 * (TURNS * number + turn) for turn in range(TURNS))
                chat = Chat(
                    shop, [Said(words.text(20), words.text(120), at, "make") for at in times], f"c{number}"
                )
                write(naseem.home, chat)
            show(f"{name}, first import", naseem, "ingest")
            naseem("wait")
            chat.turns.append(Said("Once more", "Done.", time.time()))
            write(naseem.home, chat)
            show(f"{name}, one more turn", naseem, "ingest")
    with fresh_naseem() as naseem:
        export = Path(naseem.project("shop"), "export.zip")
        turns = (("user", 20), ("assistant", 200)) * 10
        talks = [
            chatgpt(f"c{n}", *((who, words.text(length)) for who, length in turns)) for n in range(EXPORTED)
        ]
        with zipfile.ZipFile(export, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("conversations.json", json.dumps(talks))
            size = archive.getinfo("conversations.json").file_size
        show(f"An export of {size / 2**20:.0f} MiB", naseem, "import", export)


if __name__ == "__main__":
    main()
