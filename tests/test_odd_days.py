"""A lost database, a clock that goes back, a full disk and other trouble cost no memory and no choice."""

import errno
import json
import os
import pty
import resource
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime, timedelta

import psutil
import pytest

from assistant.first_minute.offering import MESSAGES_IN_DAEMON
from core import work
from memory.store import watching
from tests.harness import COMMAND


def problems(naseem):
    return {each["name"]: each["detail"] for each in naseem.json("doctor")["checks"] if not each["ok"]}


def set_clock_back(naseem, *columns):
    """To the daemon, a clock put back an hour is its stored times being an hour ahead."""
    naseem("stop")
    (naseem.data / "privacy.json").unlink(missing_ok=True)
    with closing(sqlite3.connect(naseem.data / "naseem.sqlite3")) as db, db:
        for table, column in columns:
            db.execute(f"UPDATE {table} SET {column} = datetime({column}, '+1 hour')")


def test_privacy_choices_outlive_both_databases(naseem):
    client, own = naseem.project("client"), naseem.project("own")
    naseem("exclude", cwd=client)
    naseem.conversation(client).say("Why is the walrus slow?")
    naseem.conversation(own, env={"NASEEM_OFF": "1"}).say("Why is the otter slow?")
    forgotten, kept = naseem.conversation(own), naseem.conversation(own)
    forgotten.say("Why is the badger slow?")
    kept.say("Why is the heron slow?")
    naseem("forget", f"session:{forgotten.session}")
    naseem("pause")
    kept.say("Why is the ferret slow?")
    naseem("stop")
    for database in naseem.data.glob("*.sqlite3*"):
        database.unlink()

    assert naseem.json("status", cwd=own)["paused"]
    naseem("resume")
    naseem("ingest")
    naseem("include", cwd=client)
    hits = naseem.json("search", "slow", "--everywhere")["hits"]
    assert [hit["text"] for hit in hits] == ["Why is the heron slow?"]


def test_a_projects_switches_and_withheld_entries_outlive_the_database(naseem):
    quiet, shared = naseem.project("quiet"), naseem.project("shared")
    naseem("exclude", cwd=quiet)
    for fact in ("The logo is stolen", "The queue is RabbitMQ"):
        naseem("remember", fact, "--scope", "project", cwd=shared)
    naseem("unshare", naseem.json("search", "logo", cwd=shared)["hits"][0]["id"])
    naseem("share", "--yes", cwd=shared)
    private = shared / "naseem/memory.local.md"
    private.write_text(private.read_text().replace("stolen", "stolen from a museum"))
    naseem.context(shared)
    with naseem.web() as web:
        for name in ("recall", "learn_lessons"):
            web.post(f"/projects/1/switch/{name}/", data={"value": "false"})
    naseem("stop")
    for database in naseem.data.glob("naseem.sqlite3*"):
        database.unlink()
    quiet = quiet.rename(quiet.with_name("moved"))

    preview = naseem.json("share", cwd=shared)
    assert preview["shared"] and "logo" not in str(preview["would_share"])
    assert [each["text"] for each in preview["stays_private"]] == ["The logo is stolen from a museum"]
    naseem.conversation(quiet).say("Why is the walrus slow?")
    assert naseem.json("search", "walrus", "--everywhere")["hits"] == []
    with closing(sqlite3.connect(naseem.data / "naseem.sqlite3")) as db:
        switches = db.execute("SELECT recall, learn_lessons FROM memory_project WHERE path = ?", [str(quiet)])
        assert switches.fetchall() == [(0, 0)]


def test_a_pause_holds_when_the_clock_goes_back(naseem):
    talk = naseem.conversation()
    naseem("pause")
    set_clock_back(naseem, ("memory_pause", "started"))
    naseem("start")
    talk.say("Remember that my therapist is Quillfeather")
    talk.write("Why is Quillfeather late?", at=datetime.now(UTC) - timedelta(minutes=5))
    naseem("resume")
    talk.say("Remember that my shell is fish")
    assert "fish" in naseem.context() and "Quillfeather" not in naseem.context()
    assert naseem.json("search", "Quillfeather")["hits"] == []


def test_a_correction_wins_when_the_clock_goes_back(naseem):
    project = naseem.project()
    naseem("remember", "The API timeout is 30 seconds", cwd=project)
    set_clock_back(naseem, ("memory_change", "said_at"), ("memory_change", "at"))
    naseem("note", "The API timeout is 60 seconds", cwd=project)
    naseem("wait")
    assert "60 seconds" in naseem.context(project) and "30 seconds" not in naseem.context(project)


