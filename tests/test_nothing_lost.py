import itertools
import resource
import sys

import psutil
import pytest

from benchmarks.crashes import run_trial


def crash_at_each_step(naseem, act):
    """Yields after each crash, and ends when `act` gets through with none."""
    naseem.kill()
    naseem.start(prelude="tests.crashing_daemon")
    for step in itertools.count(1):
        naseem("wait")
        (naseem.data / "crash-at").write_text(str(step))
        survived = act().returncode == 0
        (naseem.data / "crash-at").unlink()
        naseem.kill()
        if survived:
            assert step > 5
            return
        naseem.start(prelude="tests.crashing_daemon")
        naseem("wait")
        assert not list(naseem.root.rglob(".naseem-staged-*"))
        yield


@pytest.mark.daemon
def test_a_fact_is_filed_once_wherever_the_daemon_dies(naseem):
    def remember():
        return naseem.run("remember", "My shell is fish", "--scope", "general", check=False)

    for _ in crash_at_each_step(naseem, remember):
        assert naseem.read("memory.md") == "# Memory\n\n- My shell is fish\n"
        added = naseem.json("changes")[0]
        assert added["summary"].startswith("Added") and not added["undone"]
        naseem("undo", added["id"])


@pytest.mark.daemon
def test_an_apply_across_two_files_is_whole_or_absent_wherever_the_daemon_dies(naseem):
    project = naseem.project("shop")
    general, own = naseem.data / "memory.md", project / "naseem/memory.md"
    general.write_text("# Memory\n\n- My shell is fish\n- My shell is fish\n")
    with general.open("a") as file:
        file.write("\n## Project: shop\n\n- The queue is RabbitMQ\n")
    naseem("remember", "Invoices are stored in S3", "--scope", "project", cwd=project)
    before = general.read_bytes(), own.read_bytes()
    assert len(naseem.json("tidy")) == 2

    def approve():
        return naseem.run("approve", *(each["id"] for each in naseem.json("inbox")), check=False)

    for _ in crash_at_each_step(naseem, approve):
        assert (general.read_bytes(), own.read_bytes()) == before
    assert "RabbitMQ" in own.read_text() and "RabbitMQ" not in general.read_text()


@pytest.mark.daemon
def test_random_kills_under_eight_writers_and_an_editor(naseem):
    result = run_trial(naseem, kills=5)
    assert result["acknowledged"] and not (result["lost"] or result["doubled"] or result["torn"]), result


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux can limit a running process.")
@pytest.mark.daemon
def test_a_full_disk_gives_a_clear_message_and_recovers(naseem):
    naseem("remember", "My shell is fish", "--scope", "general")
    naseem("wait")
    daemon = psutil.Process(naseem.json("status")["pid"])
    daemon.rlimit(resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
    assert "disk" in naseem.fails("remember", "My editor is Helix", "--scope", "general")
    assert "fish" in naseem.conversation().start() + naseem.read("memory.md")
    daemon.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
    naseem("remember", "My editor is Helix", "--scope", "general")
    assert naseem.read("memory.md") == "# Memory\n\n- My shell is fish\n- My editor is Helix\n"
    (naseem.data / "logs/naseem.log").write_text("")


def test_a_line_that_an_editor_writes_into_a_file_already_replaced_is_kept(naseem):
    naseem("remember", "My shell is fish", "--scope", "general")
    with (naseem.data / "memory.md").open("a") as slow_editor:
        naseem("remember", "The printer is upstairs", "--scope", "general")
        slow_editor.write("- The scanner is broken\n")
    naseem("wait")
    naseem("wait")
    assert naseem.read("memory.md").count("The scanner is broken") == 1


@pytest.mark.daemon
def test_such_a_line_is_kept_though_the_daemon_dies_as_it_replaces_the_file(naseem):
    naseem("remember", "My shell is fish", "--scope", "general")
    lines = []

    def remember_beside_an_editor():
        with (naseem.data / "memory.md").open("a") as editor:
            fact = f"Shelf {len(lines)} holds the maps"
            done = naseem.run("remember", fact, "--scope", "general", check=False)
            lines.append(f"- Locker {len(lines)} is empty\n")
            editor.write(lines[-1])
        return done

    for _ in crash_at_each_step(naseem, remember_beside_an_editor):
        assert [naseem.read("memory.md").count(line) for line in lines] == [1] * len(lines)
