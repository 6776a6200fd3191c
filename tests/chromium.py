"""One Chromium for a run of tests, and one tab that they use in turn."""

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
# Playwright's own list is replaced by this one. The first line is what it cannot do without. The rest are
# pages of the browser's own interface, and a new frame and a spare process for each navigation.
FEATURES_OFF = """
    AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,HttpsUpgrades,PaintHolding,
    AimEnabled,AutofillServerCommunication,InitialWebUI,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,
    OptimizationHints,PreconnectToSearch,Translate,WebUIOmniboxAimPopup,WebUIOmniboxPopup,
    RenderDocument,SpareRendererForSitePerProcess
"""
SWITCHES = (
    "--disable-gpu",
    "--in-process-gpu",
    "--disable-features=" + "".join(FEATURES_OFF.split()),
    "--enable-features=NetworkServiceInProcess2",
    "--disable-site-isolation-trials",
)
VIEWPORT = {"width": 1280, "height": 860}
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
            browser = chromium.launch(executable_path=path, args=SWITCHES)
            # An animation is drawn sixty times a second, by the processor.
            self._context = browser.new_context(viewport=VIEWPORT, reduced_motion="reduce")
            self._context.set_default_timeout(PATIENCE * 1000)
            self._context.new_page()
        return self._context

    @contextmanager
    def tab(self, url):
        """Blank, and signed in through `url`. A script error or a CSP refusal fails the test."""
        context, errors = self.context(), []
        page, origin = context.pages[0], f"http://{urlsplit(url).netloc}"
        go, type_, press = page.goto, page.keyboard.type, page.keyboard.press
        listeners = {
            "pageerror": lambda error: errors.append(str(error)),
            "console": lambda line: "Content Security" in line.text and errors.append(line.text),
        }
        with ExitStack() as undo:
            undo.callback(self._forget, page, origin)
            for event, listener in listeners.items():
                page.on(event, listener)
                undo.callback(page.remove_listener, event, listener)
            undo.enter_context(mock.patch.object(page, "goto", lambda path: go(urljoin(origin, path))))
            patient = {
                "type": lambda text: page.wait_for_load_state() or type_(text),
                "press": lambda key: page.wait_for_load_state() or press(key),
            }
            undo.enter_context(mock.patch.multiple(page.keyboard, **patient))
            context.request.get(url, max_redirects=0)
            yield page
        assert not errors

    def _forget(self, page, origin):
        """A later test's daemon may get the same port."""
        page.unroute_all()
        page.goto("about:blank")
        page.mouse.move(0, 0)
        page.set_viewport_size(VIEWPORT)
        page.emulate_media(color_scheme="light")
        page.context.clear_cookies()
        devtools = page.context.new_cdp_session(page)
        devtools.send("Storage.clearDataForOrigin", {"origin": origin, "storageTypes": "local_storage"})
        devtools.detach()

    def close(self):
        """Playwright keeps an event loop in this thread, so no other can run until then."""
        self._context = None
        self._running.close()
