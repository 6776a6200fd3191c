"""Connecting through the command line and the dashboard."""

import json
import subprocess
import tomllib

import pytest
from playwright.sync_api import expect

MINE = '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}}\n'


@pytest.mark.daemon
def test_init_wires_a_hook_that_works_and_disconnect_restores_the_settings(naseem):
    naseem("remember", "I use fish as my shell")
    elsewhere = {"CLAUDE_CONFIG_DIR": str(naseem.home / "work claude")}
    settings = naseem.home / "work claude" / "settings.json"
    other_skill = settings.parent / "skills" / "other" / "SKILL.md"
    other_skill.parent.mkdir(parents=True)
    other_skill.write_text("mine")
    settings.write_text(MINE)

    assert str(settings) in naseem("init", "--dry-run", env=elsewhere)
    assert settings.read_text() == MINE
    assert "--allow-tools" in naseem("init", "--no-skill", env=elsewhere)
    assert not (settings.parent / "skills" / "naseem").exists()
    naseem("skill", "install", env=elsewhere)
    assert (settings.parent / "skills" / "naseem" / "SKILL.md").exists()
    assert "already connected" in naseem("connect", "claude", env=elsewhere)
    assert "/hooks" in naseem("connect", "codex")
    assert {"Claude Code", "Codex"} <= {
        check["name"] for check in naseem.json("doctor")["checks"] if check["ok"]
    }

    # As an agent runs it: through a shell that knows nothing of Naseem.
    command = json.loads(settings.read_text())["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    event = json.dumps({"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(naseem.home)})
    bare = {"HOME": str(naseem.home)}
    assert (
        "fish"
        in subprocess.run(command, shell=True, input=event, env=bare, capture_output=True, text=True).stdout
    )

    naseem("disconnect")
    assert settings.read_text() == MINE
    assert sorted(naseem.home.rglob("*")) == sorted([settings, other_skill, *other_skill.parents[:3]])

    assert "Choose from" in naseem.fails("connect", "emacs")
    assert "person" in naseem.fails("init", "--allow-tools", env={"CLAUDECODE": "1"})
    settings.write_text("{broken")
    assert str(settings) in naseem.fails("connect", "claude", env=elsewhere)
    assert settings.read_text() == "{broken"


def test_the_first_page_offers_the_agents_that_it_finds(naseem, page):
    (naseem.home / ".claude").mkdir()
    page.goto("/")
    expect(page.get_by_role("heading", name="Welcome to Naseem")).to_be_visible()
    expect(page.locator("#agent-claude")).to_contain_text(".claude/settings.json")

    page.get_by_role("button", name="Connect Claude Code").click()
    expect(page.locator("#agent-claude .badge")).to_have_text("Connected")
    assert "mcp__naseem__note" in (naseem.home / ".claude" / "settings.json").read_text()

    naseem.conversation().say("My name is Dana.")
    expect(page.locator("#changes")).to_contain_text("Dana")

    (naseem.home / ".claude.json").unlink()
    page.goto("/settings/agents/")
    page.get_by_role("button", name="Repair Claude Code").click()
    expect(page.locator("#agent-claude .badge")).to_have_text("Connected")
    page.get_by_role("button", name="Disconnect Claude Code").click()
    expect(page.locator("#agent-claude .badge")).to_have_text("Found")
    assert not (naseem.home / ".claude" / "settings.json").exists()


def test_connecting_allows_noting_alone_unless_declined_or_done_by_an_agent(naseem):
    def allowed():
        settings = json.loads((naseem.home / ".claude/settings.json").read_text())
        return settings.get("permissions", {}).get("allow", [])

    naseem("connect", "claude", env={"CLAUDECODE": "1", "CLAUDE_CODE_CHILD_SESSION": "1"})
    assert allowed() == []
    assert "let `note` and `context` run without asking" in naseem("connect", "claude")
    assert allowed() == ["mcp__naseem__note", "mcp__naseem__context"]
    naseem("disconnect")
    naseem("connect", "claude", "--no-allow-tools")
    naseem("connect", "claude")
    assert allowed() == []

    naseem("connect", "codex")
    server = tomllib.loads((naseem.home / ".codex/config.toml").read_text())["mcp_servers"]["naseem"]
    assert server["tools"] == {"note": {"approval_mode": "approve"}, "context": {"approval_mode": "approve"}}
    assert "default_tools_approval_mode" not in server
