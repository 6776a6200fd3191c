"""A client in a terminal, as people use it."""

import math
import re
import subprocess
import time

# Seconds.
PATIENCE, NUDGE_EVERY = 120, 4


class Terminal:
    def __init__(self, client, *arguments):
        self.client, self.model, self.turns = client, client.model, 0
        command = ["env", "TERM=xterm-256color", client.path, *arguments]
        self._tmux("new-session", "-d", "-x", "200", "-y", "200", "-c", client.project, *command)

    def _tmux(self, *arguments, check=True):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", f"{self.client.env['TMPDIR']}/tmux", *arguments]
        return subprocess.run(
            command, env=self.client.env, check=check, capture_output=True, text=True
        ).stdout

    def close(self):
        self._tmux("kill-server", check=False)

    @property
    def screen(self):
        return self._tmux("capture-pane", "-p", "-J", check=False)

    def shows(self, pattern):
        return re.search(pattern, self.screen) is not None

    def until(self, condition, nudge=None):
        """`nudge` is tried again and again: a client that is busy, or takes keys for a paste, drops some."""
        began, nudged = time.monotonic(), -math.inf
        while not condition():
            assert time.monotonic() - began < PATIENCE, re.sub(r"\s+\n", "\n", self.screen)
            if nudge and time.monotonic() - nudged > NUDGE_EVERY:
                nudge()
                nudged = time.monotonic()
            time.sleep(0.1)

    def wait_for(self, pattern):
        self.until(lambda: self.shows(pattern))

    def press(self, *keys):
        self._tmux("send-keys", *keys)

    def _retype(self, text):
        self.press("C-u")
        self.press("-l", text)

    def enter(self, text, is_taken):
        self.until(lambda: not self.shows(self.client.busy))
        before = self.screen.count(text)
        self.until(lambda: self.screen.count(text) > before, nudge=lambda: self._retype(text))
        self.until(is_taken, nudge=lambda: self.press("Enter"))

    def send(self, prompt):
        asked = self.model.asked
        self.enter(prompt, lambda: self.model.asked > asked)

    def choose(self, option):
        """From a numbered list, by moving the mark to it."""
        line = rf"\d\. {option}"
        self.wait_for(line)
        self.until(lambda: self.shows(rf"[❯›>] {line}"), nudge=lambda: self.press("Down"))
        self.until(lambda: not self.shows(line), nudge=lambda: self.press("Enter"))

    def compact(self, summary):
        self.model.aside = summary
        self.model.steps.append(summary)
        self.enter(self.client.compact, lambda: self.shows(self.client.compacted))
        self.until(lambda: not self.shows(self.client.busy))
        self.model.steps.clear()

    def script(self, *steps):
        """Returns the reply that ends the turn."""
        self.turns += 1
        self.model.heard.clear()
        self.model.steps.extend([*steps, ending := f"Reply number {self.turns} ends here."])
        return ending

    def ask(self, prompt, *steps):
        """As `Client.ask`. A dialog that asks for permission would keep it from ending."""
        ending = self.script(*steps)
        self.send(prompt)
        self.wait_for(ending)
        return [request.text for request in self.model.heard]
