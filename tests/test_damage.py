"""Files that are damaged or vanish under a running product."""

import os
import shutil
import signal

import pytest

from tests.harness import eventually, is_gone


def said(naseem, query):
    return [hit["text"] for hit in naseem.json("search", query, "--in", "history")["hits"]]


def test_a_damaged_history_is_named_stops_no_filing_and_recovers(naseem):
    lost, kept = naseem.conversation(), naseem.conversation()
    lost.say("Why is the walrus slow?")
    kept.say("Why is the heron slow?")
    naseem("stop")
    lost.path.unlink()
    for part in naseem.data.glob("history.sqlite3*"):
        part.write_bytes(b"damaged" * 1000)

    for command in (["status"], ["sessions"], ["ingest"], ["reindex"], ["search", "heron"]):
        assert "history.sqlite3 is damaged" in naseem.fails(*command)
    assert "history.sqlite3 is damaged" in naseem("doctor")
    with naseem.web() as web:
        page = web.get("/history/")
    assert page.status_code == 503 and "history.sqlite3 is damaged" in page.text
    assert "naseem-memory" in kept.start()
    kept.say("Remember that my editor is Helix")
    naseem("note", "Remember that my shell is fish")
    naseem("wait")
    assert "fish" in naseem.context()

    naseem("stop")
    (naseem.data / "history.sqlite3").unlink()
    naseem("ingest")
    assert said(naseem, "walrus") == []
    assert said(naseem, "heron") == ["Why is the heron slow?"]
    kept.say("Remember that my terminal is Ghostty")
    assert "Ghostty" in naseem.context() and naseem.context().count("Helix") == 1
    assert naseem.json("doctor")["ok"]


@pytest.mark.parametrize("vanish", [shutil.rmtree, lambda folder: folder.rename(folder.with_name("moved"))])
@pytest.mark.daemon
def test_a_daemon_ends_with_its_data_folder(make_naseem, vanish):
    naseem = make_naseem()
    naseem("wait")
    pid = naseem.json("status")["pid"]
    vanish(naseem.data)
    try:
        eventually(lambda: is_gone(pid))
    except AssertionError:
        os.kill(pid, signal.SIGKILL)
        pytest.fail("The daemon outlived its folder.")
    naseem.data.mkdir(exist_ok=True)
    (naseem.data / "config.toml").write_text("download_embeddings = false\n")
    naseem("remember", "My shell is fish")
    assert "fish" in naseem.context()
