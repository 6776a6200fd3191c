"""How each real client is pointed at the scripted model, and asked for one turn."""

import json
import os
import re
import subprocess
from pathlib import Path

from agents.catalog import agent_named
from tests.model_server import Reply
from tests_real.clients.model import Retry, tools_in
from tests_real.clients.terminal import Terminal


class Client:
    name: str
    # Under node_modules.
    program: str
    shell_tool = "bash"
    # Whether its commands are cut off from the daemon.
    has_sandbox = False

    # For a terminal: its arguments, what is chosen as it starts, and patterns for what the screen says.
    arguments = ()
    first_choices = ()
    ready: str
    busy = r"(?i)esc (to )?(interrupt|cancel)"
    compact, compacted = "/compact", r"(?i)compacted"

    def __init__(self, naseem, model, cache, temporary):
        self.naseem, self.model, self.home = naseem, model, naseem.home
        self.terminal = None
        self.project = naseem.project("shop")
        packages = Path(os.environ["NASEEM_CLIENTS"], "node_modules")
        [self.path], [node] = packages.glob(self.program), packages.glob("node-linux-*/bin")
        self.env = {
            "HOME": str(self.home),
            "PATH": f"{node}:/usr/bin:/bin",
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "NASEEM_PORT": "0",
            # What a hook says is tested here, and how fast it says it in the benchmarks.
            "NASEEM_HOOK_SECONDS": "4",
            **dict.fromkeys(("TMPDIR", "XDG_RUNTIME_DIR", "CLAUDE_CODE_TMPDIR"), str(temporary)),
            # What a client unpacks or compiles on its first run is shared between the tests.
            "XDG_CACHE_HOME": str(cache),
            **self.set_up(),
        }

    def set_up(self):
        """Writes the settings that a person would have, and returns the client's variables."""
        raise NotImplementedError

    def one_turn(self, prompt):
        """The arguments. They allow the shell, and leave Naseem's tools to what connecting allowed."""
        raise NotImplementedError

    def write(self, name, content):
        (self.home / name).parent.mkdir(parents=True, exist_ok=True)
        (self.home / name).write_text(content if isinstance(content, str) else json.dumps(content, indent=2))

    def wired_files(self):
        paths = {setting.path for setting in agent_named(self.name, self.env).settings("noting")}
        return [path for path in paths if path.exists()]

    def once_connected(self):
        """For settings that go inside what connecting wrote."""

    def open_terminal(self):
        self.terminal = Terminal(self, *self.arguments)
        for choice in self.first_choices:
            self.terminal.choose(choice)
        self.terminal.wait_for(self.ready)
        return self.terminal

    def close(self):
        if self.terminal:
            self.terminal.close()

    def ask(self, prompt, *steps):
        """Runs a turn in which the model takes these steps. Returns what it was sent before each."""
        self.model.heard.clear()
        self.model.steps.extend([*steps, "That is everything."])
        done = subprocess.run(
            [self.path, *self.one_turn(prompt)],
            cwd=self.project,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
        )
        self.printed = done.stdout + done.stderr
        assert done.returncode == 0 and "That is everything." in done.stdout, self.printed
        return [request.text for request in self.model.heard]

    def shell(self, command):
        return Reply(calls=[(self.shell_tool, {"command": command, "description": "Run it"})])

    def tool(self, name, **arguments):
        """A call to one of Naseem's tools, under whichever name the client offers it."""

        def call(request):
            for note in tools_in(request):
                if "naseem" in note and note.endswith("note"):
                    return Reply(calls=[(note.removesuffix("note") + name, arguments)])
            # The server is still starting, and not every client waits for it.
            return Retry(self.shell(f"sleep 1.{len(self.model.requests)}"))

        return call


