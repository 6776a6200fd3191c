"""`naseem demo`: a throw-away data folder, filled by playing made-up conversations through the real hooks."""

import json
import os
import signal
import subprocess
import tempfile
import tomllib
import uuid
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import click

from naseem_web.client import calling, lifecycle, wire

_BEFORE = (
    ["personas", "add", "Editor", "--template", "writer"],
    ["studio", "add", "preference", "Release notes are three sentences at most"],
    ["lessons", "add", "Run the migrations before the test suite, never after", "--everywhere"],
)
_AFTER = (
    ["note", "running the tests once more"],
    ["add", "-L", "2"],
    ["commit", "-m", "The payment timeout is 60 seconds, with one retry"],
    ["wait"],
    ["tidy", "--everywhere"],
)


@click.command()
@click.option("--no-browser", is_flag=True, help="Print the sign-in URL instead.")
def demo(no_browser: bool) -> None:
    """Open a throw-away Naseem full of examples. Your own data and agents are not touched."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with tempfile.TemporaryDirectory(prefix="naseem-demo-") as temporary:
        root = Path(temporary).resolve()
        folder = str(root / "data")
        try:
            with _own_world(root), chdir(root):
                port = fill(root)
            if no_browser or lifecycle.in_agent_shell() or not lifecycle.open_dashboard(folder, port):
                click.echo(lifecycle.sign_in_url(folder, port))
            click.echo("The demo is open. Press Ctrl-C to end it and throw its data away.")
            signal.pause()
        finally:
            lifecycle.stop_daemon(folder)


def fill(root: Path) -> int:
    """Returns the daemon's port."""
    folder = str(root / "data")
    lifecycle.make_folders(folder)
    Path(folder, "config.toml").write_text("download_embeddings = false\n")
    Path(folder, "memory.md").write_text(
        "# Memory\n\n- Backups go to the NAS every night\n- Backups go to the NAS every night.\n"
    )
    port = lifecycle.start_daemon(folder)
    for command in _BEFORE:
        _send(folder, "run", command)
    for turn in tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))["turns"]:
        project = root / turn["project"]
        if not project.exists():
            subprocess.run(["git", "init", "--quiet", project], check=True)
        _play(turn, project, root)
    with chdir(root / "bookshop"):
        for command in _AFTER:
            _send(folder, "run", command)
    return port


def _play(turn: dict[str, Any], project: Path, root: Path) -> None:
    folder, agent, session = str(root / "data"), turn["agent"], str(uuid.uuid4())
    place, records = _TRANSCRIPTS[agent]
    transcript = root / place.format(project=project.name, session=session)
    event = {"session_id": session, "cwd": str(project), "transcript_path": str(transcript)}
    _send(folder, "hook", [agent], event | {"hook_event_name": "SessionStart"})
    if not turn["days_ago"]:
        _send(
            folder, "hook", [agent], event | {"hook_event_name": "UserPromptSubmit", "prompt": turn["said"]}
        )
    at = {"timestamp": (datetime.now(UTC) - timedelta(days=turn["days_ago"])).isoformat()}
    transcript.parent.mkdir(parents=True, exist_ok=True)
    transcript.write_text("".join(json.dumps(each | at) + "\n" for each in records(turn, session, project)))
    _send(folder, "hook", [agent], event | {"hook_event_name": "Stop"})
    _send(folder, "run", ["wait"])


def _send(folder: str, route: str, arguments: list[str], event: dict[str, str] | None = None) -> None:
    request = wire.pack(arguments, json.dumps(event).encode() if event else b"")
    frames = list(calling.call(folder, route, request, as_person=True))
    if route == "run" and frames[-1:] != [b"x0"]:
        raise wire.DaemonError(f"The demo could not run `{arguments[0]}`: {frames[0][1:].decode().strip()}")


def _claude_records(turn: dict[str, Any], session: str, project: Path) -> Iterator[dict[str, object]]:
    messages: list[tuple[str, object]] = [("user", turn["said"])]
    for number, (command, output, *failed) in enumerate(turn.get("calls", [])):
        use = {"type": "tool_use", "id": f"call{number}", "name": "Bash", "input": {"command": command}}
        result = {
            "type": "tool_result",
            "tool_use_id": use["id"],
            "content": output,
            "is_error": bool(failed),
        }
        messages += [("assistant", [use]), ("user", [result])]
    messages.append(("assistant", [{"type": "text", "text": turn["reply"]}]))
    place = {"sessionId": session, "cwd": str(project)}
    for role, content in messages:
        message = {"role": role, "content": content}
        yield {"type": role, "uuid": str(uuid.uuid4()), **place, "message": message}


def _codex_records(turn: dict[str, Any], session: str, project: Path) -> Iterator[dict[str, object]]:
    """Its turns in the demo make no calls."""
    yield {"type": "session_meta", "payload": {"id": session, "cwd": str(project)}}
    for kind, text in (("user_message", turn["said"]), ("agent_message", turn["reply"])):
        yield {"type": "event_msg", "payload": {"type": kind, "message": text}}


_TRANSCRIPTS = {
    "claude": (".claude/projects/{project}/{session}.jsonl", _claude_records),
    "codex": (".codex/sessions/rollout-{session}.jsonl", _codex_records),
}


@contextmanager
def _own_world(root: Path) -> Iterator[None]:
    """A home of its own, so that the demo's daemon sees none of the person's agents, keys or settings."""
    real = dict(os.environ)
    os.environ.clear()
    os.environ.update(HOME=str(root), PATH=real.get("PATH", ""), NASEEM_PORT="0")
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(real)
