"""The harness's Naseem with the daemon's part played by this process: same files, databases and commands.

Jobs run only on `naseem("wait")`, and nothing watches files. A test that needs a socket, a watcher or a
crash is marked `daemon`, and one that uses `page` gets a daemon by itself.
"""

import logging
import os
import subprocess
from contextlib import ExitStack, chdir, contextmanager
from unittest import mock

import httpx2
from django.core.wsgi import get_wsgi_application
from django.db import connection, connections

from agents.senders import in_agent_shell
from core import state
from memory.caller import Caller
from naseem_web import api
from naseem_web.client import entry, lifecycle, wire
from naseem_web.startup import open_data_folder
from tests.harness import Naseem


@contextmanager
def _environment(variables):
    """Sets only what differs, which takes a fraction of the time of `mock.patch.dict`."""

    def change(old, new):
        for name in old.keys() - new.keys():
            del os.environ[name]
        os.environ.update(new.items() - old.items())

    change(before := os.environ.copy(), variables)
    try:
        yield
    finally:
        change(os.environ.copy(), before)


class InProcess(Naseem):
    # A process has one data folder open. Turning to another closes it, as stopping its daemon would.
    _open_one = None

    def open(self):
        """After this a test may call the packages' functions, and use Django's `client`."""
        if InProcess._open_one is self:
            return
        if InProcess._open_one:
            InProcess._open_one.close()
        with _environment(self.env):
            environment = lifecycle.daemon_environment(str(self.data))
        # Playwright keeps an event loop in this thread, which Django takes for asynchronous code.
        environment["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
        self._closing = ExitStack()
        InProcess._open_one = self
        self._closing.enter_context(_environment(environment))
        self._closing.enter_context(
            mock.patch.dict(connection.settings_dict, NAME=self.data / "naseem.sqlite3")
        )
        self._closing.enter_context(mock.patch.object(logging.root, "handlers", []))
        state.release()
        lifecycle.make_folders(str(self.data))
        open_data_folder(self.data)

    def close(self):
        if InProcess._open_one is self:
            InProcess._open_one = None
            for handler in logging.root.handlers:
                handler.close()
            connections.close_all()
            state.release()
            self._closing.close()

    kill = close

    def run(self, *arguments, cwd=None, stdin="", env=None, check=True):
        arguments = [*map(str, arguments)]
        output = {b"o": b"", b"e": b"", b"x": b""}

        def collect(frame):
            output[frame[:1]] += frame[1:]

        if arguments[0] == "stop":
            self.close()
        elif arguments[0] == "start":
            self.open()
        elif arguments[0] == "hook":
            self._call(api.run_hook, arguments[2:3], stdin, cwd, env, lambda reply: collect(b"o" + reply))
        else:
            assert arguments[0] not in entry.LOCAL_COMMANDS, "Mark this test `daemon`."
            self._call(api.run_command, arguments, stdin, cwd, env, collect)
        done = subprocess.CompletedProcess(
            arguments, int(output[b"x"] or 0), output[b"o"].decode(), output[b"e"].decode()
        )
        assert not check or done.returncode == 0, done.stderr + self.log()
        return done

    def _call(self, handler, arguments, stdin, cwd, env, emit):
        self.open()
        with (
            _environment(self.env | (env or {})),
            mock.patch.object(os, "isatty", lambda _: False),
            chdir(cwd or self.home),
        ):
            request = wire.pack(arguments, stdin.encode())
        folder, environment, arguments, payload = wire.unpack(request)
        is_person = handler is api.run_command and not in_agent_shell(environment)
        handler(Caller(folder, environment, is_person), arguments, payload, emit)

    @contextmanager
    def web(self):
        """The pages without the guard, which has tests of its own."""
        self.open()
        transport = httpx2.WSGITransport(get_wsgi_application())
        with httpx2.Client(base_url="http://127.0.0.1", transport=transport) as client:
            client.get("/", follow_redirects=True)
            client.headers["X-CSRFToken"] = next(v for name, v in client.cookies.items() if "csrf" in name)
            yield client
