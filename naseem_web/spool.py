"""Hook events that the client left on disk while the daemon was down or slow."""

from contextlib import suppress

from assistant.hooks import handle_hook
from core.home import home
from naseem_web.client.wire import unpack


def replay_spool(hurry: bool) -> None:
    for path in sorted((home() / "run" / "spool").glob("[0-9]*")):
        with suppress(ValueError):
            _, environment, arguments, event = unpack(path.read_bytes())
            handle_hook(arguments[0], event, environment, missed_at=path.stat().st_mtime)
        path.unlink()
