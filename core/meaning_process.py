"""The embedding model's own process: a line of JSON, [text, tokens], in; a unit vector's bytes out."""

import json
import sys
from select import select

import numpy as np
import onnxruntime
from kitoken import Kitoken

from core.meaning import give_back_freed_memory

# The vocabulary's [PAD], [CLS] and [SEP].
PADDING, START, END = 0, 101, 102


def serve(network: str, vocabulary: str) -> None:
    tokenizer = Kitoken.from_tokenizers_file(vocabulary)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_cpu_mem_arena = False
    options.enable_mem_pattern = False
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])
    # One text at a time: the model rounds by the whole batch, so its companions would change a vector.
    for line in sys.stdin.buffer:
        text, tokens = json.loads(line)
        pieces = [piece for piece in tokenizer.encode(text, True) if piece != PADDING]
        ids = np.array([[START, *pieces[: tokens - 2], END]], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        summed = session.run(None, inputs)[0][0].sum(axis=0)
        sys.stdout.buffer.write((summed / np.linalg.norm(summed)).tobytes())
        sys.stdout.buffer.flush()
        if not select([sys.stdin], [], [], 1)[0]:
            give_back_freed_memory()


if __name__ == "__main__":
    serve(*sys.argv[1:])
