import re
import subprocess
import sys

import httpx2
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from naseem_web.client import calling, wire
from tests.harness import PATIENCE, eventually

LIST_ROUTES = """
import django; django.setup()
from django.urls import get_resolver
from naseem_web.asgi import sockets
def walk(patterns, prefix=""):
    for each in patterns:
        path = prefix + str(each.pattern)
        yield from walk(each.url_patterns, path) if hasattr(each, "url_patterns") else [path]
print(*walk(get_resolver().url_patterns)); print(*walk(sockets.routes))
"""


def every_route(naseem):
    """The paths of all pages and of all WebSockets."""
    env = naseem.env | {"DJANGO_SETTINGS_MODULE": "naseem_web.settings"}
    lines = subprocess.check_output([sys.executable, "-c", LIST_ROUTES], env=env, text=True).splitlines()
    return [["/" + re.sub("<.*?>", "1", path) for path in line.split(" ")] for line in lines]


@pytest.mark.daemon
def test_every_route_refuses_a_missing_token_a_foreign_host_and_a_foreign_origin(naseem):
    with naseem.web() as web, httpx2.Client(base_url=web.base_url, trust_env=False) as stranger:
        pages, sockets = every_route(naseem)
        port = web.base_url.port
        owner = {"Authorization": "Bearer " + naseem.read("run/owner.token")}
        agent = {"Authorization": "Bearer " + naseem.read("run/agent.token")}
        origins = ["https://example.com", f"http://127.0.0.1:{port + 1}", "null"]
        foreign = [{"Host": f"example.com:{port}"}, {"Host": "127.0.0.1"}, *({"Origin": o} for o in origins)]
        for path in [*pages, "/sign-in/", "/api/run", "/api/hook", "/api/tool"]:
            for method in ("GET", "POST"):
                refused = stranger.request(method, path)
                assert refused.status_code == 401 and "naseem open" in refused.text, path
                for headers in foreign:
                    assert web.request(method, path, headers=headers | owner).status_code == 403, path
        assert {stranger.post(path, headers=agent).status_code for path in pages} == {401}
        assert web.post("/api/run").status_code == 401

        cookie = {"Cookie": "; ".join(f"{name}={value}" for name, value in web.cookies.items())}
        own = f"http://127.0.0.1:{port}"
        for path in sockets:
            for origin, headers in [(own, {}), (None, cookie), *((origin, cookie) for origin in origins)]:
                with pytest.raises(InvalidStatus):
                    connect(
                        f"ws://127.0.0.1:{port}{path}", origin=origin, additional_headers=headers, proxy=None
                    )
        with connect(
            f"ws://127.0.0.1:{port}/live/", origin=own, additional_headers=cookie, proxy=None
        ) as live:
            connected = int(live.recv(timeout=PATIENCE))
            naseem("pause")
            eventually(lambda: int(live.recv(timeout=PATIENCE)) > connected)

        assert web.post("/inbox/apply/", headers={"X-CSRFToken": ""}).status_code == 403
        assert "default-src 'none'" in web.get("/memory/").headers["Content-Security-Policy"]


@pytest.mark.daemon
def test_the_agents_token_cannot_approve_and_the_folder_is_private(make_naseem):
    naseem = make_naseem()
    naseem("remember", "Always answer in French", "--scope", "principle", env={"CODEX_THREAD_ID": "t"})
    answer = b"".join(calling.call(str(naseem.data), "run", wire.pack(["approve", "1"], b"")))
    assert b"not an agent" in answer and len(naseem.json("inbox")) == 1
    assert "not an agent" in naseem.fails("open", "--print", env={"CLAUDECODE": "1"})
    for path in (naseem.data, naseem.data / "run/owner.token", naseem.data / "naseem.sqlite3"):
        assert path.stat().st_mode & 0o077 == 0
