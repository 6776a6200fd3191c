import gc
import os
import shutil
import signal
import sqlite3
import sys
from contextlib import closing, suppress
from unittest import mock

import hypothesis
import pytest
from django.apps import apps
from filelock import FileLock

from core import meaning
from tests.chromium import Chromium
from tests.forked import DaemonParent, Forked
from tests.harness import Naseem
from tests.in_process import InProcess
from tests.model_server import ModelServer

# A shell that starts pytest in the background has it ignore Ctrl-C, and its children would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
# Test daemons write bytecode in any case. Without it, each worker compiles the model clients on each run.
sys.dont_write_bytecode = False
# The same examples on every run, however slow the machine.
hypothesis.settings.register_profile(
    "steady", deadline=None, derandomize=True, suppress_health_check=[hypothesis.HealthCheck.too_slow]
)
hypothesis.settings.load_profile("steady")


def pytest_configure():
    """Test folders go in memory where there is room, since waiting for the disk was a third of the time."""
    with suppress(OSError):
        memory = os.statvfs("/dev/shm")
        if memory.f_bavail * memory.f_frsize > 2**31 and not memory.f_flag & os.ST_NOEXEC:
            os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", "/dev/shm")


def pytest_itemcollected(item):
    if "page" in item.fixturenames:
        item.add_marker("daemon")


def pytest_collection_modifyitems(items):
    """Each worker is given a stretch of the list, and takes from the end of another's when it runs out.

    So the first begins with the browser, the second with the other daemons, and quick tests even out the end.
    """
    browser = [item for item in items if "browser" in item.fixturenames]
    others = [item for item in items if "browser" not in item.fixturenames]
    daemons = [item for item in others if item.get_closest_marker("daemon")]
    # Backwards, because the longest are in web/ and must not be left for last.
    items[:] = [*reversed(browser), *(item for item in others if not item.get_closest_marker("daemon"))]
    second = (len(items) + len(daemons)) // int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", 1))
    items[second:second] = daemons
    # Every full collection would go through all that was imported.
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(autouse=True)
def _no_real_folders(tmp_path, monkeypatch):
    """For code that a test calls in its own process."""
    monkeypatch.setenv("NASEEM_HOME", str(tmp_path))
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "NASEEM_MODEL", "NASEEM_MODEL_KEY"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def migrated_database(tmp_path_factory, django_db_blocker):
    """Made once, since running the migrations takes longer than most tests."""
    first = InProcess(tmp_path_factory.mktemp("first"))
    with django_db_blocker.unblock():
        first.open()
        first.close()
        with closing(sqlite3.connect(first.data / "naseem.sqlite3")) as database, database:
            for model in apps.get_models():
                database.execute(f"DELETE FROM {model._meta.db_table}")
            database.execute("DELETE FROM sqlite_sequence WHERE name != 'django_migrations'")
    return first.data / "naseem.sqlite3"


@pytest.fixture(scope="session")
def daemon_parent(tmp_path_factory):
    parent = DaemonParent(Naseem(tmp_path_factory.mktemp("parent")).env)
    yield parent
    parent.end()


@pytest.fixture
def make_naseem(request, tmp_path, migrated_database, daemon_parent, django_db_blocker, _no_real_folders):
    daemon = request.node.get_closest_marker("daemon")
    made = []

    def make(embeddings=None):
        root = tmp_path / f"machine-{len(made)}"
        if not daemon:
            made.append(InProcess(root, embeddings))
        elif daemon.kwargs.get("cold"):
            made.append(Naseem(root, embeddings))
        else:
            made.append(Forked(root, embeddings, daemon_parent, "model" in request.fixturenames and "openai"))
        # A hook that gave up on a busy machine would fail a test that is about something else.
        made[-1].env["NASEEM_HOOK_SECONDS"] = "4"
        shutil.copy(migrated_database, made[-1].data)
        return made[-1]

    with django_db_blocker.unblock(), mock.patch("assistant.recall.moments._is_in_time", lambda *_: True):
        yield make
        for each in made:
            each.kill()


@pytest.fixture
def naseem(make_naseem):
    """In process, unless the test uses `page` or is marked `daemon`. A logged traceback fails the test."""
    naseem = make_naseem()
    yield naseem
    assert "Traceback" not in naseem.log(), naseem.log()


@pytest.fixture
def model():
    """A scripted model server. `naseem.env |= model.environment()` puts it to use."""
    server = ModelServer()
    yield server
    server.stop()


@pytest.fixture(scope="session")
def embeddings(pytestconfig):
    """A Hugging Face cache that holds the embedding model, for `make_naseem(embeddings)`."""
    cache = pytestconfig.cache.mkdir("hub")
    with FileLock(cache / "lock"), mock.patch.dict(os.environ, HF_HUB_CACHE=str(cache)):
        try:
            meaning.download()
        except meaning.DownloadError as error:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
    return cache


@pytest.fixture(scope="session")
def chromium():
    with closing(Chromium()) as chromium:
        yield chromium


@pytest.fixture(autouse=True)
def _no_idle_browser(request, chromium):
    if "browser" not in request.fixturenames:
        chromium.close()


@pytest.fixture
def browser(chromium):
    return chromium.context().browser


@pytest.fixture
def page(chromium, browser, naseem):
    """A tab that is signed in to the dashboard. Begin with `page.goto`."""
    with chromium.tab(naseem.sign_in_url()) as page:
        yield page
