"""Logistic regression over named features and, when the embedding model is there, a vector."""

import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from core.meaning import Vectors

Features = Mapping[str, float]
WEIGHTS = Path(__file__).with_name("weights")


@dataclass(frozen=True)
class Linear:
    labels: NDArray[np.str_]
    # Sorted checksums of the feature names, which take far less memory than the names.
    keys: NDArray[np.uint32]
    named: Vectors
    dense: Vectors

    def chances(self, features: Features, vector: "Vectors | None" = None) -> dict[str, float]:
        keys = checksums(list(features))
        rows = np.searchsorted(self.keys, keys) % len(self.keys)
        scores = (np.array(list(features.values())) * (self.keys[rows] == keys)) @ self.named[rows]
        if vector is not None:
            scores += vector @ self.dense
        return dict(zip(self.labels.tolist(), softmax(scores).tolist(), strict=True))

    def save(self, name: str) -> None:
        named, dense = self.named.astype(np.float16), self.dense.astype(np.float16)
        np.savez_compressed(WEIGHTS / name, labels=self.labels, keys=self.keys, named=named, dense=dense)


@cache
def load(name: str) -> Linear:
    with np.load(WEIGHTS / f"{name}.npz") as saved:
        return Linear(**saved)


def checksums(names: Sequence[str]) -> NDArray[np.uint32]:
    return np.array([zlib.crc32(name.encode(errors="replace")) for name in names], dtype=np.uint32)


def softmax(scores: Vectors) -> Vectors:
    raised = np.exp(scores - scores.max(axis=-1, keepdims=True))
    shares: Vectors = raised / raised.sum(axis=-1, keepdims=True)
    return shares


def fit(
    rows: Sequence[Features], vectors: Vectors, labels: Sequence[str], penalty: float, least: int = 1
) -> Linear:
    """Full-batch Adam from zero, so the same examples give the same weights.

    A label such as "task or once" leaves it to the other examples which of those it is.
    """
    # A feature of one example alone can only learn that example, and they are most of the file's size.
    counts = Counter(name for row in rows for name in row)
    rows = [{name: value for name, value in row.items() if counts[name] >= least} for row in rows]
    choices = [label.split(" or ") for label in labels]
    classes = np.unique([label for each in choices for label in each])
    keys, columns = np.unique(checksums([name for row in rows for name in row]), return_inverse=True)
    owners = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
    values = np.array([value for row in rows for value in row.values()])
    allowed = np.array([np.isin(classes, each) for each in choices])
    weights = np.zeros((len(keys) + vectors.shape[1], len(classes)))
    named, dense = weights[: len(keys)], weights[len(keys) :]
    mean, variance = np.zeros_like(weights), np.zeros_like(weights)
    steps = 200
    for step in range(1, steps + 1):
        by_name = np.stack([np.bincount(owners, values * column[columns]) for column in named.T], axis=1)
        scores = vectors @ dense + by_name
        errors = softmax(scores) - softmax(np.where(allowed, scores, -np.inf))
        slopes = np.stack([np.bincount(columns, values * column[owners]) for column in errors.T], axis=1)
        gradient = np.vstack([slopes, vectors.T @ errors]) + penalty * weights
        mean += 0.1 * (gradient - mean)
        variance += 0.01 * (gradient**2 - variance)
        rate = 0.15 * (1 - step / steps)
        weights -= rate * (mean / (1 - 0.9**step)) / (np.sqrt(variance / (1 - 0.99**step)) + 1e-8)
    return Linear(classes, keys, named.astype(np.float32), dense.astype(np.float32))
