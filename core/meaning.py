"""Sentence embeddings from all-MiniLM-L6-v2. Callers ask `ready()` first, and use words alone if not."""

import ctypes
import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Vectors: TypeAlias = "NDArray[np.float32]"

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
NETWORK = "onnx/model_quantized.onnx"
VOCABULARY = "tokenizer.json"
DIMENSIONS = 384
MAX_TOKENS = 128
# Working memory grows with the tokens in a batch, and speed does not.
BATCH_TOKENS = 256

# Our matrices are small, and OpenBLAS's workers spin after each product. Read when numpy loads.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

_loading = threading.Lock()


class DownloadError(Exception):
    pass


def ready() -> bool:
    return _snapshot() is not None


def loaded() -> bool:
    return _model.cache_info().currsize > 0


def download() -> None:
    """Fetch the model in a child process, which keeps the hub's client out of the daemon."""
    if ready():
        return
    script = (
        "import sys, huggingface_hub as hub\n"
        "for name in sys.argv[3:]: hub.hf_hub_download(sys.argv[2], name, cache_dir=sys.argv[1])"
    )
    command = [sys.executable, "-PE", "-c", script, str(hub_cache()), REPOSITORY, VOCABULARY, NETWORK]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2]
        raise DownloadError(f"Could not download {REPOSITORY}: {cause}")


def embed(texts: Sequence[str], tokens: int = MAX_TOKENS) -> Vectors:
    """One unit row for each text. Only so many of its first word pieces count, and time grows with them."""
    import numpy as np

    with _loading:
        tokenizer, session = _model()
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
    snapshots = hub_cache() / f"models--{REPOSITORY.replace('/', '--')}" / "snapshots"
    for folder in snapshots.glob("*"):
        if (folder / NETWORK).exists() and (folder / VOCABULARY).exists():
            return folder
    return None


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
    tokenizer = tokenizer.compile()
    # Loading leaves about 12 MB of freed memory that glibc would otherwise keep.
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
    return tokenizer, session
