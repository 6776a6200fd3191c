"""Calling the daemon, which is started first if need be."""

import time

from naseem_web.client.wire import DaemonError, current_port, exchange

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


def ready_port(folder: str) -> int:
    """Starts the daemon when it is down or older than this client. Pack a request after this."""
    if port := current_port(folder):
        return port
    from naseem_web.client.lifecycle import start_daemon

    return start_daemon(folder)


def call(folder: str, route: str, request: bytes, as_person: bool = False) -> "Iterator[bytes]":
    """Like `exchange`, starting the daemon first when it is down or older than this client."""
    for tries_left in range(20, -1, -1):
        port = ready_port(folder)
        try:
            yield from exchange(folder, port, route, request, as_person)
            return
        except OSError as error:
            # Refused means never received: that address was a daemon's that has just ended.
            if not (tries_left and isinstance(error, ConnectionRefusedError)):
                raise DaemonError(f"The daemon did not answer: {error.strerror}. Try again.") from error
        time.sleep(0.05)
