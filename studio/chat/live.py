"""A run while it lasts: its record, its limits, the person's answers, and Stop."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from core import config, events
from core.errors import ModelError, NaseemError
from core.state import held
from memory import privacy
from memory.caller import Caller
from studio.chat.models import Chat, Run
from studio.chat.steps import Choice, Step, walk

SAVE_EVERY_SECONDS = 2.0

# By chat: the run under way, and the runs that are not written to disk.
running: dict[str, "Live"] = held({})
unkept: defaultdict[str, list[Run]] = held(defaultdict(list))
# By chat. Each is called, in the run's thread, whenever the run has grown.
followers: defaultdict[str, list[Callable[[], object]]] = held(defaultdict(list))


class Stopped(BaseException):
    """Like a cancellation, it passes through every handler of errors."""


class Live:
    def __init__(self, run: Run, asker: Caller, attended: bool) -> None:
        self.run, self.chat, self.asker = run, run.chat, asker
        # Whether anyone is there to press Allow.
        self.attended = attended
        self.most_calls = config.settings().chat_max_calls
        self.stopping, self.finished = threading.Event(), threading.Event()
        self._on_stop: list[Callable[[], object]] = []
        self._answers: dict[str, str] = {}
        self._lock = threading.Condition()
        self._saved_at = 0.0
        self._off_record = asker.off_record or privacy.paused() or privacy.asks_not_to_keep(run.prompt)
        self._erased = False

    @property
    def off_record(self) -> bool:
        """A run that a pause has touched stays off the record to its end."""
        self._off_record = self._off_record or privacy.paused()
        return self._off_record

    @property
    def caller(self) -> Caller:
        """The caller that the model's tool calls and commands run as."""
        environment = {"NASEEM_CHAT": "1", "NASEEM_SESSION": self.chat.session}
        return Caller(self.chat.cwd, environment | ({"NASEEM_OFF": "1"} if self.off_record else {}))

    @property
    def autonomous(self) -> bool:
        """Read each time, so that going back to approval mode counts at once."""
        return Chat.objects.filter(pk=self.chat.pk, autonomous=True).exists()

    def changed(self) -> None:
        self.save()
        self.grew()
        events.publish("chat")

    def grew(self) -> None:
        """Tells the followers that a step's text is longer. The stream shows that without a new page."""
        for follower in list(followers.get(self.chat.session, ())):
            follower()

    @property
    def is_due_a_save(self) -> bool:
        return time.monotonic() - self._saved_at > SAVE_EVERY_SECONDS

    def follow_skill(self, name: str) -> None:
        if name not in self.run.skills:
            self.run.skills.append(name)

    def count_call(self) -> None:
        most_dollars = config.settings().chat_max_dollars
        with self._lock:
            if self.run.calls >= self.most_calls:
                reached = f"{self.most_calls} model calls (chat_max_calls"
            elif self.run.cost >= most_dollars:
                reached = f"${most_dollars:g} (chat_max_dollars"
            else:
                self.run.calls += 1
                return
        raise ModelError(f"The run stopped at its limit of {reached} in config.toml). Ask it to go on.")

    def count_cost(self, dollars: float) -> None:
        with self._lock:
            self.run.cost += dollars

    def ask(self, step: Step, choices: list[Choice]) -> str:
        """Waits for the person, however long. Gives the chosen value, or "" for a denial."""
        step.choices, step.state = choices, "waiting"
        self.changed()
        with self._lock:
            self._lock.wait_for(lambda: step.id in self._answers or self.stopping.is_set())
        self.end_if_stopped()
        self.changed()
        return self._answers[step.id]

    def answer(self, step_id: str, value: str, reason: str) -> None:
        with self._lock:
            step = next((s for s in walk(self.run.steps) if s.id == step_id and s.state == "waiting"), None)
            if step is None or value not in ("", *(choice.value for choice in step.choices)):
                raise NaseemError("That is no longer waiting for an answer.")
            step.state, step.choices, step.feedback = "running", [], "" if value else reason.strip()
            self._answers[step_id] = value
            self._lock.notify_all()

    def stop(self) -> None:
        with self._lock:
            self.stopping.set()
            self._lock.notify_all()
            for interrupt in self._on_stop:
                interrupt()

    def erase(self) -> None:
        """Its chat is being forgotten, so it must never write again."""
        with self._lock:
            self._erased = self._off_record = True
        self.stop()

    def end_if_stopped(self) -> None:
        if self.stopping.is_set():
            raise Stopped

    @contextmanager
    def on_stop(self, interrupt: Callable[[], object]) -> Iterator[None]:
        with self._lock:
            self.end_if_stopped()
            self._on_stop.append(interrupt)
        try:
            yield
        finally:
            with self._lock:
                self._on_stop.remove(interrupt)

    def save(self) -> None:
        run, project = self.run, self.chat.project
        with self._lock:
            self._saved_at = time.monotonic()
            if self._erased or not run.kept:
                return
            if self.off_record or (project and not project.keep_history):
                run.kept = False
                unkept[self.chat.session].append(run)
                Run.objects.filter(pk=run.pk).delete()
            else:
                run.store()


@contextmanager
def following_chat(session: str, follower: Callable[[], object]) -> Iterator[None]:
    followers[session].append(follower)
    try:
        yield
    finally:
        followers[session].remove(follower)


def runs_of(chat: Chat, most: int) -> list[Run]:
    """A chat's latest runs, oldest first, whether they are stored, under way or only in memory."""
    live = running.get(chat.session)
    stored = chat.runs.order_by("-started")[:most]
    runs = {run.pk: run for run in (*stored, *unkept.get(chat.session, ()), *([live.run] if live else []))}
    return sorted(runs.values(), key=lambda run: run.started)[-most:]
