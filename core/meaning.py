"""Sentence embeddings from all-MiniLM-L6-v2. Callers ask `ready()` first, and use words alone if not."""

import ctypes
import os
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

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
# Working memory grows with the tokens in a batch, and speed does not.
BATCH_TOKENS = 256

# Our matrices are small, and OpenBLAS's workers spin after each product. Read when numpy loads.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# After so long without use the model is let go, and the next use takes a fifth of a second longer.
IDLE_SECONDS = 600.0
LOOK_EVERY = 10.0

_loading = threading.Lock()
_last_used: float | None = None


class DownloadError(Exception):
    pass


def ready() -> bool:
    return _snapshot() is not None


def loaded() -> bool:
    """Whether it has been used, and so is quick to use again."""
    return _last_used is not None


def rest(_hurry: bool) -> float:
    """A job. It gives back the memory of an idle model, and whatever other work has freed."""
    with _loading:
        if _last_used is not None and time.monotonic() - _last_used > IDLE_SECONDS:
            _model.cache_clear()
    # glibc keeps freed memory until it is told otherwise.
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
    return LOOK_EVERY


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
        text=True,
        check=False,
    )
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2]
        raise DownloadError(f"Could not download {REPOSITORY}: {cause}")


def embed(texts: Sequence[str], tokens: int = MAX_TOKENS) -> Vectors:
    """One unit row for each text. Only so many of its first word pieces count, and time grows with them."""
    global _last_used
    import numpy as np

    with _loading:
        tokenizer, session = _model()
        _last_used = time.monotonic()
    encoded = (tokenizer.encode(_head(text)).ids for text in texts)
    pieces = [ids[:-1][: tokens - 1] + ids[-1:] for ids in encoded]
    rows = np.empty((len(texts), DIMENSIONS), dtype=np.float32)
    waiting = sorted(range(len(texts)), key=lambda index: len(pieces[index]))
    while waiting:
        width = len(pieces[waiting[-1]])
        batch = [waiting.pop() for _ in range(min(len(waiting), BATCH_TOKENS // width))]
        ids = np.array([pieces[index] + [0] * (width - len(pieces[index])) for index in batch], np.int64)
        mask = (ids != 0).astype(np.int64)
        (states,) = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": ids * 0})
        summed = np.einsum("btd,bt->bd", states, mask.astype(np.float32))
        rows[batch] = summed / np.linalg.norm(summed, axis=1, keepdims=True)
    return rows


@lru_cache(maxsize=512)
def vector_of(text: str) -> Vectors:
    """For the filer, which comes back to the same few sentences."""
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


def _snapshot() -> Path | None:
    folder = hub_cache() / f"models--{REPOSITORY.replace('/', '--')}" / "snapshots" / REVISION
    return folder if (folder / NETWORK).exists() and (folder / VOCABULARY).exists() else None


@cache
def _model() -> tuple[Any, Any]:
    # Otherwise it makes a device id and reports its use to Microsoft.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime
    import tokenizers

    folder = _snapshot()
    if folder is None:
        raise FileNotFoundError(f"{REPOSITORY} has not been downloaded")
    tokenizer: Any = tokenizers.Tokenizer.from_file(str(folder / VOCABULARY))
    tokenizer.padding = None
    tokenizer.truncation = tokenizers.Truncation(MAX_TOKENS)
    tokenizers.set_max_threads(1)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_cpu_mem_arena = False
    options.enable_mem_pattern = False
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(str(folder / NETWORK), options, providers=["CPUExecutionProvider"])
    return tokenizer.compile(), session
