"""The embedding model's own process: a line of JSON in, and the bytes of vectors out."""

import json
import sys
from select import select
from typing import Any

import numpy as np
import onnxruntime
import tokenizers

from core.meaning import give_back_freed_memory


def serve(network: str, vocabulary: str) -> None:
    tokenizer: Any = tokenizers.Tokenizer.from_file(vocabulary)
    tokenizer.padding = tokenizer.truncation = None
    tokenizers.set_max_threads(1)
    tokenizer = tokenizer.compile()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_cpu_mem_arena = False
    options.enable_mem_pattern = False
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])
    # One text at a time: the model rounds by the whole batch, so its companions would change a vector.
    for line in sys.stdin.buffer:
        text, tokens, by_piece = json.loads(line)
        pieces = tokenizer.encode(text).ids
        ids = np.array([pieces[:-1][: tokens - 1] + pieces[-1:]], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        rows = session.run(None, inputs)[0][0]
        if by_piece:
            sys.stdout.buffer.write(rows.tobytes().ljust(tokens * rows[0].nbytes, b"\0"))
        else:
            summed = rows.sum(axis=0)
            sys.stdout.buffer.write((summed / np.linalg.norm(summed)).tobytes())
        sys.stdout.buffer.flush()
        if not select([sys.stdin], [], [], 1)[0]:
            give_back_freed_memory()


if __name__ == "__main__":
    serve(*sys.argv[1:])
