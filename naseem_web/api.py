"""What the thin client calls. Plain ASGI, since Django's request cycle would double a hook's time."""

import asyncio
import logging
import sqlite3
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import click
import msgspec
from django.db import DatabaseError

from agents.senders import in_agent_shell
from assistant.calling import locate_caller
from assistant.tools import call_tool
from core.errors import NaseemError
from core.home import home
from core.llm import setup as model_setup
from memory.caller import Caller
from memory.terminal import Terminal
from naseem_web.client.wire import unpack
from naseem_web.commands import commands
from naseem_web.guard import Receive, Scope, Send, respond
from naseem_web.hooking import answer_hook, readable

log = logging.getLogger(__name__)

MAX_REQUEST_BYTES = 64 * 2**20
Emit = Callable[[bytes], None]


def run_command(caller: Caller, arguments: list[str], stdin: bytes, emit: Emit) -> None:
    terminal = Terminal(
        stdin,
        lambda stream, text: emit(stream + text.encode(errors="replace")),
        is_watched=bool(caller.environment.get("NASEEM_TTY")),
        caller=caller,
    )
    status = 0
    if caller.is_person:
        model_setup.adopt(caller.environment)
    try:
        with commands.make_context("naseem", arguments, obj=terminal) as context:
            commands.invoke(context)
    except click.exceptions.Exit as stop:
        status = stop.exit_code
    except click.exceptions.NoArgsIsHelpError as error:
        status = 2
        terminal.warn(f"naseem: Choose a command. See `{error.ctx.command_path} --help`.")
    except click.ClickException as error:
        status = error.exit_code
        terminal.warn(f"naseem: {error.format_message()}")
    except Exception as error:
        status = 1
        terminal.warn(f"naseem: {_explain(error)}")
    emit(b"x%d" % status)


def run_hook(caller: Caller, arguments: list[str], event: bytes, emit: Emit) -> None:
    emit(answer_hook(arguments[0], event, caller))


def run_tool(caller: Caller, arguments: list[str], payload: bytes, emit: Emit) -> None:
    try:
        name, *about = arguments
        if about:
            caller = locate_caller(caller, about[0], msgspec.json.decode(readable(about[1].encode())))
        answer = call_tool(name, msgspec.json.decode(readable(payload)), caller)
        emit(b"o" + answer.encode(errors="replace"))
    except Exception as error:
        emit(b"e" + _explain(error).encode(errors="replace"))


def _explain(error: Exception) -> str:
    if isinstance(error, NaseemError):
        return str(error)
    log.error("A request failed", exc_info=error)
    if isinstance(error, DatabaseError | sqlite3.OperationalError | OSError):
        return f"The data folder {home()} could not be used: {error}. Is the disk full? Run `naseem doctor`."
    return f"Something went wrong ({type(error).__name__}). Details are in {home()}/logs/naseem.log"


# Hooks have threads of their own, so that long commands never make a prompt wait.
_quick, _long = ThreadPoolExecutor(8), ThreadPoolExecutor(64)
_ROUTES = {"/api/run": (run_command, _long), "/api/tool": (run_tool, _long), "/api/hook": (run_hook, _quick)}


async def api(scope: Scope, receive: Receive, send: Send) -> None:
    if scope.get("method") != "POST" or scope["path"] not in _ROUTES:
        return await respond(send, 404, b"", [])
    body = bytearray()
    while True:
        message = await receive()
        body += message.get("body", b"")
        if len(body) > MAX_REQUEST_BYTES:
            return await respond(send, 413, b"", [])
        if not message.get("more_body"):
            break
    try:
        cwd, environment, arguments, payload = unpack(bytes(body))
    except ValueError:
        return await respond(send, 400, b"", [])
    handler, threads = _ROUTES[scope["path"]]
    loop = asyncio.get_running_loop()
    frames: asyncio.Queue[bytes | None] = asyncio.Queue()

    def emit(frame: bytes | None) -> None:
        loop.call_soon_threadsafe(frames.put_nowait, frame)

    hung_up = threading.Event()
    if handler is run_command:
        # With the body read, the next message comes when the client goes or the response ends.
        asyncio.ensure_future(receive()).add_done_callback(lambda _: hung_up.set())

    def handle() -> None:
        is_person = scope["role"] == "owner" and not in_agent_shell(environment)
        handler(Caller(cwd, environment, is_person, hung_up), arguments, payload, emit)

    handling = threads.submit(handle)
    handling.add_done_callback(lambda _: emit(None))
    frame = await frames.get()
    if frame is None and (error := handling.exception()):
        # Not a 200, so the hook keeps its event for another try.
        return await respond(send, 500, _explain(error).encode(), [])  # type: ignore[arg-type]
    await send({"type": "http.response.start", "status": 200})
    while frame is not None:
        await send({"type": "http.response.body", "body": frame, "more_body": True})
        frame = await frames.get()
    return await send({"type": "http.response.body"})
