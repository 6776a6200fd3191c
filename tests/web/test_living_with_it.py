import json
import plistlib
import random
import shlex
import sys

import pytest

from naseem_web.client import service
from tests.fake_secrets import shaped_secrets
from tests.harness import COMMAND

pytestmark = pytest.mark.daemon


@pytest.mark.skipif(sys.platform != "linux", reason="Checks the systemd unit.")
def test_the_service_is_installed_for_the_next_login_and_removed(naseem):
    units = naseem.home / ".config/systemd/user"
    kept = {
        "HF_HOME": "/models",
        "https_proxy": "http://127.0.0.1:9",
        "GEMINI_CLI_HOME": str(naseem.home / "g"),
    }
    naseem("service", "install", env=kept | {"OPENAI_API_KEY": "stray"})
    unit = (units / "default.target.wants/naseem.service").read_text()
    settings = dict(line.split("=", 1) for line in unit.splitlines() if "=" in line)
    assert shlex.split(settings["ExecStart"]) == [COMMAND, "serve", "--no-browser"]
    assert f"NASEEM_HOME={naseem.data}" in shlex.split(settings["Environment"])
    assert {f"{name}={value}" for name, value in kept.items()} <= set(shlex.split(settings["Environment"]))
    assert "stray" not in unit and (units / "naseem.service").stat().st_mode & 0o077 == 0
    naseem("service", "uninstall")
    assert not list(units.rglob("naseem.service"))


def test_the_launchd_agent_runs_at_login_and_restarts_only_after_a_failure():
    job = plistlib.loads(service._plist(["/bin/naseem", "serve"], {"NASEEM_HOME": "/a & b"}))
    assert job["RunAtLoad"] and job["KeepAlive"] == {"SuccessfulExit": False}
    assert job["EnvironmentVariables"] == {"NASEEM_HOME": "/a & b"}


def test_help_and_completion_need_no_daemon(naseem):
    asking = {"_NASEEM_COMPLETE": "bash_complete", "COMP_WORDS": "naseem skills o", "COMP_CWORD": "2"}
    assert naseem(env=asking).split() == ["plain,off", "plain,on"]
    assert "Usage: naseem skills on" in naseem("skills", "on", "--help")
    assert not (naseem.data / "run").exists()


def test_export_writes_everything_in_open_formats_without_secrets(naseem):
    project, (_, secret) = naseem.project("shop"), shaped_secrets(random.Random(1))[0]
    naseem("remember", "The queue is RabbitMQ", "--scope", "project", cwd=project)
    naseem("remember", "Always answer in French", "--scope", "principle", env={"CLAUDECODE": "1"})
    (naseem.data / "memory.md").write_text(f"- Typed by hand: {secret}\n")
    naseem.conversation(project).say(f"why is {secret} refused?", "It has expired.")
    naseem("add", "-L", "2", cwd=project)
    naseem("commit", "-m", "Keys expire", cwd=project)

    naseem("export", "out")
    out = naseem.home / "out"
    rows = {path.stem: list(map(json.loads, path.read_text().splitlines())) for path in out.glob("*.jsonl")}
    assert "RabbitMQ" in (out / "projects/1-shop/memory.md").read_text()
    assert "Typed by hand" in (out / "files/memory.md").read_text()
    assert (out / "files/skills/codebase-review/SKILL.md").exists()
    assert rows["conversations"][0]["messages"][-1]["content"] == "It has expired."
    assert rows["commits"][0]["message"] == "Keys expire"
    assert rows["proposals"][0]["operations"][0]["text"] == "Always answer in French"
    assert len(rows["changes"]) == len(naseem.json("changes"))
    everything = "".join(path.read_text() for path in out.rglob("*") if path.is_file())
    assert secret not in everything and naseem.read("run/owner.token") not in everything
    assert "not empty" in naseem.fails("export", "out")


def test_an_export_inside_a_repository_is_not_staged(naseem):
    app = naseem.project()
    naseem("remember", "The lease ends in May.", "--scope", "project", cwd=app)
    assert "1 project," in naseem("export", cwd=app)
    assert len(list(app.glob("naseem-export-*/conversations.jsonl"))) == 1
    assert "naseem" not in naseem.git(app, "status", "--porcelain")
