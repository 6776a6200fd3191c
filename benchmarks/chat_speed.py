"""What Naseem adds to a chat turn, and the time of a long chat's page, against a model that answers at once.

python -m benchmarks.chat_speed
"""

import statistics
import tempfile
import time
from collections.abc import Callable

import psutil

from tests.chat.steps import call, eventually, known_project, use_model
from tests.harness import Naseem
from tests.model_server import ModelServer

TURNS = 20
READS_A_TURN = 4
CODE = "".join(f"def handler_{n}(request):\n    return respond(request, {n})\n" for n in range(300))
REPLY = "Here is **what** changed:\n\n" + "- `handler` now answers with the right status, as it should\n" * 25


def main() -> None:
    model = ModelServer()
    with tempfile.TemporaryDirectory() as folder:
        naseem = Naseem(folder)
        use_model(naseem, model)
        try:
            measure(naseem, model)
        finally:
            naseem("stop")


def measure(naseem: Naseem, model: ModelServer) -> None:
    known_project(naseem, {"app.py": CODE})
    daemon = psutil.Process(naseem.json("status")["pid"])

    def show(name: str, work: Callable[[], object], times: int) -> None:
        before, seconds = sum(daemon.cpu_times()[:2]), []
        for _ in range(times):
            started = time.perf_counter()
            work()
            seconds.append(time.perf_counter() - started)
        cpu = (sum(daemon.cpu_times()[:2]) - before) / times
        print(f"{name}: median {statistics.median(seconds) * 1000:.0f} ms, {cpu * 1000:.0f} ms of CPU")

    model.otherwise = REPLY
    show("First `naseem ask`, which loads the model's library", lambda: naseem("ask", "Hello"), 1)
    show("Later ones", lambda: naseem("ask", "Hello"), 10)
    print(f"Daemon after a chat: {daemon.memory_info().rss / 2**20:.0f} MB")
    with naseem.web() as web:
        path = ""

        def has_ended() -> bool:
            return 'data-state="running"' not in web.get(path).text

        for turn in range(TURNS):
            model.script(*[call("read_file", path="app.py")] * READS_A_TURN)
            message = {"prompt": f"Look at handler {turn}", "project": "1"}
            sent = web.post(f"{path}send/" if path else "/chat/begin/", data=message)
            path = path or sent.headers["HX-Redirect"]
            eventually(has_ended)
        naseem("wait")
        show(f"Page of a chat of {TURNS} turns", lambda: web.get(path), 20)
        show("List of chats", lambda: web.get("/chat/"), 20)
        show("Recently filed, for comparison", lambda: web.get("/recent/"), 20)


if __name__ == "__main__":
    main()
