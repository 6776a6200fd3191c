"""The daemon: uvicorn on loopback, with the background jobs in the same process."""

import asyncio
import ctypes
import fcntl
import gc
import os
import socket
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from naseem_web import __version__
from naseem_web.client import lifecycle, wire

DEFAULT_PORT = 7437


def main(mode: str) -> int:
    folder = wire.data_folder()
    try:
        lock = _take_lock(Path(lifecycle.make_folders(folder)))
        if lock is None:
            return 0
        listener = _listen()
        _prepare(Path(folder))
    except wire.DaemonError as error:
        print(f"naseem: {error}", file=sys.stderr)
        return 1
    with lock:
        _end_with_the_folder(lock)
        asyncio.run(_serve(folder, listener, mode))
    return 0


def _take_lock(run: Path) -> BinaryIO | None:
    """None when another daemon has it. A client that only looks holds it for a moment, hence the retries."""
    lock = (run / "daemon.lock").open("a+b", buffering=0)
    for _ in range(20):
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            time.sleep(0.005)
            continue
        (run / "address").unlink(missing_ok=True)
        lock.truncate(0)
        lock.write(b"%d" % os.getpid())
        return lock
    return None


def _end_with_the_folder(lock: BinaryIO) -> None:
    """Once the data folder is deleted or moved no client finds this daemon, and the next starts another."""
    from core import work

    def check(hurry: bool) -> None:
        with suppress(OSError):
            if os.path.samestat(os.stat(lock.name), os.fstat(lock.fileno())):
                return
        with suppress(OSError):
            print("naseem: The data folder is gone, so the daemon stops.", file=sys.stderr)
        os._exit(1)

    work.add_job("data folder", check, ["files", "settings"], work.UNHURRIED)


def _listen() -> socket.socket:
    asked = os.environ.get("NASEEM_PORT", "")
    if asked and not (asked.isdecimal() and int(asked) < 65536):
        raise wire.DaemonError(f"NASEEM_PORT must be a port number, not {asked!r}.")
    try:
        listener = socket.create_server(("127.0.0.1", int(asked or DEFAULT_PORT)), backlog=512)
    except OSError as error:
        if asked:
            message = f"Port {asked} is in use or not allowed. Set NASEEM_PORT to another, or to 0 for any."
            raise wire.DaemonError(message) from error
        listener = socket.create_server(("127.0.0.1", 0), backlog=512)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _share_one_heap() -> None:
    """glibc gives each thread a heap of its own and never shrinks them: 45 MB after a few searches."""
    arena_max = -8
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(arena_max, 1)


def _prepare(folder: Path) -> None:
    import django

    _share_one_heap()

    # Start-up allocates much and frees little, and a conversation's first hook may be waiting.
    gc.disable()
    os.environ["DJANGO_SETTINGS_MODULE"] = "naseem_web.settings"
    django.setup()
    from naseem_web.startup import open_data_folder

    open_data_folder(folder)


async def _serve(folder: str, listener: socket.socket, mode: str) -> None:
    import uvicorn

    from core import work
    from core.files import write_atomically
    from naseem_web.asgi import application
    from naseem_web.live import relay_events

    port = listener.getsockname()[1]
    address = Path(folder, "run", "address")

    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await super().startup(sockets)
            gc.freeze()
            gc.enable()
            # A hook should not wait long for the interpreter while a background job computes.
            sys.setswitchinterval(0.001)
            relay_events(asyncio.get_running_loop())
            write_atomically(address, f"{os.getpid()} {port} {__version__}".encode())
            work.start()
            if mode in ("--announce", "--browser"):
                from naseem_web.client.local import announce

                threading.Thread(
                    target=announce, args=(folder, port, mode == "--browser"), daemon=True
                ).start()

        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            from memory.store import journal

            address.unlink(missing_ok=True)
            await super().shutdown(sockets)
            work.stop()
            journal.lock.acquire(timeout=2)
            # Threads still at work hold nothing that a crash would lose, so they are not waited for.
            os._exit(0)

    config = uvicorn.Config(
        application, lifespan="off", log_config=None, access_log=False, timeout_graceful_shutdown=2
    )
    await Server(config).serve([listener])


if __name__ == "__main__":
    sys.exit(main("".join(sys.argv[1:2])))