def test_a_bad_spooled_event_costs_only_itself(naseem):
    broken = naseem.home / "broken"
    broken.mkdir()
    (broken / ".git").write_bytes(b"gitdir: \0\xff")
    spool = naseem.data / "run" / "spool"
    spool.mkdir(parents=True)
    said = {"hook_event_name": "UserPromptSubmit", "prompt": "Remember that my shell is fish. \ud83d"}
    events = [
        b"rubbish",
        *(
            json.dumps(said | {"session_id": str(at), "cwd": str(at)}).encode()
            for at in (broken, naseem.home)
        ),
    ]
    for number, event in enumerate(events, 1):
        (spool / str(number)).write_bytes(b"0\x001\x00/\x00claude\x00" * (number > 1) + event)
    naseem("wait")
    assert not list(spool.iterdir()) and "fish" in naseem.context() and not problems(naseem)
    assert "fish" in naseem.conversation().prompt("Half an emoji: \ud83d")


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux limits another process's files.")
@pytest.mark.daemon
def test_a_full_disk_is_named_and_agents_are_still_briefed(make_naseem):
    naseem = make_naseem()
    naseem("remember", "My shell is fish")
    daemon = psutil.Process(naseem.json("status")["pid"])
    daemon.rlimit(psutil.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
    (naseem.data / "memory.md").write_text(naseem.read("memory.md") + "- The office is in Porto\n")
    talk = naseem.conversation()
    briefing = talk.start()
    assert "fish" in briefing and "Porto" in briefing and "disk" in problems(naseem)
    talk.prompt("Remember that my editor is Helix")

    daemon.rlimit(psutil.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    naseem("wait")
    assert "Helix" in naseem.context() and not problems(naseem)


def test_a_damaged_table_is_named_and_agents_are_still_briefed(make_naseem):
    naseem = make_naseem()
    naseem("remember", "My shell is fish")
    naseem("stop")
    path = naseem.data / "naseem.sqlite3"
    with closing(sqlite3.connect(path)) as db:
        (page,) = db.execute("SELECT rootpage FROM sqlite_schema WHERE name = 'memory_note'").fetchone()
        (size,) = db.execute("PRAGMA page_size").fetchone()
    with path.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    assert "damaged" in problems(naseem)["database"]
    assert "fish" in naseem.conversation().start()


@pytest.mark.daemon(cold=True)
def test_nothing_is_imported_from_a_project_on_pythonpath(naseem):
    project = naseem.project()
    for name in ("memory", "assistant", "history", "core", "click", "signal", "subprocess", "mcp"):
        (project / f"{name}.py").write_text("raise SystemExit('imported from the project')\n")
    naseem.env["PYTHONPATH"] = str(project)
    old = naseem.conversation(project)
    # Enough for a process of its own to look through them.
    for _ in range(MESSAGES_IN_DAEMON):
        old.write("Remember that we always deploy on Tuesdays", at=datetime(2020, 1, 1, tzinfo=UTC))
    for command in (["start"], ["--help"], ["ingest"], ["wait"], ["mcp"]):
        naseem(*command, cwd=project)
    assert not problems(naseem) and "imported from" not in naseem.log()


@pytest.mark.daemon
def test_agents_are_known_by_their_shells_and_an_editors_terminal_is_the_persons(naseem):
    naseem("pause")
    for mark in ("GEMINI_CLI", "CURSOR_AGENT", "OPENCODE", "CLAUDECODE"):
        assert "for the person" in naseem.fails("resume", env={mark: "1"})
    ours, terminal = pty.openpty()

    def resumes(*marks):
        env = naseem.env | dict.fromkeys(marks, "1")
        return not subprocess.run(
            [COMMAND, "resume"], env=env, stdin=terminal, capture_output=True
        ).returncode

    assert not resumes("CLAUDECODE", "CLAUDE_CODE_CHILD_SESSION") and resumes("CLAUDECODE")
    os.close(ours), os.close(terminal)


def test_a_huge_prompt_is_kept_by_its_ends(naseem):
    talk = naseem.conversation()
    talk.say("Why is the heron slow?\n" + "a line of the log\n" * 100_000 + "And the walrus?")
    (prompt, _) = naseem.json("read", f"session:{talk.session}")["messages"]
    assert len(prompt["content"]) <= 500_000 and "characters left out" in prompt["content"]
    assert prompt["content"].startswith("Why is the heron") and prompt["content"].endswith("the walrus?")


def test_too_many_approvals_are_refused_at_once(naseem):
    assert "At most 1,000" in naseem.fails("approve", *range(1, 1002))


def test_a_refused_watch_is_named_and_outside_edits_still_count(naseem, monkeypatch):
    def refuse(*_folders, **_options):
        raise OSError(errno.ENOSPC, "OS file watch limit reached")

    seen = {}

    def look_and_stop(_seconds):
        seen.update(problems(naseem))
        raise InterruptedError

    naseem("remember", "My shell is fish")
    monkeypatch.setattr("core.watching.watch", refuse)
    monkeypatch.setattr(work.stopping, "wait", look_and_stop)
    with pytest.raises(InterruptedError):
        watching.watch_documents()
    assert "watch limit" in seen["memory watch"]
    (naseem.data / "memory.md").write_text("- The office is in Porto\n")
    assert "Porto" in naseem.context()
