"""A process that has done a daemon's importing and compiling once, and forks a daemon for each request.

A request is a line of JSON on standard input, and its answer is the new daemon's pid.
"""

import gc
import importlib
import json
import os
import sys
import tempfile
import time
import traceback
from contextlib import contextmanager, suppress
from functools import cache
from unittest import mock

import django
from django.conf import settings
from django.db import connection

from naseem_web import daemon
from naseem_web.client import lifecycle
from naseem_web.tokens import cookie_name

SERVER_MODULES = (
    "a2wsgi",
    "channels.routing",
    "naseem_web.live",
    "studio.chat.stream",
    "uvicorn.lifespan.off",
    "uvicorn.protocols.http.auto",
    "uvicorn.protocols.websockets.auto",
)
# Seconds for which a daemon lets transcripts settle. Tests would only wait them out.
PAUSES = ("history.incoming.follow.GATHER_SECONDS", "assistant.first_minute.offering.QUIET_SECONDS")


@contextmanager
def rehearsal():
    from tests.in_process import InProcess

    with tempfile.TemporaryDirectory() as root:
        naseem = InProcess(root)
        yield naseem
        naseem("stop")
    # Otherwise each daemon's first collection would copy all of this process's memory.
    gc.collect()
    gc.freeze()


def rehearse_a_turn():
    for name in SERVER_MODULES:
        importlib.import_module(name)
    with rehearsal() as naseem:
        conversation = naseem.conversation(naseem.project())
        conversation.start()
        conversation.say("We use pnpm here, not npm", calls=[("npm ci", "failed", True), ("pnpm i", "ok")])
        naseem("search", "pnpm")
        with naseem.web() as web:
            for view in ("recent", "inbox", "memory", "lessons", "skills", "history", "chat", "settings"):
                web.get(f"/{view}/")


@cache
def rehearse_a_model_call(provider):
    from tests.model_server import ModelServer

    model = ModelServer()
    model.otherwise = "Fine."
    with rehearsal() as naseem:
        naseem.env |= model.environment(provider)
        naseem("ask", "Why?")
    model.stop()


def become_daemon(environment, prelude):
    """As `lifecycle` would start one, with the settings that were read from the environment made anew."""
    folder = environment["NASEEM_HOME"]
    os.setsid()
    os.chdir(folder)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    log = os.open("run/start.log", os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
    os.dup2(log, 1)
    os.dup2(log, 2)
    with mock.patch.dict(os.environ, environment, clear=True):
        environment = lifecycle.daemon_environment(folder)
    os.environ.clear()
    os.environ.update(environment)
    time.tzset()
    tempfile.tempdir = None
    settings.CSRF_COOKIE_NAME = cookie_name("csrf")
    connection.settings_dict["NAME"] = f"{folder}/naseem.sqlite3"
    if prelude:
        importlib.import_module(prelude)
    daemon.main("")


def serve():
    gc.disable()
    os.environ["DJANGO_SETTINGS_MODULE"] = "naseem_web.settings"
    django.setup()
    for pause in PAUSES:
        mock.patch(pause, 0.2).start()
    rehearse_a_turn()
    for line in sys.stdin:
        environment, provider, prelude = json.loads(line)
        if provider:
            rehearse_a_model_call(provider)
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
        if pid := os.fork():
            print(pid, flush=True)
            continue
        try:
            become_daemon(environment, prelude)
        except BaseException:
            traceback.print_exc()
        os._exit(1)
    os._exit(0)


if __name__ == "__main__":
    serve()
