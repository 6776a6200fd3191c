import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from django.apps import apps
from playwright.sync_api import expect, sync_playwright

from tests.harness import Naseem
from tests.in_process import InProcess
from tests.model_server import ModelServer

# A shell that starts pytest in the background has it ignore Ctrl-C, and its children would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_itemcollected(item):
    if "page" in item.fixturenames:
        item.add_marker("daemon")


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


@pytest.fixture
def make_naseem(request, tmp_path, migrated_database, django_db_blocker, _no_real_folders):
    needs_daemon = request.node.get_closest_marker("daemon")
    made = []

    def make(embeddings=None):
        made.append((Naseem if needs_daemon else InProcess)(tmp_path / f"machine-{len(made)}", embeddings))
        # A hook that gave up on a busy machine would fail a test that is about something else.
        made[-1].env["NASEEM_HOOK_SECONDS"] = "4"
        shutil.copy(migrated_database, made[-1].data)
        return made[-1]

    with django_db_blocker.unblock():
        yield make
        for each in made:
            each("stop")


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
def embeddings(tmp_path_factory):
    """A Hugging Face cache that holds the embedding model, for `make_naseem(embeddings)`."""
    cache = tmp_path_factory.mktemp("hub")
    script = "from core import meaning; meaning.download()"
    done = subprocess.run([sys.executable, "-c", script], env=os.environ | {"HF_HUB_CACHE": str(cache)})
    if done.returncode:
        pytest.skip("The embedding model could not be downloaded.")
    return cache


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)
    with sync_playwright() as playwright:
        if not (path or os.path.exists(playwright.chromium.executable_path) or os.environ.get("CI")):
            pytest.skip("No Chromium found. Put one on PATH, or set CHROMIUM.")
        expect.set_options(timeout=15_000)
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser, naseem):
    """The signed-in dashboard. A script error or a CSP refusal fails the test."""
    url = naseem.sign_in_url()
    context = browser.new_context(base_url=url, viewport={"width": 1280, "height": 860})
    page = context.new_page()
    errors = []
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("console", lambda line: "Content Security" in line.text and errors.append(line.text))
    page.goto(url)
    yield page
    context.close()
    assert not errors
