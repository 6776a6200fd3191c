import random
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.harness import answer
from tests.memory.test_documents import MESSY


def last_change(naseem):
    return naseem.json("changes")[0]["id"]


def test_filing_into_a_messy_file_and_undoing_it_restores_every_byte(naseem):
    path = naseem.data / "memory.md"
    path.write_bytes(MESSY.encode())
    naseem("remember", "My shell is fish", "--scope", "general")
    assert path.read_bytes().replace(b"* My shell is fish\r\n", b"") == MESSY.encode()
    naseem("undo", last_change(naseem))
    assert path.read_bytes() == MESSY.encode()


def test_undo_keeps_later_edits_and_asks_when_the_entry_itself_changed(naseem):
    path = naseem.data / "memory.md"
    naseem("remember", "My shell is fish", "--scope", "general")
    first = last_change(naseem)
    naseem("remember", "My editor is Helix", "--scope", "general")
    second = last_change(naseem)
    path.write_text(path.read_text().replace("Helix", "Helix, with Vim keys") + "- Typed by hand\n")

    naseem("undo", first)
    assert "has changed since" in naseem.fails("undo", second)
    assert path.read_text() == "# Memory\n\n- My editor is Helix, with Vim keys\n- Typed by hand\n"
    naseem("undo", second, "--force")
    assert path.read_text() == "# Memory\n\n- Typed by hand\n"
    assert "already undone" in naseem.fails("undo", second)
    assert any(row["by"] == "you" and "Typed by hand" in row["summary"] for row in naseem.json("changes"))


def test_undo_waits_for_a_missing_folder_and_names_a_deleted_file(naseem):
    project = naseem.project()
    naseem("remember", "Invoices are stored in S3", "--scope", "project", cwd=project)
    naseem("remember", "The queue is RabbitMQ", "--scope", "project", cwd=project)
    second, first = (row["id"] for row in naseem.json("changes"))

    project.rename(naseem.root / "unmounted")
    assert "waits" in naseem("undo", second)
    (naseem.root / "unmounted").rename(project)
    naseem("wait")
    assert (project / "naseem/memory.md").read_text() == "# Memory\n\n- Invoices are stored in S3\n"

    shutil.rmtree(project / "naseem")
    assert "was deleted" in naseem.fails("undo", first)
    naseem("undo", last_change(naseem))
    assert "Invoices" in naseem.context(project)


def test_any_sequence_of_changes_undone_restores_the_bytes(naseem):
    project = naseem.project()
    path = naseem.data / "memory.md"
    path.write_bytes(MESSY.encode())
    naseem.context(project)
    chance = random.Random(7)
    with naseem.web() as web:
        for step in range(40):
            hits = naseem.json("search", "fact deploy build ship", "--everywhere", "--in", "memory")["hits"]
            verb = chance.choice(["add", "edit", "move", "delete"]) if hits else "add"
            url = "/memory/add/" if verb == "add" else f"/entries/{chance.choice(hits)['id']}/{verb}/"
            fields = {"text": f"Some fact {step}", "project": chance.choice(["", "1"])}
            assert "naseem:done" in answer(web.post(url, data=fields))
        for change in naseem.json("changes"):
            assert "naseem:done" in answer(web.post(f"/changes/{change['id']}/undo/"))
    assert path.read_bytes() == MESSY.encode()
    assert not (project / "naseem").exists()


@pytest.mark.daemon
def test_an_editor_the_daemon_and_a_stale_form_at_once_lose_no_line(naseem):
    path = naseem.data / "memory.md"
    with naseem.web() as web, ThreadPoolExecutor() as pool:
        added = [pool.submit(web.post, "/memory/add/", data={"text": f"Daemon {n}."}) for n in range(40)]
        typed = 0
        while not all(each.done() for each in added):
            with path.open("a") as file:
                file.write(f"- Editor {typed}.\n")
            typed += 1
            naseem("status")
        stale = {"key": "memory.md", "base": "# Memory\n", "text": "# Memory\n- Mine\n"}
        assert "together with" in answer(web.post("/documents/save/", data=stale))["naseem:done"]["message"]
    expected = [f"- Daemon {n}." for n in range(40)] + [f"- Editor {n}." for n in range(typed)] + ["- Mine"]
    assert sorted(filter(None, path.read_text().splitlines()[1:])) == sorted(expected)


def test_a_purge_leaves_no_trace_in_the_data_folder(naseem):
    naseem("remember", "My locker is at the Quillfeather gym", "--scope", "general")
    naseem("remember", "My shell is fish", "--scope", "general")
    naseem.conversation().start()
    (hit,) = naseem.json("search", "Quillfeather")["hits"]
    assert "may still hold" in naseem("forget", hit["id"], "--purge")
    assert not [p for p in naseem.data.rglob("*") if p.is_file() and b"Quillfeather" in p.read_bytes()]
    naseem("undo", last_change(naseem))
    assert "fish" not in naseem.context()


def test_a_file_that_is_not_utf8_is_named_left_alone_and_stops_nothing_else(naseem):
    content = "# Memory\n\n- Café opens at 9\n".encode("utf-16")
    (naseem.data / "memory.md").write_bytes(content)
    naseem("remember", "My name is Dana")
    assert "not UTF-8" in naseem("remember", "My shell is fish", "--scope", "general")
    assert "Dana" in naseem.context()
    assert "memory.md is not UTF-8" in naseem("doctor")
    assert (naseem.data / "memory.md").read_bytes() == content

    (naseem.data / "memory.md").write_text(content.decode("utf-16"))
    naseem("wait")
    assert naseem.read("memory.md") == "# Memory\n\n- Café opens at 9\n- My shell is fish\n"
