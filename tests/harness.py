"""Naseem as a user has it: real processes, with a home and a data folder of their own."""

import json
import os
import signal
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

import httpx2
import psutil

from naseem_web.client.wire import is_running

COMMAND = str(Path(sys.executable).with_name("naseem"))
# Only what a process needs to run and to fetch the embedding model: no key or agent setting gets through.
_INHERITED = ("PATH", "LANG", "TMPDIR", "SSL_CERT", "HF_HUB_", "HF_ENDPOINT", "HTTPS_PROXY", "OPENBLAS_")
# Seconds before a wait counts as a failure. No test passes or fails by being quicker than this.
PATIENCE = 60


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    pause = 0.005
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(pause := min(pause * 1.2, 0.2))
    return result


def is_gone(pid):
    try:
        process = psutil.Process(pid)
        return process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1
    except psutil.NoSuchProcess:
        return True


class Naseem:
    def __init__(self, root, embeddings=None):
        """`embeddings` is a Hugging Face cache folder to use; without one, everything goes by words."""
        self.root = Path(root).resolve()
        self.home, self.data = self.root / "home", self.root / "data"
        self.home.mkdir(parents=True)
        self.env = {name: value for name, value in os.environ.items() if name.startswith(_INHERITED)}
        self.env |= {"HOME": str(self.home), "NASEEM_HOME": str(self.data), "NASEEM_PORT": "0"}
        self.data.mkdir()
        if embeddings:
            self.env["HF_HUB_CACHE"] = str(embeddings)
        else:
            self.env.pop("HF_HUB_CACHE", None)
            (self.data / "config.toml").write_text("download_embeddings = false\n")

    def run(self, *arguments, cwd=None, stdin="", env=None, check=True):
        done = subprocess.run(
            [COMMAND, *map(str, arguments)],
            cwd=cwd or self.home,
            env=self.env | (env or {}),
            input=stdin,
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert not check or done.returncode == 0, done.stderr + self.log()
        return done

    def __call__(self, *arguments, **options):
        return self.run(*arguments, **options).stdout

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--format", "json", **options))

    def fails(self, *arguments, **options):
        """The one line of a command that is expected to fail."""
        done = self.run(*arguments, check=False, **options)
        assert done.returncode and len(done.stderr.splitlines()) == 1, done.stdout + done.stderr
        return done.stderr

    def kill(self):
        """End the daemon as a crash would, and return once it is gone."""
        if is_running(str(self.data)):
            pid = int(eventually(lambda: self.read("run/daemon.lock")))
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
            eventually(lambda: is_gone(pid))

    def context(self, cwd=None):
        return self.json("context", cwd=cwd)["text"]

    def read(self, name):
        return (self.data / name).read_text()

    def log(self):
        path = self.data / "logs" / "naseem.log"
        return path.read_text() if path.exists() else ""

    def project(self, name="app"):
        folder = self.home / name
        folder.mkdir(parents=True)
        self.git(folder, "init", "-q", "-b", "main")
        return folder

    def git(self, folder, *arguments):
        command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *map(str, arguments)]
        return subprocess.run(
            command, cwd=folder, env=self.env, check=True, capture_output=True, text=True
        ).stdout

    def conversation(self, cwd=None, agent="claude", env=None):
        return Conversation(self, cwd or self.home, agent, env)

    def sign_in_url(self):
        return self("open", "--print").strip()

    @contextmanager
    def web(self):
        """A signed-in HTTP client that sends the CSRF token."""
        url = httpx2.URL(self.sign_in_url())
        with httpx2.Client(base_url=f"http://{url.netloc.decode()}", trust_env=False, timeout=120) as client:
            client.get(url, follow_redirects=True)
            client.headers["X-CSRFToken"] = next(v for name, v in client.cookies.items() if "csrf" in name)
            yield client


def answer(response):
    """What an action told the person, such as {"naseem:done": {"message": ...}}."""
    return json.loads(response.headers["HX-Trigger"])


class Conversation:
    """Stands in for an agent: writes a transcript in its format and fires its hooks."""

    def __init__(self, naseem, cwd, agent, env):
        self.naseem, self.cwd, self.agent, self.env = naseem, cwd, agent, env
        self.session = str(uuid.uuid4())
        if agent == "claude":
            self.path = naseem.home / ".claude" / "projects" / "project" / f"{self.session}.jsonl"
        else:
            self.path = (
                naseem.home / ".codex" / "sessions" / f"rollout-2026-01-01T00-00-00-{self.session}.jsonl"
            )

    def hook(self, event, **fields):
        payload = {"hook_event_name": event, "session_id": self.session, "cwd": str(self.cwd)}
        payload |= {"transcript_path": str(self.path), **fields}
        reply = self.naseem("hook", "--agent", self.agent, stdin=json.dumps(payload), cwd="/", env=self.env)
        return json.loads(reply or "{}")

    def told(self, event, **fields):
        return self.hook(event, **fields).get("hookSpecificOutput", {}).get("additionalContext", "")

    def start(self):
        return self.told("SessionStart", source="startup")

    def prompt(self, text):
        return self.told("UserPromptSubmit", prompt=text)

    def write(self, human, reply="Done.", calls=(), at=None):
        """Append a turn. Each call is (command, output) or (command, output, failed)."""
        stamp = (at or datetime.now(UTC)).isoformat().replace("+00:00", "Z")
        records = self._claude if self.agent == "claude" else self._codex
        lines = [json.dumps({"timestamp": stamp, **record}) + "\n" for record in records(human, reply, calls)]
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a") as file:
            file.writelines(lines)

    def say(self, human, reply="Done.", calls=(), at=None):
        """A whole turn, filed by the time this returns. Gives what the agent was told at the prompt."""
        told = self.prompt(human)
        self.write(human, reply, calls, at)
        self.hook("Stop")
        self.naseem("wait")
        return told

    def _claude(self, human, reply, calls):
        def record(role, content):
            place = {"uuid": str(uuid.uuid4()), "sessionId": self.session, "cwd": str(self.cwd)}
            return {"type": role, **place, "message": {"role": role, "content": content}}

        yield record("user", human)
        for command, output, *failed in calls:
            id = uuid.uuid4().hex
            yield record(
                "assistant", [{"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}}]
            )
            result = {"type": "tool_result", "tool_use_id": id, "content": output, "is_error": any(failed)}
            yield record("user", [result])
        yield record("assistant", [{"type": "text", "text": reply}])

    def _codex(self, human, reply, calls):
        def item(kind, **fields):
            return {"type": "response_item", "payload": {"type": kind, **fields}}

        if not self.path.exists():
            yield {
                "type": "session_meta",
                "payload": {"id": self.session, "cwd": str(self.cwd), "source": "cli"},
            }
        yield item("message", role="user", content=[{"type": "input_text", "text": human}])
        for command, output, *failed in calls:
            id = uuid.uuid4().hex
            yield item(
                "function_call", name="exec_command", arguments=json.dumps({"cmd": command}), call_id=id
            )
            yield item(
                "function_call_output", call_id=id, output=f"Exit code: {int(any(failed))}\nOutput:\n{output}"
            )
        yield item("message", role="assistant", content=[{"type": "output_text", "text": reply}])
