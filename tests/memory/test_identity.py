"""An entry is the same entry through moves and rewordings, and no other entry is."""

import hashlib
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path
from unittest import mock

import pytest

from tests.harness import answer

TWICE = "# Memory\n\n## Staging\n\n- The port is 80\n\n## Production\n\n- The port is 80\n"


def ids(naseem, words):
    return [hit["id"] for hit in naseem.json("search", words, "--in", "memory", "--everywhere")["hits"]]


def pinned(naseem):
    from memory import facts
    from memory.store import reading

    naseem.open()
    entries = [entry for document in reading.read_all() for entry in document.entries]
    return [(entry.key, entry.section, entry.text) for entry in entries if entry.id in facts.pinned_ids()]


def test_equal_lines_under_two_headings_are_two_entries(naseem):
    (naseem.data / "memory.md").write_text(TWICE)
    one, other = ids(naseem, "port")
    naseem("forget", one)
    assert naseem.read("memory.md").count("port") == 1 and ids(naseem, "port") == [other]


def test_a_pin_and_an_id_follow_an_editors_renaming_rewording_cutting_and_pasting(naseem):
    path, user = naseem.data / "memory.md", naseem.data / "USER.md"
    path.write_text("## Tools\n\n- My shell is fish\n")
    (first,) = ids(naseem, "fish")
    with naseem.web() as web:
        web.post(f"/entries/{first}/pin/")
    path.write_text("## Setup\n\n- My shell is fish\n")
    assert pinned(naseem) == [("memory.md", "Setup", "My shell is fish")]
    path.write_text("## Laptop\n\n- It has 32 GB\n- My shell is fish 4\n")
    assert pinned(naseem) == [("memory.md", "Laptop", "My shell is fish 4")]
    assert "now reads “My shell is fish 4”" in naseem.fails("forget", first)

    (second,) = ids(naseem, "fish")
    path.write_text("## Laptop\n\n- It has 32 GB\n")
    assert pinned(naseem) == []
    user.write_text("- My shell is fish 4\n")
    assert pinned(naseem) == [("USER.md", "", "My shell is fish 4")]
    assert "from USER.md" in naseem("forget", second)


@pytest.mark.parametrize("how", ["moved", "reworded among others", "pasted"])
def test_undoing_a_filing_asks_and_then_takes_the_entry_from_where_it_is(naseem, how):
    project = naseem.project()
    naseem.context(project)
    naseem("remember", "The queue is RabbitMQ", "--scope", "general")
    (filing,) = naseem.json("changes")
    if how == "moved":
        with naseem.web() as web:
            web.post(f"/entries/{ids(naseem, 'queue')[0]}/move/", data={"project": 1})
    elif how == "pasted":
        (naseem.data / "USER.md").write_text("- The queue is RabbitMQ\n")
        (naseem.data / "memory.md").write_text("# Memory\n")
    else:
        (naseem.data / "memory.md").write_text("- Logs go to Loki\n- Our queue is RabbitMQ 4\n")
    assert "has changed since: it" in naseem.fails("undo", filing["id"])
    assert "RabbitMQ" in naseem.context(project)
    assert naseem("undo", filing["id"], "--force").startswith("Removed “")
    assert "RabbitMQ" not in naseem.context(project)


def test_an_undo_with_nothing_left_to_do_says_so(naseem):
    naseem("remember", "The queue is RabbitMQ", "--scope", "general")
    (filing,) = naseem.json("changes")
    (naseem.data / "memory.md").write_text("## Other\n\n- Logs go to Loki\n")
    assert "Nothing was left to undo" in naseem("undo", filing["id"], "--force")


def test_a_second_tab_cannot_delete_the_other_copy(naseem):
    (naseem.data / "memory.md").write_text("- Twice\n- Between\n- Twice\n")
    (id,) = ids(naseem, "twice")
    with naseem.web() as web:
        told = [answer(web.post(f"/entries/{id}-1-of-2/delete/")) for _ in range(2)]
    assert [[*each] for each in told] == [["naseem:done"], ["naseem:failed"]]
    assert naseem.read("memory.md") == "- Between\n- Twice\n"


def test_a_save_that_empties_the_file_first_is_one_change(naseem):
    path = naseem.data / "memory.md"
    naseem("remember", "My shell is fish", "--scope", "general")
    path.write_text("")
    with mock.patch("memory.store.reading.time") as clock:
        clock.time.return_value, clock.monotonic.return_value = path.stat().st_mtime, 0
        clock.sleep.side_effect = lambda _: path.write_text("# Memory\n\n- My shell is zsh\n")
        assert "zsh" in naseem.context()
    assert [each["summary"].split()[0] for each in naseem.json("changes")] == ["Replaced", "Added"]


def test_the_ids_and_pins_of_0_1_0_are_migrated(naseem):
    with tarfile.open(Path(__file__).parents[1] / "released" / "0.1.0.tar.gz") as archive:
        archive.extractall(naseem.root, filter="data")
    (naseem.data / "memory.md").write_text(TWICE)
    with closing(sqlite3.connect(naseem.data / "naseem.sqlite3")) as database, database:
        database.execute("UPDATE memory_snapshot SET content = ? WHERE key = 'memory.md'", [TWICE.encode()])
        by_hand = "k" + hashlib.blake2s(b"memory.md\0\0The port is 80", digest_size=5).hexdigest()
        filed = "SELECT after_id, after, change_id FROM memory_entryedit WHERE section = 'Principles'"
        old_id, principle, change = database.execute(filed).fetchone()
        database.executemany("INSERT INTO memory_pin VALUES (?)", [[by_hand], [old_id]])

    assert pinned(naseem) == [
        ("AGENT.md", "Principles", principle),
        ("memory.md", "Staging", "The port is 80"),
        ("memory.md", "Production", "The port is 80"),
    ]
    hit = naseem.json("search", principle, "--in", "memory")["hits"][0]
    assert hit["id"] != old_id and hit["date"]
    with (naseem.data / "AGENT.md").open("a") as file:
        file.write("- Typed since\n")
    assert naseem("undo", change).startswith("Undid: ")
    assert principle not in naseem.read("AGENT.md") and "Typed since" in naseem.read("AGENT.md")
