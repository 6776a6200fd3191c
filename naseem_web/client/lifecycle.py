"""Starting and stopping the one daemon of a data folder."""

import fcntl
import os
import signal
import subprocess
import sys
import time

from naseem_web.client import wire

# The layout of the data folder. A release that changes it raises this, and migrates older folders.
FORMAT_VERSION = 1
START_TIMEOUT = 60.0
STOP_TIMEOUT = 8.0
# -P and -E: nothing is imported from the working folder or a project's PYTHONPATH.
DAEMON = [sys.executable, "-P", "-E", "-m", "naseem_web.daemon"]
_ONE_CALLER_ONLY = ("NASEEM_SESSION", "NASEEM_OFF", "NASEEM_PERSONA", "GIT_DIR")


def make_folders(folder: str) -> str:
    """Returns the folder of tokens and locks. A data folder from a newer release is refused, untouched."""
    try:
        with open(f"{folder}/format-version") as file:
            found = file.read().strip()
    except OSError:
        found = ""
    if found.isdecimal() and int(found) > FORMAT_VERSION:
        raise wire.DaemonError(f"{folder} was written by a newer Naseem. Upgrade Naseem to open it.")
    try:
        os.makedirs(folder, mode=0o700, exist_ok=True)
        os.makedirs(f"{folder}/run/spool", exist_ok=True)
        os.chmod(folder, os.stat(folder).st_mode & 0o700)
    except OSError as error:
        raise wire.DaemonError(f"The data folder {folder} cannot be used: {error.strerror}.") from error
    return f"{folder}/run"


def daemon_environment(folder: str) -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if not name.startswith(_ONE_CALLER_ONLY)}
    return kept | {"NASEEM_HOME": folder}


def in_agent_shell() -> bool:
    """Whether an agent runs this local command. The import is late, since the hook loads this module too."""
    from agents import senders

    return senders.in_agent_shell({**os.environ, **wire.terminal_variables()})


def start_daemon(folder: str) -> int:
    """Returns the port. Of many clients at once, one starts the daemon and the others wait here."""
    with open(f"{make_folders(folder)}/start.lock", "wb") as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        child = None
        deadline = time.monotonic() + START_TIMEOUT
        while (port := wire.current_port(folder)) is None:
            if child and child.poll():
                last_line = wire.read_run_file(folder, "start.log").strip().rpartition("\n")[2]
                raise wire.DaemonError(last_line.removeprefix("naseem: ") or "The daemon could not start.")
            if time.monotonic() > deadline:
                raise wire.DaemonError(f"The daemon did not start in time. See {folder}/logs/naseem.log")
            if wire.address(folder) and not wire.current_port(folder):
                stop_daemon(folder)
            if (child is None or child.returncode == 0) and not wire.is_running(folder):
                child = _spawn(folder)
            time.sleep(0.01)
        return port


def start_in_background(folder: str) -> None:
    """For the hook, which cannot wait. An outdated daemon is asked to stop; the next event replaces it."""
    make_folders(folder)
    if not wire.is_running(folder):
        _spawn(folder)
    elif (found := wire.address(folder)) and not found[2]:
        os.kill(found[0], signal.SIGTERM)


def stop_daemon(folder: str) -> bool:
    """False when none was running."""
    if not wire.is_running(folder):
        return False
    deadline = time.monotonic() + STOP_TIMEOUT
    asked = False
    while wire.is_running(folder):
        overdue = time.monotonic() > deadline
        if (pid := wire.read_run_file(folder, "daemon.lock")) and (overdue or not asked):
            asked = True
            try:
                os.kill(int(pid), signal.SIGKILL if overdue else signal.SIGTERM)
            except ProcessLookupError:
                break
        time.sleep(0.01)
    return True


def sign_in_url(folder: str, port: int) -> str:
    return f"http://127.0.0.1:{port}/sign-in/?token={wire.read_run_file(folder, 'dashboard.token')}"


def open_dashboard(folder: str, port: int) -> bool:
    """Goes through a private file, since other users can read a browser's command line."""
    import webbrowser
    from pathlib import Path

    page = Path(folder, "run", "open.html")
    page.write_text(f'<meta http-equiv="refresh" content="0;url={sign_in_url(folder, port)}">')
    return webbrowser.open(page.as_uri())


def _spawn(folder: str) -> "subprocess.Popen[bytes]":
    with open(f"{folder}/run/start.log", "wb") as log:
        return subprocess.Popen(
            DAEMON,
            cwd=folder,
            env=daemon_environment(folder),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
