"""The harness's Naseem with real processes, whose daemon is forked from a warm one instead of started anew.

That takes a tenth of the time. A test of starting itself is marked `daemon(cold=True)`.
"""

import json
import subprocess
import sys
import threading
from pathlib import Path

from naseem_web.client import lifecycle, wire
from tests.harness import Naseem, eventually, is_gone

_NEED_NO_DAEMON = ("stop", "serve", "service", "demo", "-")


class DaemonParent:
    """Our end of `daemon_parent.py`, which is started when it is first needed."""

    def __init__(self, environment):
        self._environment, self._process = environment, None

    def fork(self, environment, provider, prelude):
        self._process = self._process or subprocess.Popen(
            [sys.executable, "-m", "tests.daemon_parent"],
            cwd=Path(__file__).parents[1],
            env=self._environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        print(json.dumps([environment, provider, prelude]), file=self._process.stdin, flush=True)
        return int(self._process.stdout.readline())

    def end(self):
        if self._process:
            self._process.communicate()


class Forked(Naseem):
    def __init__(self, root, embeddings, parent, provider):
        """`provider` is the kind of model that is likely to be called, if any."""
        super().__init__(root, embeddings)
        self._parent, self._provider, self._starting = parent, provider, threading.Lock()

    def start(self, env=None, prelude=""):
        """`prelude` is a module for the daemon to import first. If it fails, the next client says why."""
        folder, environment = str(self.data), self.env | (env or {})
        provider = environment.get("NASEEM_MODEL", "").startswith("anthropic:") and "anthropic"
        with self._starting:
            if not wire.is_running(folder):
                lifecycle.make_folders(folder)
                pid = self._parent.fork(environment, provider or self._provider, prelude)
                eventually(lambda: wire.address(folder) or is_gone(pid))

    def run(self, *arguments, env=None, **options):
        if arguments and not str(arguments[0]).startswith(_NEED_NO_DAEMON) and "--help" not in arguments:
            self.start(env)
        return super().run(*arguments, env=env, **options)

    def sign_in_url(self):
        self.start()
        return lifecycle.sign_in_url(str(self.data), wire.current_port(str(self.data)))
