"""Hook events as they arrive, live or from the spool. One that is bad costs only itself."""

import logging
import re
import sqlite3
from contextlib import suppress
from pathlib import Path

import msgspec
from django.db import DatabaseError

from assistant.hooks import brief_unrecorded, handle_hook
from core.home import home
from core.text.excerpts import LONGEST_MESSAGE, within_limit
from memory.caller import Caller
from naseem_web.client.wire import unpack

log = logging.getLogger(__name__)

# The disk or a database is at fault, and not the event.
STORAGE_ERRORS = (DatabaseError, sqlite3.Error)
# An escaped backslash and a whole pair are passed over, so that only half a pair is left to match.
_SURROGATE = re.compile(rb"(?i)(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f]\w\w")


def readable(payload: bytes) -> bytes:
    """The payload as valid UTF-8, which cannot hold the half emoji that JavaScript leaves in a cut text."""
    if b"\\ud" in payload or b"\\uD" in payload:
        payload = _SURROGATE.sub(lambda found: found[1] or rb"\ufffd", payload)
    return payload if payload.isascii() else payload.decode(errors="replace").encode()


def _shortened(payload: bytes) -> bytes:
    """The payload with a huge prompt cut down, so that no later step pays for its length."""
    if len(payload) > LONGEST_MESSAGE:
        with suppress(msgspec.DecodeError):
            event = msgspec.json.decode(payload, type=dict)
            if isinstance(event.get("prompt"), str):
                return msgspec.json.encode(event | {"prompt": within_limit(event["prompt"])})
    return payload


def answer_hook(agent: str, payload: bytes, caller: Caller) -> bytes:
    payload = _shortened(readable(payload))
    try:
        return handle_hook(agent, payload, caller.environment)
    except STORAGE_ERRORS as error:
        if (briefing := brief_unrecorded(agent, payload, caller.environment)) is None:
            raise
        log.error("A conversation starts unrecorded: %s", error)
        return briefing


def replay_spool(hurry: bool) -> None:
    """Events that the client left on disk while the daemon was down or slow."""
    for path in sorted(_spool().glob("[0-9]*")):
        try:
            _, environment, arguments, event = unpack(path.read_bytes())
            handle_hook(
                arguments[0], _shortened(readable(event)), environment, missed_at=path.stat().st_mtime
            )
        except STORAGE_ERRORS:
            raise
        except Exception as error:
            # Its turn is still read from the transcript.
            log.error("The spooled event %s was dropped: %r", path.name, error)
        path.unlink(missing_ok=True)


def _spool() -> Path:
    return home() / "run" / "spool"