class Claude(Client):
    name = "claude"
    program = "@anthropic-ai/claude-code-linux-*/claude"
    shell_tool = "Bash"
    arguments = ("--permission-mode", "default")
    ready, in_plan_mode, clear_and_implement = "❯", "plan mode on", "Yes, clear context"

    def set_up(self):
        known = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [self.model.key[-20:]]},
            "projects": {str(self.project): {"hasTrustDialogAccepted": True}},
        }
        self.write(".claude.json", known)
        self.write(
            ".claude/settings.json",
            {"permissions": {"allow": ["Bash"]}, "showClearContextOnPlanAccept": True},
        )
        return {
            "ANTHROPIC_BASE_URL": self.model.url.removesuffix("/v1"),
            "ANTHROPIC_API_KEY": self.model.key,
            "CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION": "false",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def one_turn(self, prompt):
        return [*self.arguments, "-p", prompt]

    def plan(self, text):
        def write(request):
            path = re.search(r"/\S+/plans/\S+\.md", request.text)[0]
            return Reply(calls=[("Write", {"file_path": path, "content": text})])

        return [write, Reply(calls=[("ExitPlanMode", {})])]


class Codex(Client):
    name = "codex"
    program = "@openai/codex-linux-*/vendor/*/bin/codex"
    has_sandbox = True
    first_choices = ("Trust all and continue",)
    ready, in_plan_mode, clear_and_implement = (
        r"scripted .*~/shop",
        r"Plan mode \(shift",
        "Yes, clear context",
    )

    def set_up(self):
        settings = f"""\
model = "scripted"
model_provider = "scripted"
sandbox_mode = "workspace-write"
check_for_update_on_startup = false

[model_providers.scripted]
name = "Scripted"
base_url = "{self.model.url}"
env_key = "SCRIPTED_KEY"
wire_api = "responses"

[projects."{self.project}"]
trust_level = "trusted"
"""
        self.write(".codex/config.toml", settings)
        return {"SCRIPTED_KEY": self.model.key}

    def once_connected(self):
        """It is to ask before any tool that connecting did not allow, and to wait for a slow server."""
        settings, table = (self.home / ".codex/config.toml").read_text(), "[mcp_servers.naseem]\n"
        more = 'default_tools_approval_mode = "prompt"\nstartup_timeout_sec = 120\n'
        self.write(".codex/config.toml", settings.replace(table, table + more))

    def one_turn(self, prompt):
        return ["exec", "--dangerously-bypass-hook-trust", prompt]

    def shell(self, command):
        return Reply(calls=[("exec_command", {"cmd": command, "yield_time_ms": 30_000})])

    def plan(self, text):
        return [f"<proposed_plan>\n{text}\n</proposed_plan>"]


class Gemini(Client):
    name = "gemini"
    program = ".bin/gemini"
    ready = r"(?s)1 MCP server.*Type your message"
    compact, compacted = "/compress", "history compressed"
    shell_tool = "run_shell_command"

    def set_up(self):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "model": {"name": "gemini-2.5-flash"},
            "tools": {"allowed": ["run_shell_command"]},
        }
        self.write(".gemini/settings.json", settings)
        return {
            "GOOGLE_GEMINI_BASE_URL": self.model.url.removesuffix("/v1"),
            "GEMINI_API_KEY": self.model.key,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }

    def one_turn(self, prompt):
        return ["-p", prompt]


class Copilot(Client):
    name = "copilot"
    program = "@github/copilot-linux-*/copilot"
    arguments = ("--allow-tool=shell", "--allow-all-paths", "--allow-tool=naseem(note)")
    first_choices = ("Yes, and remember",)
    ready, compacted = r"/ commands", "Compaction completed"

    def set_up(self):
        return {
            "COPILOT_PROVIDER_BASE_URL": self.model.url,
            "COPILOT_PROVIDER_API_KEY": self.model.key,
            "COPILOT_MODEL": "scripted",
            "COPILOT_OFFLINE": "true",
        }

    def one_turn(self, prompt):
        return [*self.arguments, "-p", prompt]


class OpenCode(Client):
    name = "opencode"
    program = "opencode-linux-x64-baseline/bin/opencode"
    ready, compacted = r"(?s)Ask anything.*1 MCP", "Compaction"

    def set_up(self):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": self.model.url, "apiKey": self.model.key},
            "models": {"scripted": {}},
        }
        settings = {"$schema": "https://opencode.ai/config.json", "model": "scripted/scripted"}
        self.write(".config/opencode/opencode.json", settings | {"provider": {"scripted": provider}})
        return {
            "OPENCODE_DISABLE_MODELS_FETCH": "true",
            "OPENCODE_DISABLE_AUTOUPDATE": "true",
            # Before it loads any plugin it tries to install its own package for them.
            "npm_config_offline": "true",
        }

    def one_turn(self, prompt):
        return ["run", *prompt.split()]


class Qwen(Client):
    name = "qwen"
    program = ".bin/qwen"
    ready = "Type your message"
    compact, compacted = "/compress", "history compressed"
    shell_tool = "run_shell_command"

    def set_up(self):
        settings = {
            "security": {"auth": {"selectedType": "openai"}},
            "privacy": {"usageStatisticsEnabled": False},
            "permissions": {"allow": ["run_shell_command"]},
            "tools": {"approvalMode": "default"},
            # Its suggestion of a next prompt would use up a step of the script.
            "ui": {"enableFollowupSuggestions": False},
        }
        self.write(".qwen/settings.json", settings)
        return {
            "OPENAI_BASE_URL": self.model.url,
            "OPENAI_API_KEY": self.model.key,
            "OPENAI_MODEL": "scripted",
        }

    def one_turn(self, prompt):
        return ["-p", prompt]


class Pi(Client):
    name = "pi"
    program = ".bin/pi"
    arguments = ("--model", "scripted/scripted")
    ready, busy = r"\(main\)", "Working|Compacting"

    def set_up(self):
        provider = {"baseUrl": self.model.url, "api": "openai-completions", "apiKey": self.model.key}
        self.write(
            ".pi/agent/models.json", {"providers": {"scripted": provider | {"models": [{"id": "scripted"}]}}}
        )
        self.write(".pi/agent/settings.json", {"compaction": {"keepRecentTokens": 1}})
        return {"PI_OFFLINE": "1"}

    def one_turn(self, prompt):
        return [*self.arguments, "-p", prompt]


CLIENTS = (Claude, Codex, Gemini, Copilot, OpenCode, Qwen, Pi)
