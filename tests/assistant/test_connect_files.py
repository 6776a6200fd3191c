"""Connecting edits the agents' own settings; disconnecting gives every byte back."""

import json
import shlex
import tomllib

import pytest
import yaml

from agents import connections
from agents.adapter import executable
from agents.catalog import agent_named, connectable_agents
from assistant.connect import wiring
from assistant.connect.state import agent_state

OTHER_HOOK = {"matcher": "Bash", "hooks": [{"type": "command", "command": "echo 'naseem hook' é"}]}
SETTINGS = {
    "model": "x",
    "hooks": {"Stop": [OTHER_HOOK], "PreToolUse": []},
    "mcpServers": {"a": {"command": "a"}},
}
JSON_FILES = {
    "indented": json.dumps(SETTINGS, indent=4, ensure_ascii=False) + "\n",
    "one line": json.dumps(SETTINGS, separators=(",", ":")),
    "windows": "\ufeff" + json.dumps(SETTINGS, indent="\t").replace("\n", "\r\n"),
    "hollow": '{ "hooks": { }, "permissions": {"allow": [\n]}, "mcpServers": null, "n": 1.50 }',
    "empty object": "{ }\n",
    "empty": "",
}
TOML_FILES = {
    "commented": '# mine\nmodel = "x"\n\n[mcp_servers.a]  # a\ncommand = "a"\n\n[tui]\nx = 1\n# the end\n\n',
    "windows": '\ufeffmodel = "x"\r\n[mcp_servers.a]\r\ncommand = "a"',
    "empty": "",
}


@pytest.fixture
def user(tmp_path, monkeypatch):
    monkeypatch.setenv("NASEEM_HOME", str(tmp_path / "Naseem's data"))
    (tmp_path / "user").mkdir()
    return tmp_path / "user"


def everything_in(folder):
    return {
        path: (path.is_symlink(), path.stat().st_mode, path.is_file() and path.read_bytes())
        for path in folder.rglob("*")
    }


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def agent_of(user, name):
    return agent_named(name, {"HOME": str(user)})


@pytest.mark.parametrize("layout", [*JSON_FILES, "no files"])
def test_connecting_twice_and_disconnecting_leaves_every_byte(user, layout):
    everyone = connectable_agents({"HOME": str(user)})
    for path in filter(None, (path for agent in everyone for path in (agent.hooks_file, agent.servers_file))):
        if layout != "no files" and path.suffix != ".js":
            toml = TOML_FILES.get(layout, TOML_FILES["commented"])
            write(path, toml if path.suffix == ".toml" else JSON_FILES[layout])
    before = everything_in(user)

    for agent in everyone:
        assert wiring.connect(agent, allow="noting").problems == []
        assert wiring.connect(agent, allow="noting").edits == []
        assert wiring.connect(agent, allow="all").problems == []
        assert (agent_state(agent).connected, agent_state(agent).problems) == (True, [])
    assert set(connections.skills_folders().values()) == {user / ".claude/skills", user / ".agents/skills"}
    for agent in everyone:
        assert wiring.disconnect(agent).problems == []

    assert everything_in(user) == before
    assert connections.connected_at("claude") is None


@pytest.mark.daemon
def test_what_each_agent_is_given(user, tmp_path):
    env = {"HOME": str(user), "CLAUDE_CONFIG_DIR": str(user / "c"), "CODEX_HOME": str(user / "x")}
    write(user / "c/settings.json", JSON_FILES["indented"])
    assert [agent.name for agent in connectable_agents(env) if agent.found] == ["claude"]
    for name in ("claude", "codex"):
        wiring.connect(agent_named(name, env), allow="all" if name == "claude" else "none")

    data = str(tmp_path / "Naseem's data")
    settings = json.loads((user / "c/settings.json").read_text())
    other, own = settings["hooks"]["Stop"]
    assert other == OTHER_HOOK
    assert shlex.split(own["hooks"][0]["command"]) == [
        str(executable()),
        "hook",
        "--agent",
        "claude",
        "--home",
        data,
    ]
    assert settings["permissions"] == {"allow": ["mcp__naseem"]}
    codex_hooks = json.loads((user / "x/hooks.json").read_text())["hooks"]
    assert len(codex_hooks) == 7
    assert codex_hooks["PostToolUse"][0]["matcher"] == "Bash"
    assert "PostToolUseFailure" in settings["hooks"] and "PostToolUse" not in settings["hooks"]
    server = {"naseem": {"command": str(executable()), "args": ["mcp"], "env": {"NASEEM_HOME": data}}}
    assert json.loads((user / "c/.claude.json").read_text()) == {"mcpServers": server}
    for_codex = {"naseem": server["naseem"] | {"env_vars": ["NASEEM_OFF", "NASEEM_PERSONA"]}}
    assert tomllib.loads((user / "x/config.toml").read_text()) == {"mcp_servers": for_codex}
    assert yaml.safe_load((user / "c/skills/naseem/SKILL.md").read_text().split("---")[1])["name"] == "naseem"


