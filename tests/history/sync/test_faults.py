"""Remotes that refuse, vanish or hold odd files, and a daemon that dies."""

import itertools
import shutil

import pytest

from naseem_web.client.wire import is_running
from tests.harness import eventually
from tests.history.sync.steps import edit, inbox, sync, write


def test_a_refusing_or_emptied_remote_loses_nothing(laptop, desktop, remote):
    write(laptop, "memory.md", "# Memory\n\n- One\n")
    sync(laptop, desktop)
    edit(laptop, "memory.md", "- One\n", "- Two\n")
    hook = remote / "hooks" / "pre-receive"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text("#!/bin/sh\necho 'pushes are frozen' >&2\nexit 1\n")
    hook.chmod(0o755)
    assert "pushes are frozen" in laptop.fails("sync")
    hook.unlink()
    sync(laptop, desktop)
    assert desktop.read("memory.md") == "# Memory\n\n- Two\n"

    shutil.rmtree(remote)
    assert str(remote) in laptop.fails("sync")
    laptop.git(remote.parent, "init", "-q", "--bare", remote)
    assert "nothing was removed" in laptop.run("sync").stderr
    sync(desktop)
    assert laptop.read("memory.md") == desktop.read("memory.md") == "# Memory\n\n- Two\n"

    assert "person" in laptop.fails("sync", env={"CLAUDECODE": "1"})
    assert "https or ssh" in laptop.fails("remote", "add", "other", "ext::true")
    assert "already" in laptop.fails("remote", "add", "origin", laptop.home)
    code = laptop.project()
    (code / "main.py").touch()
    laptop.git(code, "add", ".")
    laptop.git(code, "commit", "-m", "Start")
    laptop("remote", "add", "code", code)
    assert "other work" in laptop.fails("sync", "code")


@pytest.mark.daemon
def test_only_known_files_come_in_and_one_bad_file_stops_nothing(laptop, remote):
    sync(laptop)
    settings = laptop.read("config.toml")
    laptop.git(laptop.home, "clone", "-q", remote, "copy")
    copy = laptop.home / "copy"
    for name in (
        "config.toml",
        "run/owner.token",
        "@1/memory.md",
        "personas/.hidden.md",
        f"commits/{'0' * 64}.json",
    ):
        (copy / name).parent.mkdir(exist_ok=True)
        (copy / name).write_text("- From elsewhere\n")
    (copy / "personas" / "link.md").symlink_to("../config.toml")
    (copy / "lessons.md").write_text("- café", encoding="utf-16")
    (copy / "memory.md").write_text("# Memory\n\n- Typed on the web\n")
    laptop.git(copy, "add", ".")
    laptop.git(copy, "commit", "-m", "Edit by hand")
    laptop.git(copy, "push")
    (laptop.data / "USER.md").write_bytes(b"- Name: Ren\xe9e\n")

    warnings = laptop.run("sync").stderr
    assert all(name in warnings for name in ("personas/link.md", "lessons.md", "USER.md", "00000000"))
    assert "Typed on the web" in laptop.context()
    assert laptop.read("config.toml") == settings
    assert not (laptop.data / "personas").exists()
    assert not (laptop.data / "@1").exists()
    assert laptop.git(remote, "show", "trunk:USER.md") == "# User\n"


def wrap_git(machine, tmp_path, body):
    """Put a script in front of the git that this machine's daemon runs."""
    script = tmp_path / "bin" / "git"
    script.parent.mkdir()
    script.write_text(f"#!/bin/sh\nreal={shutil.which('git')}\n{body}")
    script.chmod(0o755)
    machine("stop")
    machine.env["PATH"] = f"{script.parent}:{machine.env['PATH']}"


def test_a_push_that_loses_a_race_merges_and_tries_again(laptop, desktop, remote, tmp_path):
    sync(laptop, desktop)
    write(desktop, "memory.md", "# Memory\n\n- Desk\n")
    sync(desktop)
    desktop_tip = laptop.git(remote, "rev-parse", "trunk").strip()
    laptop.git(remote, "update-ref", "refs/heads/trunk", "trunk~1")
    race = f'$real --git-dir="{remote}" update-ref refs/heads/trunk {desktop_tip}'
    wrap_git(laptop, tmp_path, f'case "$*" in *" push "*) {race};; esac\nexec $real "$@"\n')
    write(laptop, "memory.md", "# Memory\n\n- Lap\n")
    sync(laptop, desktop)
    assert laptop.read("memory.md") == desktop.read("memory.md") == "# Memory\n\n- Desk\n- Lap\n"


@pytest.mark.daemon
def test_a_daemon_killed_at_any_step_loses_nothing(laptop, desktop, tmp_path):
    countdown = tmp_path / "countdown"
    countdown.write_text("0")
    # The steps are just before and just after each git command. Its parent is this test's daemon.
    wrap_git(
        laptop,
        tmp_path,
        f'step() {{ read left < "{countdown}"; left=$((left - 1)); echo $left > "{countdown}"\n'
        "  if [ $left = 0 ]; then kill -9 $PPID; exit 1; fi; }\n"
        'step; $real "$@"; status=$?; step; exit $status\n',
    )
    write(laptop, "memory.md", "# Memory\n\n- theirs0\n- ours0\n")
    sync(laptop, desktop)

    for step in itertools.count(1):
        edit(desktop, "memory.md", f"- theirs{step - 1}\n", f"- theirs{step}\n")
        sync(desktop)
        edit(laptop, "memory.md", f"- ours{step - 1}\n", f"- ours{step}\n- regretted\n")
        countdown.write_text(str(step))
        survived = laptop.run("sync", check=False).returncode == 0
        countdown.write_text("0")
        if not survived:
            eventually(lambda: not is_running(str(laptop.data)))
        # Whether or not the push arrived, what is deleted now must stay deleted.
        edit(laptop, "memory.md", "- regretted\n", "")
        sync(laptop, desktop)
        for machine in (laptop, desktop):
            assert sorted(machine.read("memory.md").splitlines()[2:]) == [f"- ours{step}", f"- theirs{step}"]
        if survived:
            break
    assert step > 15
    assert not inbox(laptop)
