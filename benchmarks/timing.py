"""What the benchmarks share: a throw-away Naseem, and the ways to time it."""

import statistics
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil

from tests.harness import Naseem


@contextmanager
def fresh_naseem(embeddings: Path | None = None) -> Iterator[Naseem]:
    with tempfile.TemporaryDirectory() as root:
        naseem = Naseem(Path(root, "machine"), embeddings)
        try:
            yield naseem
        finally:
            naseem("stop")


def daemon_of(naseem: Naseem) -> psutil.Process:
    """Starts it if need be."""
    return psutil.Process(naseem.json("status")["pid"])


def cpu_seconds(daemon: psutil.Process) -> float:
    """With its children that have ended, such as git and an import."""
    return sum(daemon.cpu_times()[:4])


@dataclass
class Watch:
    """Read it after its block has ended."""

    seconds: float = 0
    daemon_cpu: float = 0

    @property
    def milliseconds(self) -> float:
        return 1000 * self.seconds

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s ({self.daemon_cpu:.2f} s of CPU)"


@contextmanager
def stopwatch(daemon: psutil.Process | None = None) -> Iterator[Watch]:
    watch, cpu, started = Watch(), cpu_seconds(daemon) if daemon else 0, time.perf_counter()
    yield watch
    watch.seconds = time.perf_counter() - started
    watch.daemon_cpu = cpu_seconds(daemon) - cpu if daemon else 0


@contextmanager
def reported(naseem: Naseem, label: str) -> Iterator[None]:
    with stopwatch(daemon_of(naseem)) as watch:
        yield
    print(f"{label}: {watch}", flush=True)


def milliseconds(action: Callable[..., object], *arguments: object, **options: object) -> float:
    with stopwatch() as watch:
        action(*arguments, **options)
    return watch.milliseconds


def timed(call: Callable[[], object], times: int = 30) -> list[float]:
    """The milliseconds of each call, after one that warms up."""
    call()
    durations = []
    for _ in range(times):
        durations.append(milliseconds(call))
        # Nobody calls again at once, and work left to the background belongs to the call before.
        time.sleep(0.1)
    return durations


def report(name: str, durations: Iterable[float], baseline: float | None = None) -> float:
    """Prints the median and the 95th percentile, and returns the median."""
    ordered = sorted(durations)
    median, slow = statistics.median(ordered), ordered[len(ordered) * 95 // 100]
    ratio = f"  {median / baseline:.2f} × bare Python" if baseline else ""
    print(f"{name:44} {median:7.1f} ms median {slow:7.1f} ms p95{ratio}", flush=True)
    return median
