import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from core import meaning
from core.errors import ModelError
from core.llm import probe, setup
from tests.model_server import Reply

HELLO, PING = {"word": "hello"}, Reply(calls=[("ping", {})])


@pytest.fixture
def use(naseem, model):
    naseem.open()
    return lambda name: setup.save(f"openai:{name}", model.url, model.key)


def test_openai_itself_gets_the_responses_api_and_keeps_nothing(model, use, monkeypatch):
    monkeypatch.setitem(setup.OFFICIAL_URLS, "openai", model.url)
    use("gpt-5.4")
    model.script(HELLO, PING)
    assert probe.test_model().endswith("and called a tool.")
    assert [(each.provider, each.body["store"]) for each in model.requests] == [("responses", False)] * 2
    assert model.requests[1].tools == ["ping"] and model.requests[1].body["stream"]


@pytest.mark.parametrize(("name", "cap"), [("llama3.3", "max_tokens"), ("gpt-5.4", "max_completion_tokens")])
def test_another_server_gets_the_cap_under_the_name_that_it_reads(model, use, name, cap):
    use(name)
    model.script(HELLO, PING)
    probe.test_model()
    assert [[key for key in each.body if key.startswith("max_")] for each in model.requests] == [[cap]] * 2


def test_the_test_says_when_the_chat_would_not_work(model, use):
    use("gemma")
    model.script(HELLO, Reply("gemma does not support tools", status=400), HELLO, "pong")
    with pytest.raises(ModelError, match=r"failed with a tool.*does not support tools"):
        probe.test_model()
    assert "did not call the tool" in probe.test_model()


def test_the_embedding_model_is_asked_for_at_one_revision_and_anonymously(tmp_path, monkeypatch):
    asked = []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append((self.path, json.dumps(dict(self.headers)).lower()))
            self.send_error(404)

        do_GET = do_HEAD

    (tmp_path / "token").write_text("stored-token")
    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, args=(0.02,), daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setenv("HF_HOME", str(tmp_path))
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setenv("CLAUDECODE", "1")
        with pytest.raises(meaning.DownloadError):
            meaning.download()
        hub.shutdown()
    assert asked and all(f"/resolve/{meaning.REVISION}/" in path for path, _ in asked)
    assert not any("stored-token" in headers or "agent/" in headers for _, headers in asked)
