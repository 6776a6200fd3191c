"""Finding the daemon and talking to it: one HTTP request, answered in chunks."""

import _socket
import fcntl
import os
import sys

from naseem_web import __version__

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# With those that the daemon lists in `run/variables`, which are the agents' own.
_PASSED_ON = ("NASEEM_", "HOME", "PATH", "XDG_CONFIG_HOME", "SSH_AUTH_SOCK")


class DaemonError(Exception):
    pass


def data_folder() -> str:
    if sys.platform == "darwin":
        default = "~/Library/Application Support/Naseem"
    else:
        default = (os.environ.get("XDG_DATA_HOME") or "~/.local/share") + "/Naseem"
    return os.path.realpath(os.path.expanduser(os.environ.get("NASEEM_HOME") or default))


def read_run_file(folder: str, name: str) -> str:
    with open(f"{folder}/run/{name}", "rb", buffering=0) as file:
        return file.read().decode()


def is_running(folder: str) -> bool:
    """The daemon holds this lock for its life. A pid or a port could be someone else's by now."""
    try:
        with open(f"{folder}/run/daemon.lock", "rb", buffering=0) as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except OSError:
        pass
    return False


def address(folder: str) -> tuple[int, int, bool] | None:
    """The pid and port of the daemon once it is ready, and whether it is as new as this client."""
    if not is_running(folder):
        return None
    try:
        pid, port, version = read_run_file(folder, "address").split()
    except (OSError, ValueError):
        return None
    theirs, ours = ([int(part) for part in each.split(".")] for each in (version, __version__))
    return int(pid), int(port), theirs >= ours


def current_port(folder: str) -> int | None:
    found = address(folder)
    return found[1] if found and found[2] else None


def terminal_variables() -> dict[str, str]:
    """Whether there is a terminal at all, and whether progress can be shown in it."""
    found = {"NASEEM_IN_TERMINAL": any(map(os.isatty, (0, 1, 2))), "NASEEM_TTY": os.isatty(2)}
    return {name: "1" for name in found if found[name]}


def pack(arguments: list[str], payload: bytes) -> bytes:
    """The working folder, environment, arguments and payload, parted by NUL. json is slow to import."""
    try:
        listed = set(read_run_file(data_folder(), "variables").split())
    except OSError:
        listed = set()
    names = [name for name in os.environ if name in listed or name.startswith(_PASSED_ON)]
    passed = {name: os.environ[name] for name in names} | terminal_variables()
    environment = [f"{name}={value}" for name, value in passed.items()]
    try:
        cwd = os.getcwd()
    except FileNotFoundError:
        cwd = ""
    fields = [str(len(environment)), str(len(arguments)), cwd, *environment, *arguments, ""]
    return os.fsencode("\0".join(fields)) + payload


def unpack(request: bytes) -> tuple[str, dict[str, str], list[str], bytes]:
    variables, arguments, rest = request.split(b"\0", 2)
    *fields, payload = rest.split(b"\0", 1 + int(variables) + int(arguments))
    cwd, *texts = (field.decode(errors="replace") for field in fields)
    environment = dict(text.split("=", 1) for text in texts[: int(variables)])
    return cwd, environment, texts[int(variables) :], payload


def exchange(
    folder: str, port: int, route: str, request: bytes, as_person: bool = False
) -> "Iterator[bytes]":
    token = read_run_file(folder, "owner.token" if as_person else "agent.token")
    head = (
        f"POST /api/{route} HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nAuthorization: Bearer {token}\r\n"
        f"Content-Length: {len(request)}\r\nConnection: close\r\n\r\n"
    )
    connection = _socket.socket()
    try:
        # As bytes, the host skips the idna codec, which is slow to import.
        connection.connect((b"127.0.0.1", port))
        connection.sendall(head.encode() + request)
        with open(connection.fileno(), "rb", closefd=False) as answer:
            status = answer.readline()
            if b" 200 " not in status:
                raise DaemonError(
                    f"The daemon did not take the request ({status[9:].decode().strip() or 'it stopped'})."
                )
            while answer.readline().strip():
                pass
            while size := int(answer.readline().strip() or b"0", 16):
                yield answer.read(size + 2)[:-2]
    finally:
        connection.close()


def write_all(descriptor: int, content: bytes) -> None:
    with open(descriptor, "wb", closefd=False) as stream:
        stream.write(content)
