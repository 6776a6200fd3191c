"""Sentence embeddings from all-MiniLM-L6-v2. Callers ask `ready()` first, and use words alone if not."""

import ctypes
import hashlib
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

from core.errors import Unavailable
from core.files import write_atomically

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Vectors: TypeAlias = "NDArray[np.float32]"

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
NETWORK = "onnx/model_quantized.onnx"
VOCABULARY = "tokenizer.json"
SHA256 = {
    VOCABULARY: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    NETWORK: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
}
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

    def embed(self, text: str, tokens: int) -> bytes:
        return self._queue.submit(self._embed, text, tokens).result()

    def end_if_idle(self) -> None:
        if self._process:
            self._queue.submit(self._end, IDLE_SECONDS).result()

    def _embed(self, text: str, tokens: int) -> bytes:
        self.last_used = time.monotonic()
        # The system may have killed it since its last use.
        for _ in range(2):
            process = self._process = self._process or _start()
            assert process.stdin and process.stdout
            with suppress(BrokenPipeError):
                process.stdin.write(json.dumps([text, tokens]).encode() + b"\n")
                process.stdin.flush()
            if len(vector := process.stdout.read(4 * DIMENSIONS)) == 4 * DIMENSIONS:
                return vector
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
    folder = _folder()
    return all((folder / name).exists() for name in SHA256)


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
    """Fetch the model, anonymously, to where Hugging Face's own client would put it."""
    if ready():
        return
    import httpx2

    failed = f"Could not download {REPOSITORY}"
    if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "on", "yes", "true"):
        raise DownloadError(f"{failed}: HF_HUB_OFFLINE is set.")
    hub = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
    for name, digest in SHA256.items():
        address = f"{hub}/{REPOSITORY}/resolve/{REVISION}/{name}"
        try:
            content = httpx2.get(address, follow_redirects=True, timeout=30).raise_for_status().content
            if hashlib.sha256(content).hexdigest() != digest:
                raise DownloadError(f"{failed}: what came as {name} is another file.")
            write_atomically(_folder() / name, content, 0o644)
        # A proxy setting that cannot be used raises one of the last three.
        except (httpx2.HTTPError, Unavailable, OSError, httpx2.InvalidURL, ValueError, ImportError) as error:
            raise DownloadError(f"{failed}: {str(error).partition(os.linesep)[0]}") from error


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


def _head(text: str) -> str:
    # Transcripts can hold lone surrogates, which the tokenizer refuses.
    return text[: MAX_TOKENS * 12].encode(errors="replace").decode()


def hub_cache() -> Path:
    env = os.environ
    hub_home = env.get("HF_HOME") or Path(env.get("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    return Path(env.get("HF_HUB_CACHE") or Path(hub_home, "hub")).expanduser()


def _folder() -> Path:
    return hub_cache() / f"models--{REPOSITORY.replace('/', '--')}" / "snapshots" / REVISION


def _start() -> "subprocess.Popen[bytes]":
    if not ready():
        raise FileNotFoundError(f"{REPOSITORY} has not been downloaded")
    folder = _folder()
    return subprocess.Popen(
        [sys.executable, "-PEm", "core.meaning_process", folder / NETWORK, folder / VOCABULARY],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        # Otherwise the runtime makes a device id and reports its use to Microsoft.
        env=os.environ | {"ORT_DISABLE_TELEMETRY": "1"},
        # Ctrl-C is for the daemon. This process ends when the daemon's end of the pipe closes.
        start_new_session=True,
    )
