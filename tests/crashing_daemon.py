"""Imported by a daemon. Once N is written to `crash-at`, it dies before a command's Nth write to disk."""

import os
import signal
import threading
from pathlib import Path

from django.db.backends.base.base import BaseDatabaseWrapper

CRASH_AT = Path(os.environ["NASEEM_HOME"], "crash-at")
steps = 0


def counted(function):
    def step(*arguments, **options):
        global steps
        if CRASH_AT.exists() and threading.current_thread().name.startswith("ThreadPoolExecutor"):
            steps += 1
            if steps == int(CRASH_AT.read_text()):
                os.kill(os.getpid(), signal.SIGKILL)
        return function(*arguments, **options)

    return step


os.fsync, os.replace, os.rename = counted(os.fsync), counted(os.replace), counted(os.rename)
BaseDatabaseWrapper.commit = counted(BaseDatabaseWrapper.commit)