def test_later_edits_survive_disconnecting(user):
    claude, codex = agent_of(user, "claude"), agent_of(user, "codex")
    write(claude.hooks_file, '{"permissions": {"allow": ["mcp__naseem"]}}')
    wiring.connect(claude, allow="all")
    wiring.connect(codex)
    settings = json.loads(claude.hooks_file.read_text())
    settings["hooks"]["Stop"][0]["hooks"].append({"type": "command", "command": "mine"})
    settings["hooks"]["SessionEnd"].append(OTHER_HOOK)
    write(claude.hooks_file, json.dumps(settings))
    write(codex.servers_file, codex.servers_file.read_text() + '\n# trusted\n[projects."/a"]\nlevel = 1\n')
    write(user / ".claude/skills/naseem/SKILL.md", "my own words")

    assert wiring.connect(claude).edits == []
    assert "stays" in wiring.disconnect(claude).notes[0]
    wiring.disconnect(codex)

    assert json.loads(claude.hooks_file.read_text()) == {
        "permissions": {"allow": ["mcp__naseem"]},
        "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "mine"}]}], "SessionEnd": [OTHER_HOOK]},
    }
    assert codex.servers_file.read_text() == '\n# trusted\n[projects."/a"]\nlevel = 1\n'
    wiring.install_skill(claude)
    assert (user / ".claude/skills/naseem/SKILL.md.bak").read_text() == "my own words"


def test_links_modes_and_comments_are_kept(user):
    gemini = agent_of(user, "gemini")
    write(user / "dotfiles/gemini.json", '{\n  // mine\n  "url": "https://a" /* too */ // and\n}\n')
    (user / "dotfiles/gemini.json").chmod(0o640)
    (user / ".gemini").mkdir()
    gemini.servers_file.symlink_to(user / "dotfiles/gemini.json")
    before = everything_in(user)

    wiring.connect(gemini)
    assert '"naseem"' in (user / "dotfiles/gemini.json").read_text()
    wiring.disconnect(gemini)
    assert everything_in(user) == before


def test_servers_written_as_an_inline_table(user):
    codex = agent_of(user, "codex")
    write(codex.servers_file, 'mcp_servers = { a = { command = "a" } }  # mine\n')
    assert wiring.connect(codex).problems == []
    assert list(tomllib.loads(codex.servers_file.read_text())["mcp_servers"]) == ["a", "naseem"]
    wiring.disconnect(codex)
    assert tomllib.loads(codex.servers_file.read_text()) == {"mcp_servers": {"a": {"command": "a"}}}


@pytest.mark.parametrize(
    "content", [b'{"hooks": ', b"[]", b'{"hooks": {"Stop": "x"}}', "{}".encode("utf-16")]
)
def test_a_file_that_does_not_parse_is_named_and_left_alone(user, content):
    codex = agent_of(user, "codex")
    for path in (codex.hooks_file, codex.servers_file):
        write(path, "")
        path.write_bytes(content)
    before = everything_in(user)
    problems = wiring.connect(codex).problems
    assert [problem.split(" does not parse")[0] for problem in problems] == [
        str(codex.hooks_file),
        str(codex.servers_file),
    ]
    assert everything_in(user) == before
    assert connections.connected_at("codex") is None


def test_state_tells_when_the_wiring_has_gone_or_is_switched_off(user):
    claude = agent_of(user, "claude")
    wiring.connect(claude, skill=False)
    since = connections.connected_at("claude")
    write(claude.hooks_file, '{"disableAllHooks": true}')
    assert agent_state(claude).problems == ["Missing or out of date: hooks. Run `naseem connect claude`."]
    wiring.connect(claude, skill=False)
    assert "disableAllHooks" in agent_state(claude).problems[0]
    assert connections.connected_at("claude") == since
