"""What holds for every adapter, and for a new one that is a single file."""

import ast
import json
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from agents import adapters, catalog
from agents.adapter import Workplace, executable
from agents.resuming import resume_command, title_of
from tests.agents.speaking import speaker

ROOT = Path(__file__).parents[2]
EVERY = [*catalog.kinds(), "toy"]
CONNECTABLE = [*(agent.name for agent in catalog.connectable_agents({"HOME": "/nowhere"})), "toy"]
LOCKED = "LedgerLockError: the ledger shard is locked by another writer"


@pytest.fixture(autouse=True)
def _with_the_toy(tmp_path, monkeypatch):
    (tmp_path / "more").mkdir()
    shutil.copy(Path(__file__).with_name("toy.py"), tmp_path / "more")
    monkeypatch.setattr(adapters, "__path__", [*adapters.__path__, str(tmp_path / "more")])
    catalog.kinds.cache_clear()
    yield
    catalog.kinds.cache_clear()
    sys.modules.pop("agents.adapters.toy", None)


def files_in(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("name", EVERY)
def test_it_keeps_to_the_home_that_it_is_given(name, tmp_path):
    agent = catalog.agent_named(name, {"HOME": str(tmp_path), "PATH": "", "SECRET": "x"})
    assert title_of(name) == agent.title and agent.environment == {"HOME": str(tmp_path)}
    assert not agent.found
    paths = [*agent.instruction_files(Workplace.at("")), *(store.folder for store in agent.transcripts())]
    paths += [setting.path for setting in agent.settings("noting")] if agent.servers_file else []
    assert all(path.is_relative_to(tmp_path) for path in paths if path.is_absolute())
    assert resume_command(name, "a b", "").endswith("'a b'") == bool(agent.resume)


@pytest.mark.parametrize("name", CONNECTABLE)
def test_connecting_where_its_variable_says_and_disconnecting_from_anywhere(naseem, name):
    kind, before = catalog.kinds()[name], files_in(naseem.home)
    moved = dict.fromkeys(kind.variables, str(naseem.home / "moved"))
    written = [Path(each["path"]) for each in naseem.json("connect", name, env=moved)[0]["changes"]]

    assert kind(naseem.env | moved).servers_file in written
    assert "already connected" in naseem("connect", name, env=moved)
    [check] = [each for each in naseem.json("doctor")["checks"] if each["name"] == kind.title]
    assert check["ok"] and "in place" in str(check)
    naseem("connect", name, "--allow-tools", env=moved)
    naseem("disconnect", name)
    assert files_in(naseem.home) == before


@pytest.mark.parametrize("name", CONNECTABLE)
def test_the_whole_loop(naseem, name):
    shop = naseem.project("shop")
    calls = [("make ledger", LOCKED, True), ("rm ledger.lock", ""), ("make ledger", "ok")]
    naseem.conversation(shop).say("rebuild the ledger", "The cause was a stale lock file.", calls)
    naseem("remember", "Orders are stored in Postgres", "--scope", "project", cwd=shop)
    for lesson in ("Use pnpm, not npm", "Use `ruff format` instead of `black`"):
        naseem("lessons", "add", lesson, cwd=shop)
    naseem("lessons", "stop", naseem.json("lessons", cwd=shop)[0]["id"], cwd=shop)
    agent = speaker(naseem, name, shop)

    assert agent.start().count("Orders are stored in Postgres") == 1
    told = agent.prompt("no, always do it the other way from now on")
    assert "Use pnpm" in agent.reason(agent.before("npm install"))
    assert not agent.reason(agent.before("pnpm install"))
    told += agent.fail("black . && make ledger", LOCKED)
    assert [told.count(each) for each in ("<naseem-ask>", "A lesson about this call", "was met before")] == [
        1
    ] * 3
    assert "Postgres" not in told
    agent.stop()

    agent.prompt("My name is Dana.")
    agent.stop()
    assert "Dana" in naseem.read("USER.md")


@pytest.mark.parametrize("name", CONNECTABLE)
def test_an_event_of_any_shape_gets_silence(naseem, name):
    fields = "prompt source error tool_input tool_response tool_result tool_output workspace_roots"
    for event in catalog.kinds()[name].dialect.hooks:
        for value in (None, 7, [7], {"a": 1}, "x"):
            for field in fields.split():
                sent = {"hook_event_name": event, "session_id": "s", "tool_name": "Bash", field: value}
                assert "deny" not in naseem("hook", "--agent", name, stdin=json.dumps(sent))
    assert [naseem("hook", "--agent", name, stdin=sent) for sent in ("", "[]", "{}", "{")] == [""] * 4


@pytest.mark.parametrize("name", CONNECTABLE)
def test_its_shell_is_not_the_person_and_a_missing_naseem_blocks_nothing(naseem, name):
    agent = catalog.agent_named(name, naseem.env)
    assert agent.shell_marks
    for mark in agent.shell_marks:
        assert "not an agent" in naseem.fails("approve", "1", env={mark: "1"})
    missing = agent.hook_command.replace(str(executable()), "/uninstalled/naseem")
    code = subprocess.run(missing, shell=True, capture_output=True).returncode
    assert code == (0 if agent.dialect.blocks_on_error else 127)


def test_the_toy_is_found_and_reaches_history(naseem):
    shop = naseem.project("shop")
    (naseem.home / ".toy").mkdir()
    turn = {"at": time.time(), "in": str(shop), "asked": "where are the marbles", "answered": "In the jar."}
    (naseem.home / ".toy/one.jsonl").write_text(json.dumps(turn) + "\n")

    assert "Toy: connected" in naseem("init")
    naseem("ingest", "toy")
    assert [(each["id"], each["agent"]) for each in naseem.json("sessions", cwd=shop)] == [("one", "toy")]
    with naseem.web() as web:
        assert "Disconnect Toy" in web.get("/settings/agents/").text


def test_no_code_outside_names_an_agent():
    """The demo plays two agents, and is the exception."""
    names = {text for kind in catalog.kinds().values() for text in (kind.name, *kind.shell_marks)}
    names |= {each for kind in catalog.kinds().values() for each in kind.variables if "XDG" not in each}
    naming = set()
    for room in ("naseem_web", "studio", "assistant", "lessons", "skills", "history", "memory", "core"):
        for path in (ROOT / room).rglob("*.py"):
            texts = (
                node.value for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.Constant)
            )
            if any(isinstance(text, str) and re.sub(r"^\.", "", text) in names for text in texts):
                naming.add(str(path.relative_to(ROOT)))
    assert naming == {"naseem_web/client/demo.py"}
