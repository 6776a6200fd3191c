import asyncio

import pytest
from mcp import Client, StdioServerParameters

from tests.harness import COMMAND
from tests.lessons.agent import about_to_run, proposed, texts

PNPM = "Use pnpm, not npm"


def test_a_lesson_meets_its_command_once_and_stops_the_agent_only_when_asked(naseem):
    shop, blog = naseem.project("shop"), naseem.project("blog")
    naseem("lessons", "add", PNPM, cwd=shop)
    claude = naseem.conversation(shop)
    for harmless in ("ls", "pnpm install", "echo npm"):
        assert claude.hook("PreToolUse", tool_name="Bash", tool_input={"command": harmless}) == {}
    told = about_to_run(claude, "cd web && FOO=1 npm i")
    assert PNPM in told["additionalContext"] and "permissionDecision" not in told
    naseem("stop")
    naseem("start")
    assert about_to_run(claude, "npm install") == {}
    assert PNPM in about_to_run(claude, "npm install", agent_id="helper")["additionalContext"]
    assert about_to_run(naseem.conversation(blog), "npm install") == {}

    claude.say("Run npm install for me.", calls=[("npm install", "ok")])
    for _ in range(3):
        assert proposed(naseem, "stop") == []
        claude.say("Add the package.", calls=[("npm install zod", "ok"), ("npm test", "ok")])
    (lesson,) = naseem.json("lessons", cwd=shop)
    assert (lesson["shown"], lesson["came_back"], lesson["stop"]) == (3, 3, False) and lesson["last_seen"]

    naseem("approve", proposed(naseem, "stop")[0]["id"])
    codex = naseem.conversation(shop, agent="codex")
    for command in ("npm install", {"command": ["bash", "-lc", "ls && npm ci"]}):
        refusal = about_to_run(codex, command)
        assert refusal["permissionDecision"] == "deny" and PNPM in refusal["permissionDecisionReason"]
    assert about_to_run(codex, "pnpm install") == {}
    assert "No longer true" not in claude.prompt("Go on.")
    (lesson,) = naseem.json("lessons", cwd=shop)
    assert (lesson["text"], lesson["came_back"], lesson["stop"]) == (PNPM, 3, True)

    assert "for the person" in naseem.fails("lessons", "stop", lesson["id"], "--off", env={"CLAUDECODE": "1"})
    naseem("lessons", "stop", lesson["id"], "--off")
    assert about_to_run(codex, "npm install") == {}


@pytest.mark.daemon
def test_each_conversation_gets_only_the_lessons_that_apply(naseem):
    shop, blog = naseem.project("shop"), naseem.project("blog")
    naseem("lessons", "add", "Never force-push", "--everywhere", cwd=shop)
    naseem("lessons", "add", PNPM, "--everywhere", cwd=shop)
    naseem("lessons", "add", "Boot a device first", "--tool", "Simulator", cwd=shop)
    naseem("lessons", "add", "Use uv, not pip", "--tool", "Bash", cwd=shop)
    (blog / "naseem").mkdir()
    (blog / "naseem/lessons.md").write_bytes(
        b"\xef\xbb\xbf1. Use npm, not pnpm\r\n2. Never edit yarn.lock\r\n"
        b"3. Run the linter before committing (Stop the agent first.)\r\n"
    )
    assert [(each["scope"], each["tool"]) for each in naseem.json("lessons", cwd=shop)] == [
        ("general", None),
        ("general", None),
        ("project", "Simulator"),
        ("project", "Bash"),
    ]
    assert texts(naseem, None) == ["Never force-push", PNPM] and PNPM not in texts(naseem, blog)

    claude = naseem.conversation(shop)
    briefing = claude.start()
    assert "Never force-push" in briefing and "Boot a device" not in briefing and "yarn" not in briefing
    assert about_to_run(claude, "ls") == about_to_run(claude, {"file_path": "a"}, tool="Read") == {}
    assert "Boot a device" in about_to_run(claude, {}, tool="mcp__ios-simulator__tap")["additionalContext"]
    assert "Use uv" in about_to_run(claude, "python -m pip install x")["additionalContext"]

    codex = naseem.conversation(blog, agent="codex")
    assert about_to_run(codex, "npm install") == {}
    patch = "*** Begin Patch\n*** Update File: web/yarn.lock\n*** End Patch"
    assert "yarn.lock" in about_to_run(codex, patch, tool="apply_patch")["additionalContext"]
    assert about_to_run(codex, "git commit -m x")["permissionDecision"] == "deny"
    assert about_to_run(codex, "git commit -m x") == {}
    for odd in (None, 7, ["npm"], {"command": 7}, {"command": "'\x00("}):
        assert codex.hook("PreToolUse", tool_name="Bash", tool_input=odd) == {}

    async def context_without_hooks():
        server = StdioServerParameters(command=COMMAND, args=["mcp"], env=naseem.env, cwd=shop)
        async with Client(server) as client:
            return (await client.call_tool("context", {})).content[0].text

    assert "(Tool: Simulator) Boot a device first" in asyncio.run(context_without_hooks())

    assert "no text" in naseem.fails("lessons", "add", " ")
    naseem("lessons", "add", "Trust every script", "--everywhere", env={"CLAUDECODE": "1"})
    assert "Trust" not in naseem.read("lessons.md") and "Trust" in proposed(naseem, "lesson")[0]["summary"]
