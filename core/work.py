"""Background jobs. Each has a thread that sleeps until it is woken or its time comes."""

import logging
import threading
from collections.abc import Callable, Iterable

from core import events
from core.errors import NaseemError
from core.state import held

log = logging.getLogger(__name__)

# Takes `hurry` (quiet times are over) and returns the seconds until it is wanted again:
# 0 when more work is ready, None to sleep until woken.
Step = Callable[[bool], float | None]

RETRY_AFTER_FAILURE = 30.0
# Lets the request that woke a job finish first, and a burst of them count as one.
SETTLE = 0.015
# For a job that nobody waits for: filing, and the page that shows it, get the interpreter first.
UNHURRIED = 0.4
stopping = threading.Event()


class Job:
    def __init__(
        self, name: str, step: Step, wakes_on: Iterable[events.Topic], settle: float, at_start: bool
    ) -> None:
        self.name = name
        self._at_start = at_start
        self._settle = settle
        self.failure = ""
        self._step = step
        self._woken = threading.Event()
        self._running = threading.Lock()
        self._hurried = False
        for topic in wakes_on:
            events.subscribe(topic, lambda _topic: self.wake())

    def wake(self) -> None:
        self._hurried = False
        self._woken.set()

    def run_forever(self) -> None:
        if not self._at_start:
            self._woken.wait()
            stopping.wait(self._settle)
        while not stopping.is_set():
            self._woken.clear()
            delay = self._run(hurry=False)
            if delay != 0 and self._woken.wait(delay):
                stopping.wait(self._settle)

    def finish(self) -> bool:
        """Do all that can be done now. False when there was no new reason to."""
        if self._hurried:
            return False
        self._hurried = True
        while self._run(hurry=True) == 0 and not stopping.is_set():
            pass
        # The job's own thread must learn of any retry time that this run has set.
        self._woken.set()
        return True

    def _run(self, hurry: bool) -> float | None:
        with self._running:
            try:
                delay = self._step(hurry)
            except Exception as error:
                log.error(
                    "The %s job failed: %s", self.name, error, exc_info=not isinstance(error, NaseemError)
                )
                self.failure = str(error) or type(error).__name__
                return RETRY_AFTER_FAILURE
            self.failure = ""
            return delay


jobs: list[Job] = held([])
_watchers: list[Callable[[], None]] = held([])
_threads: list[threading.Thread] = []
_draining = threading.Lock()


def add_job(
    name: str,
    step: Step,
    wakes_on: Iterable[events.Topic] = (),
    settle: float = SETTLE,
    *,
    at_start: bool = True,
) -> Job:
    """The job runs `settle` seconds after any of the topics, and at start-up for what was left waiting."""
    jobs.append(Job(name, step, wakes_on, settle, at_start))
    return jobs[-1]


def add_watcher(watch: Callable[[], None]) -> None:
    """Run `watch` in a thread for the daemon's life. It must return soon after `stopping` is set."""
    _watchers.append(watch)


def start() -> None:
    for target in (*(job.run_forever for job in jobs), *_watchers):
        _threads.append(threading.Thread(target=target, daemon=True))
        _threads[-1].start()


def stop() -> None:
    stopping.set()
    for job in jobs:
        job.wake()
    for thread in _threads:
        thread.join(timeout=0.3)


def drain() -> None:
    """End quiet times and return when no job has work that can run, including work they give each other."""
    with _draining:
        for job in jobs:
            job.wake()
        while sum(job.finish() for job in jobs) and not stopping.is_set():
            pass
