"""What Naseem adds to a chat turn, and the time of a long chat's page, against a model that answers at once.

python -m benchmarks.chat_speed
"""

import statistics
from collections.abc import Callable

from benchmarks.timing import daemon_of, fresh_naseem, milliseconds, stopwatch
from tests.chat.steps import call, eventually, known_project, use_model
from tests.harness import Naseem
from tests.model_server import ModelServer

TURNS = 20
READS_A_TURN = 4
CODE = "".join(f"def handler_{n}(request):\n    return respond(request, {n})\n" for n in range(300))
REPLY = "Here is **what** changed:\n\n" + "- `handler` now answers with the right status, as it should\n" * 25


def main() -> None:
    model = ModelServer()
    with fresh_naseem() as naseem:
        use_model(naseem, model)
        measure(naseem, model)


def measure(naseem: Naseem, model: ModelServer) -> None:
    known_project(naseem, {"app.py": CODE})
    daemon = daemon_of(naseem)

    def show(name: str, work: Callable[[], object], times: int) -> None:
        with stopwatch(daemon) as watch:
            median = statistics.median(milliseconds(work) for _ in range(times))
        print(f"{name}: median {median:.0f} ms, {1000 * watch.daemon_cpu / times:.0f} ms of CPU")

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
