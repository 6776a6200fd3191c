"""A first import and one more turn in each agent's format, then a large export.

uv run python -m benchmarks.format_speed
"""

import json
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from benchmarks.history_corpus import Words
from tests.harness import Naseem
from tests.readers.formats import FORMATS, Chat, Said
from tests.readers.test_exports import chatgpt

CONVERSATIONS, TURNS, EXPORTED = 100, 50, 5000
START = 1_767_225_600


@contextmanager
def running() -> Iterator[Naseem]:
    with tempfile.TemporaryDirectory() as root:
        naseem = Naseem(root)
        try:
            yield naseem
        finally:
            naseem("stop")


def show(name: str, naseem: Naseem, *command: object) -> None:
    daemon = psutil.Process(naseem.json("status")["pid"])
    started, spent = time.perf_counter(), sum(daemon.cpu_times()[:4])
    messages = naseem.json(*command, cwd=naseem.home / "shop")["messages"]
    seconds, cpu = time.perf_counter() - started, sum(daemon.cpu_times()[:4]) - spent
    print(f"{name}: {messages:,} messages in {seconds:.2f} s, {cpu:.2f} s of CPU")


def main() -> None:
    words = Words(seed=2)
    for name, write in FORMATS.items():
        with running() as naseem:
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
    with running() as naseem:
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
