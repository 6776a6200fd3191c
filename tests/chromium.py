"""One Chromium for a run of tests, with a tab for each."""

import os
import shutil
from contextlib import ExitStack, contextmanager
from unittest import mock
from urllib.parse import urljoin, urlsplit

import pytest
from playwright.sync_api import Locator, expect, sync_playwright

from tests.harness import PATIENCE

# The headless shell has no window of its own to draw, and takes a third less time.
NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
ACTIONS = (
    "click",
    "dblclick",
    "fill",
    "press",
    "press_sequentially",
    "check",
    "select_option",
    "set_input_files",
)


def _once_loaded(action):
    """A page that a click has led to shows its controls before its scripts have run."""

    def act(locator, *arguments, **options):
        locator.wait_for(state="attached")
        locator.page.wait_for_load_state()
        return action(locator, *arguments, **options)

    return act


class Chromium:
    def __init__(self):
        self._running, self._context = ExitStack(), None

    def context(self):
        if self._context is None:
            path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)
            chromium = self._running.enter_context(sync_playwright()).chromium
            if not (path or os.path.exists(chromium.executable_path) or os.environ.get("CI")):
                self.close()
                pytest.skip("No Chromium found. Put one on PATH, or set CHROMIUM.")
            patient = {name: _once_loaded(getattr(Locator, name)) for name in ACTIONS}
            self._running.enter_context(mock.patch.multiple(Locator, **patient))
            expect.set_options(timeout=PATIENCE * 1000)
            browser = chromium.launch(executable_path=path, args=["--disable-gpu"])
            # An animation is drawn sixty times a second, by the processor.
            self._context = browser.new_context(
                viewport={"width": 1280, "height": 860}, reduced_motion="reduce"
            )
            self._context.set_default_timeout(PATIENCE * 1000)
            # Keeps the window, which costs more than a tab.
            self._context.new_page()
        return self._context

    @contextmanager
    def tab(self, url):
        """Signed in at `url`, and as a new visitor. A script error or a CSP refusal fails the test."""
        context, errors = self.context(), []
        origin = f"http://{urlsplit(url).netloc}"
        context.clear_cookies()
        page = context.new_page()
        # An earlier test's daemon may have had this port.
        forgotten = {"origin": origin, "storageTypes": "local_storage"}
        context.new_cdp_session(page).send("Storage.clearDataForOrigin", forgotten)
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda line: "Content Security" in line.text and errors.append(line.text))
        go, type_, press = page.goto, page.keyboard.type, page.keyboard.press
        page.goto = lambda path: go(urljoin(origin, path))
        page.keyboard.type = lambda text: page.wait_for_load_state() or type_(text)
        page.keyboard.press = lambda key: page.wait_for_load_state() or press(key)
        try:
            page.goto(url)
            yield page
        finally:
            page.close()
        assert not errors

    def close(self):
        """Playwright keeps an event loop in this thread, so no other can run until then."""
        self._context = None
        self._running.close()
