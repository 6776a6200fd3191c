"""Sentence embeddings from all-MiniLM-L6-v2. Callers ask `ready()` first, and use words alone if not."""

import ctypes
import json
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from core.errors import Unavailable, cause_in

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Vectors: TypeAlias = "NDArray[np.float32]"

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
NETWORK = "onnx/model_quantized.onnx"
VOCABULARY = "tokenizer.json"
DIMENSIONS = 384
MAX_TOKENS = 128

# Our matrices are small, and OpenBLAS's workers spin after each product. Read when numpy loads.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# After so long without use the model's process ends, and the next use takes a quarter of a second longer.
IDLE_SECONDS = 600.0
LOOK_EVERY = 10.0


class Model:
    """The process that holds the model. A runtime cannot be unloaded, so only its end frees the memory."""

    def __init__(self) -> None:
        self.last_used: float | None = None
        self._process: subprocess.Popen[bytes] | None = None
        # A queue, unlike a lock, does not let an import starve a hook.
        self._queue = ThreadPoolExecutor(1, "meaning")

    def embed(self, text: str, tokens: int, *, by_piece: bool = False) -> bytes:
        """One unit vector, or a vector for each of the tokens, zero past the text's end."""
        return self._queue.submit(self._embed, text, tokens, by_piece).result()

    def end_if_idle(self) -> None:
        if self._process:
            self._queue.submit(self._end, IDLE_SECONDS).result()

    def _embed(self, text: str, tokens: int, by_piece: bool) -> bytes:
        self.last_used = time.monotonic()
        size = 4 * DIMENSIONS * (tokens if by_piece else 1)
        # The system may have killed it since its last use.
        for _ in range(2):
            process = self._process = self._process or _start()
            assert process.stdin and process.stdout
            with suppress(BrokenPipeError):
                process.stdin.write(json.dumps([text, tokens, by_piece]).encode() + b"\n")
                process.stdin.flush()
            if len(vectors := process.stdout.read(size)) == size:
                return vectors
            self._end(0)
        raise Unavailable("The embedding model does not run. The daemon's log says why.")

    def _end(self, idle: float) -> None:
        if self._process and time.monotonic() - (self.last_used or 0) >= idle:
            process, self._process = self._process, None
            process.communicate()


_model = Model()


class DownloadError(Exception):
    pass


def ready() -> bool:
    return _snapshot() is not None


def loaded() -> bool:
    """Whether it has been used, and so is quick to use again."""
    return _model.last_used is not None


def rest(_hurry: bool) -> float:
    """A job. It gives back the memory of an idle model, and whatever other work has freed."""
    _model.end_if_idle()
    give_back_freed_memory()
    return LOOK_EVERY


def give_back_freed_memory() -> None:
    """Returns freed memory to the system. glibc keeps it until it is told to."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


def download() -> None:
    """Fetch the model in a child process, which keeps the hub's client out of the daemon."""
    if ready():
        return
    script = (
        "import sys, huggingface_hub as hub\n"
        "_, cache, repository, revision, *names = sys.argv\n"
        "for name in names:\n"
        "    hub.hf_hub_download(repository, name, revision=revision, cache_dir=cache, token=False)"
    )
    wanted = [str(hub_cache()), REPOSITORY, REVISION, VOCABULARY, NETWORK]
    done = subprocess.run(
        [sys.executable, "-PE", "-c", script, *wanted],
        # Xet, the hub's other way to send files, makes reports of its own.
        env=os.environ | {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_XET": "1"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
    )
    if done.returncode:
        raise DownloadError(f"Could not download {REPOSITORY}: {cause_in(done.stderr)}")


def embed(texts: Sequence[str], tokens: int = MAX_TOKENS) -> Vectors:
    """One unit row for each text. Only so many of its first word pieces count, and time grows with them."""
    import numpy as np

    packed = b"".join(_model.embed(_head(text), tokens) for text in texts)
    return np.frombuffer(packed, np.float32).reshape(-1, DIMENSIONS).copy()


@lru_cache(maxsize=512)
def vector_of(text: str) -> Vectors:
    """One text's vector. It is cached for the filer, which comes back to the same few sentences."""
    row: Vectors = embed([text])[0]
    return row


def closeness(first: str, second: str) -> float:
    return float(vector_of(first) @ vector_of(second))


def words_met(question: str, text: str) -> float:
    """How well each word of the question, in its sense there, is met by some word of the text.

    It tells a text about the same matter from one that only names the same part of a program.
    """
    return float((_pieces_of(question) @ _pieces_of(text).T).max(axis=1).mean())


@lru_cache(maxsize=2)
def _pieces_of(text: str) -> Vectors:
    """A unit row for each word piece."""
    import numpy as np

    packed = _model.embed(_head(text), MAX_TOKENS, by_piece=True)
    rows = np.frombuffer(packed, np.float32).reshape(-1, DIMENSIONS)
    rows = rows[rows.any(axis=1)]
    # The first and the last only mark the ends, unless the text has no word.
    rows = rows[1:-1] if len(rows) > 2 else rows
    units: Vectors = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    return units


def _head(text: str) -> str:
    # Transcripts can hold lone surrogates, which the tokenizer refuses.
    return text[: MAX_TOKENS * 12].encode(errors="replace").decode()


def hub_cache() -> Path:
    env = os.environ
    hub_home = env.get("HF_HOME") or Path(env.get("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    return Path(env.get("HF_HUB_CACHE") or Path(hub_home, "hub")).expanduser()


def _snapshot() -> Path | None:
    folder = hub_cache() / f"models--{REPOSITORY.replace('/', '--')}" / "snapshots" / REVISION
    return folder if (folder / NETWORK).exists() and (folder / VOCABULARY).exists() else None


def _start() -> "subprocess.Popen[bytes]":
    folder = _snapshot()
    if folder is None:
        raise FileNotFoundError(f"{REPOSITORY} has not been downloaded")
    return subprocess.Popen(
        [sys.executable, "-PEm", "core.meaning_process", folder / NETWORK, folder / VOCABULARY],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        # Otherwise the runtime makes a device id and reports its use to Microsoft.
        env=os.environ | {"ORT_DISABLE_TELEMETRY": "1"},
        # Ctrl-C is for the daemon. This process ends when the daemon's end of the pipe closes.
        start_new_session=True,
    )
