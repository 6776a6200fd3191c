import os
import signal
import socket
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from tests.harness import COMMAND

# For a hook that is meant to run out of time.
HASTY = {"NASEEM_HOOK_SECONDS": ""}


def daemons(naseem):
    found = psutil.process_iter(["cmdline", "cwd"])
    return [
        p for p in found if p.info["cwd"] == str(naseem.data) and "naseem_web.daemon" in p.info["cmdline"]
    ]


@pytest.mark.daemon(cold=True)
def test_twenty_clients_start_one_daemon_and_a_killed_one_is_replaced(naseem):
    seen = []
    for _ in range(2):
        with ThreadPoolExecutor(20) as pool:
            (pid,) = set(pool.map(lambda _: naseem.json("status")["pid"], range(20)))
        assert [each.pid for each in daemons(naseem)] == [pid]
        seen.append(pid)
        naseem.kill()
    assert seen[0] != seen[1]


@pytest.mark.daemon(cold=True)
def test_the_hook_ends_quietly_whatever_is_wrong_and_the_turn_is_filed_later(naseem):
    down = naseem.conversation()
    down.write("My name is Dana.")
    assert down.hook("Stop") == {}
    naseem("wait")

    pid = naseem.json("status")["pid"]
    os.kill(pid, signal.SIGSTOP)
    hung = naseem.conversation(agent="codex", env=HASTY)
    hung.write("I live in Leeds.")
    assert hung.hook("Stop") == {}
    naseem.kill()
    naseem("wait")

    with closing(sqlite3.connect(naseem.data / "naseem.sqlite3")) as locker:
        locker.execute("BEGIN IMMEDIATE")
        locked = naseem.conversation(env=HASTY)
        locked.write("I speak French.")
        assert locked.hook("Stop") == {}
    naseem("wait")
    assert all(word in naseem.read("USER.md") for word in ("Dana", "Leeds", "French"))

    for garbage in (
        "",
        "{not json",
        "[]",
        '{"hook_event_name": 3}',
        '{"hook_event_name": "Stop", "cwd": "\\u0000"}',
    ):
        for arguments in (["--agent", "claude"], ["--agent", "nobody"], ["--nonsense"]):
            done = naseem.run("hook", *arguments, stdin=garbage)
            assert done.stdout + done.stderr == ""
    unusable = naseem.run("hook", "--agent", "claude", stdin="{}", env={"NASEEM_HOME": "/dev/null/data"})
    assert unusable.stdout + unusable.stderr == ""
    with subprocess.Popen(
        [COMMAND, "hook", "--agent", "claude"], env=naseem.env | HASTY, stdin=subprocess.PIPE
    ) as hook:
        assert hook.wait(timeout=30) == 0


@pytest.mark.daemon(cold=True)
def test_an_older_daemon_is_replaced(naseem):
    pid = naseem.json("status")["pid"]
    address = naseem.data / "run/address"
    address.write_text(address.read_text().rpartition(" ")[0] + " 0.0.1")
    assert naseem.json("status")["pid"] != pid


def test_nothing_is_imported_from_the_project(naseem):
    project = naseem.project()
    (project / "django.py").write_text("raise SystemExit('imported from the project')")
    assert naseem.json("status", cwd=project, env={"PYTHONPATH": "."})["project"] == str(project)


@pytest.mark.daemon(cold=True)
def test_a_busy_port_is_named(naseem):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        assert f"Port {port} is in use" in naseem.fails("start", env={"NASEEM_PORT": port})


@pytest.mark.daemon(cold=True)
def test_a_data_folder_from_a_newer_release_is_refused_untouched(naseem):
    (naseem.data / "format-version").write_text("99\n")
    before = sorted(naseem.data.rglob("*"))
    assert "newer Naseem" in naseem.fails("status")
    assert naseem.conversation().start() == ""
    assert sorted(naseem.data.rglob("*")) == before


def test_the_database_is_backed_up_before_a_migration(naseem):
    naseem("remember", "My name is Dana")
    naseem("stop")
    manage = [sys.executable, Path(__file__).parents[2] / "manage.py"]
    subprocess.run([*manage, "makemigrations", "--check", "--dry-run"], env=naseem.env, check=True)
    subprocess.run([*manage, "migrate", "assistant", "zero"], env=naseem.env, check=True)
    assert "Dana" in naseem.conversation().start() + naseem.context()
    (backup,) = naseem.data.glob("naseem.before-migration-*")
    with closing(sqlite3.connect(backup)) as database:
        assert database.execute("SELECT count(*) FROM memory_change").fetchone() == (1,)


@pytest.mark.daemon(cold=True)
def test_serve_runs_in_the_foreground_and_a_second_one_only_points_to_it(naseem):
    with subprocess.Popen(
        [COMMAND, "--no-browser"], env=naseem.env, stdout=subprocess.PIPE, text=True
    ) as first:
        assert "is running at http://127.0.0.1:" in first.stdout.readline()
        assert naseem.json("status")["pid"] == first.pid
        assert "is running at" in naseem("serve", "--no-browser")
        first.send_signal(signal.SIGINT)
        assert first.wait(timeout=30) == 0


def test_errors_are_one_line_and_stored_text_cannot_steer_the_terminal(naseem):
    assert "No such command" in naseem.fails("nonsense")
    assert "not a valid integer" in naseem.fails("undo", "x")
    assert "no text" in naseem.fails("remember", " ")
    assert "limit" in naseem.fails("note", "x " * 20_000)
    (naseem.data / "memory.md").write_text("- Title \x1b]0;changed\x07 bar\n")
    assert "\x1b" not in naseem("context") + naseem("search", "title") + naseem("changes")
    assert naseem.json("inbox") == []
