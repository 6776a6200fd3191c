"""Telling which agent is calling, from where, and what it can take."""

import json
import os
import pty
import subprocess

import pytest

from assistant.calling import locate_caller
from assistant.tools import call_tool
from core.errors import NaseemError
from memory.caller import Caller
from tests.agents.speaking import speaker
from tests.harness import COMMAND

FACT = "Orders are stored in Postgres"


@pytest.fixture
def shop(naseem):
    shop = naseem.project("shop")
    naseem("remember", FACT, "--scope", "project", cwd=shop)
    return shop


def mcp(client, tool, cwd, env=None, meta=None, **arguments):
    return call_tool(tool, arguments, locate_caller(Caller(str(cwd), env or {}), client, meta or {}))


@pytest.mark.parametrize(
    ("agent", "routes"),
    [("cursor", ["claude", "cursor"]), ("cursor", ["claude"]), ("vscode", ["copilot", "claude"])],
)
def test_an_editor_that_runs_other_agents_hooks_is_itself_and_told_once(naseem, shop, agent, routes):
    from assistant.models import Conversation

    (shop / "CLAUDE.md").write_text(f"- {FACT}\n")
    speakers = [speaker(naseem, agent, shop, route) for route in routes]
    for each in speakers:
        each.session = "one"

    assert "".join(each.start() for each in speakers).count(FACT) == 1
    for each in speakers:
        each.prompt("add a column")
    conversation = Conversation.objects.get()
    assert (conversation.agent, len(conversation.prompts)) == (agent, 1)


def test_what_waits_for_a_hook_that_takes_it(naseem, shop):
    cursor = speaker(naseem, "cursor", shop)
    cursor.prompt("no, always do it the other way from now on")
    cursor.stop()
    cursor.prompt("add a column")
    told = cursor.fail("ls", "")
    assert told.count(FACT) == 1 and "naseem-ask" not in told

    # Cursor does not wait for its start hook.
    assert FACT not in cursor.start()
    naseem("hook", "--agent", "cursor", stdin=json.dumps(cursor.envelope("preCompact")))
    assert [cursor.fail("ls", "").count(FACT) for _ in range(2)] == [1, 0]


def test_a_prompt_that_may_be_a_machines_is_not_filed(naseem, shop):
    qwen, gemini = speaker(naseem, "qwen", shop), speaker(naseem, "gemini", shop)
    qwen.send("prompt", prompt="My name is Robert.")
    qwen.stop()
    gemini.prompt("<hook_context>Orders</hook_context>\n\nMy name is Robert.")
    gemini.stop()
    assert "Robert" not in naseem.read("USER.md")


def test_no_invitation_where_noting_would_bring_a_dialog(naseem, shop):
    planning = {"prompt": "no, always do it the other way from now on", "permission_mode": "plan"}
    told = [str(speaker(naseem, agent, shop).send("prompt", **planning)) for agent in ("claude", "codex")]
    assert ["naseem-ask" in each for each in told] == [False, True]


def test_a_server_started_in_the_home_folder_finds_the_workspace(naseem, shop):
    unexpanded = {"NASEEM_WORKSPACE": "${workspaceFolder}"}
    assert FACT not in mcp("cursor-vscode", "context", naseem.home, unexpanded)
    for env in ({"NASEEM_WORKSPACE": str(shop)}, unexpanded | {"WORKSPACE_FOLDER_PATHS": f"{shop},/srv"}):
        assert FACT in mcp("cursor-vscode", "context", naseem.home, env)

    speaker(naseem, "cursor", shop).prompt("add a column")
    assert FACT in mcp("Cursor", "context", naseem.home, wait_for_previous=True)
    codex = naseem.conversation(shop, "codex")
    codex.start()
    meta = {"x-codex-turn-metadata": {"session_id": codex.session}}
    assert FACT in mcp("codex-mcp-client", "context", "/", meta=meta)


def test_an_agent_commits_its_own_conversation_or_none(naseem, shop):
    codex, claude = naseem.conversation(shop, "codex"), naseem.conversation(shop)
    codex.say("pick a queue", "Dramatiq.")
    claude.say("pick a cache", "Redis.")
    claude.prompt("and a database")

    inherited = {"CLAUDE_CODE_SESSION_ID": claude.session}
    for client, env in (("gemini-cli-mcp-client", inherited), ("unheard-of", {})):
        with pytest.raises(NaseemError, match="no conversation of this agent's"):
            mcp(client, "commit", shop, env, message="Settled")
    assert "no conversation of this agent's" in naseem.fails(
        "add", "-L", 2, cwd=shop, env={"GEMINI_CLI": "1"}
    )
    mcp("codex-mcp-client", "commit", shop, message="Settled")
    assert "Dramatiq" in naseem("read", "HEAD", cwd=shop)


@pytest.mark.daemon(cold=True)
def test_the_first_command_already_knows_an_agent_from_the_person(naseem):
    assert "not an agent" in naseem.fails("approve", "1", env={"CURSOR_AGENT": "1"})
    assert "not an agent" in naseem.fails("open", "--print", env={"GEMINI_CLI": "1"})
    assert "not an agent" in naseem.fails("approve", "1", env={"CLAUDECODE": "1"})
    screen, terminal = pty.openpty()
    env = naseem.env | {"CLAUDECODE": "1"}
    done = subprocess.run([COMMAND, "approve", "1"], env=env, stdin=terminal, capture_output=True, text=True)
    os.close(screen)
    os.close(terminal)
    assert done.stderr and "not an agent" not in done.stderr


@pytest.mark.parametrize("order", [("codex", "claude", "pi"), ("pi", "claude", "codex")])
def test_a_skills_folder_that_agents_share_is_kept_for_the_last(naseem, order):
    (naseem.home / ".claude").mkdir()
    (naseem.home / ".agents/skills").mkdir(parents=True)
    (naseem.home / ".claude/skills").symlink_to("../.agents/skills")
    before = sorted(naseem.home.rglob("*"))
    for name in ("codex", "claude", "pi"):
        naseem("connect", name)
    offered = sorted(path.name for path in (naseem.home / ".claude/skills").iterdir())

    for name in order:
        assert sorted(path.parent.name for path in naseem.home.glob(".claude/skills/*/SKILL.md")) == offered
        naseem("disconnect", name)
    assert "naseem" in offered and sorted(naseem.home.rglob("*")) == before


def test_a_plugin_that_the_person_edited_stays(naseem):
    naseem("connect", "opencode")
    plugin = naseem.home / ".config/opencode/plugins/naseem.js"
    plugin.write_text(plugin.read_text() + "// mine\n")
    assert "was edited" in naseem("connect", "opencode") and "so it stays" in naseem("disconnect", "opencode")
    assert plugin.read_text().endswith("// mine\n")
