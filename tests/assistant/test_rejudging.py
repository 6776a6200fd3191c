"""What 0.1.0 filed and proposed is put before today's judge."""

import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import msgspec

from memory.store.operations import Add


def test_tidy_offers_to_remove_old_junk_and_junk_proposals_are_withdrawn(naseem):
    with tarfile.open(Path(__file__).parents[1] / "released/0.1.0.tar.gz") as archive:
        archive.extractall(naseem.root, filter="data")
    with closing(sqlite3.connect(naseem.data / "naseem.sqlite3")) as db, db:
        db.execute("UPDATE memory_note SET quote = 'ERROR in cents' WHERE text LIKE '%in cents%'")
        (proposal,) = db.execute("SELECT max(id) FROM memory_proposal WHERE state = 'pending'").fetchone()
        db.execute(
            "UPDATE memory_note SET quote = 'Then look at it', proposal_id = ?, change_id = NULL"
            " WHERE text LIKE '%30 seconds%'",
            [proposal],
        )
    naseem("wait")
    assert proposal not in [each["id"] for each in naseem.json("inbox")]
    found = naseem.json("tidy", "--everywhere", cwd=naseem.root / "bookshop")
    assert ["in cents" in each["summary"] for each in found if each["kind"] == "remove"] == [True]


def test_a_waiting_lesson_that_its_turn_does_not_give_is_withdrawn(naseem):
    with tarfile.open(Path(__file__).parents[1] / "released/0.1.0.tar.gz") as archive:
        archive.extractall(naseem.root, filter="data")
    lesson = "Do not run `git commit`: a guardrail blocks it."
    with closing(sqlite3.connect(naseem.data / "naseem.sqlite3")) as db, db:
        waiting = [row[0] for row in db.execute("SELECT id FROM memory_proposal WHERE state = 'pending'")]
        turn = db.execute("SELECT session, message FROM memory_note WHERE text LIKE '%in cents%'").fetchone()
        db.execute(
            "UPDATE memory_proposal SET kind = 'lesson', operations = ?, session = ?, message = ?"
            " WHERE id = ?",
            [msgspec.msgpack.encode([Add("lessons.md", lesson)]), *turn, waiting[-1]],
        )
    naseem("wait")
    assert {each["id"] for each in naseem.json("inbox")} & set(waiting) == set(waiting[:-1])
