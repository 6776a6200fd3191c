"""A page's queries are few, and do not grow with what it lists. Its time is in benchmarks/pages.py."""

import sqlite3
from unittest import mock

from django.db import connection
from django.test.utils import CaptureQueriesContext

from benchmarks.pages import addresses, fill
from core import events

# By page, the most queries to Naseem's database and History's together, straight after a change.
# A query for each row would add twenty or more.
USUAL = 10
MOST = {
    "/lessons/": 12,
    "/lessons/?q={slip}": 12,
    "/history/": 12,
    "/history/?q={word}": 17,
    "/history/?q={word}&page=2": 30,
    "/history/conversation/{session}/": 14,
    "/projects/{project}/": 19,
    "/briefing/?project={project}": 12,
}


def test_no_page_makes_more_queries_than_it_is_allowed(naseem, monkeypatch):
    monkeypatch.setattr("benchmarks.history_corpus.PER_CONVERSATION", 40)
    history, connect = [], sqlite3.connect

    def tracing(path, *arguments, **options):
        database = connect(path, *arguments, **options)
        if "history" in str(path):
            # Those that SQLite's own full-text search makes are marked as comments or name its schema.
            database.set_trace_callback(
                lambda sql: (
                    sql.lstrip().startswith(("SELECT", "WITH"))
                    and "'main'" not in sql
                    and history.append(sql)
                )
            )
        return database

    with mock.patch("sqlite3.connect", tracing):
        fill(naseem, entries=200, messages=1000)
        counts = {}
        with naseem.web() as web:
            for name, address in addresses(naseem).items():
                web.get(address)
                events.publish("changes")
                history.clear()
                with CaptureQueriesContext(connection) as made:
                    assert web.get(address).status_code == 200
                counts[name] = len(made) + len(history)
    assert {name: count for name, count in counts.items() if count > MOST.get(name, USUAL)} == {}
