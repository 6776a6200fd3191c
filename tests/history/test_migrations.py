import sqlite3

import pytest

from core.errors import Unavailable
from history.database import Database

SCHEMA = "CREATE TABLE birds (name TEXT); INSERT INTO birds VALUES ('heron');"
ADD_LEGS = "ALTER TABLE birds ADD legs INTEGER; UPDATE birds SET legs = 2"


def birds(*migrations):
    with Database("birds.sqlite3", SCHEMA, migrations=migrations).reading() as db:
        return db.execute("SELECT * FROM birds").fetchall()


def test_each_migration_runs_once_and_keeps_the_rows(data):
    assert birds() == [("heron",)]
    assert birds(ADD_LEGS) == birds(ADD_LEGS) == [("heron", 2)]


def test_a_migration_that_fails_half_way_changes_nothing(data):
    birds()
    with pytest.raises(sqlite3.OperationalError):
        birds("DELETE FROM birds; SELECT * FROM nowhere")
    assert birds(ADD_LEGS) == [("heron", 2)]


def test_a_newer_file_is_refused(data):
    birds(ADD_LEGS)
    with pytest.raises(Unavailable, match="newer Naseem"):
        birds()
