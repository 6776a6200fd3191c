"""Works out what connecting or disconnecting would change, without changing it."""

import copy
import hashlib
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from agents.adapter import Agent, Allowance, executable
from agents.connections import Connection, connections
from assistant.connect import json_settings, toml_settings
from assistant.connect.json_text import JsonText
from core import files
from core.errors import NaseemError
from core.home import home

SKILL_SOURCE = Path(__file__).with_name("SKILL.md")
_ALLOWING = {
    "none": "",
    "noting": ", and let `note` and `context` run without asking",
    "all": ", and let all its tools run without asking",
}


class Edit(NamedTuple):
    part: str  # "hooks", "MCP server" or "skill"
    path: Path
    summary: str
    before: str | None
    after: str | None  # None removes the file


@dataclass
class Plan:
    agent: Agent
    connection: Connection  # as it stands once the edits are made
    edits: list[Edit] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # files left alone, and why
    notes: list[str] = field(default_factory=list)

    @classmethod
    def start(cls, agent: Agent) -> "Plan":
        return cls(agent, copy.deepcopy(connections().get(agent.name, Connection())))

    def edit(self, part: str, path: Path, summary: str, change: Callable[[str], str]) -> None:
        """Plan one file's edit. A missing file reads as empty, and goes again once it is empty."""
        try:
            content = files.read_bytes(path)
            before = None if content is None else content.decode()
            after = change(before or "")
        except NaseemError as error:
            self.problems.append(str(error))
        except ValueError as error:
            reason = "it is not saved as UTF-8" if isinstance(error, UnicodeError) else error
            self.problems.append(f"{path} does not parse and was left alone: {reason}.")
        else:
            if after != (before or ""):
                goes = not after and (part == "skill" or str(path) in self.connection.created)
                self.edits.append(Edit(part, path, summary, before, None if goes else after))


def plan_connect(agent: Agent, *, skill: bool = True, allow: Allowance = "none") -> Plan:
    plan = Plan.start(agent)
    connection = plan.connection
    if allow == "noting" and connection.declined_allowing:
        allow = "none"
    rules, allowing = agent.allow_rules.get(allow, ()), _ALLOWING[allow]

    def add_hooks(settings: JsonText) -> None:
        json_settings.add_hooks(settings, agent.name, agent.hook_command)
        for rule in rules:
            if rule not in settings.items(*json_settings.ALLOWED):
                settings.append(json_settings.ALLOWED, rule)
                connection.allowed_tools |= allow == "all"
                connection.allowed_noting += [rule] * (allow == "noting")

    if agent.hooks_file:
        summary = "add Naseem's hooks" + allowing * bool(rules)
        _add_to_json(plan, "hooks", agent.hooks_file, summary, add_hooks)

    server: dict[str, Any] = {
        "command": str(executable()),
        "args": ["mcp"],
        "env": {"NASEEM_HOME": str(home())},
    }
    summary = "add Naseem's MCP server"
    if allow in agent.allow_settings:
        server.update(agent.allow_settings[allow])
        summary += allowing
    path = agent.servers_file
    assert path
    if path.suffix == ".toml":
        # Codex passes a server only the variables that are named here.
        server["env_vars"] = ["NASEEM_OFF", "NASEEM_PERSONA"]
        plan.edit("MCP server", path, summary, lambda text: toml_settings.add_server(text, server))
    else:
        _add_to_json(plan, "MCP server", path, summary, lambda text: json_settings.add_server(text, server))

    if len(plan.problems) < (2 if agent.hooks_file else 1):
        connection.connected_at = connection.connected_at or time.time()
        connection.environment = agent.environment
        connection.skills_folder = str(agent.skills_folder) if agent.skills_folder else None
        if skill:
            _add_skill(plan, replace_edited=False)
    return plan


def plan_skill(agent: Agent) -> Plan:
    plan = Plan.start(agent)
    _add_skill(plan, replace_edited=True)
    return plan


def plan_disconnect(agent: Agent) -> Plan:
    plan = Plan.start(agent)
    connection = plan.connection

    def remove_hooks(settings: JsonText) -> None:
        json_settings.remove_hooks(settings)
        for rule in (
            *connection.allowed_noting,
            *agent.allow_rules.get("all", ()) * connection.allowed_tools,
        ):
            if rule in (rules := settings.items(*json_settings.ALLOWED)):
                settings.remove(*json_settings.ALLOWED, rules.index(rule))

    def remove_server(settings: JsonText) -> None:
        if settings.get(*json_settings.SERVER) is not None:
            settings.remove(*json_settings.SERVER)

    def remove_skill(text: str) -> str:
        if not _is_edited(text, connection):
            return ""
        plan.notes.append(f"{_skill_path(agent)} differs from what Naseem installed, so it stays.")
        return text

    if agent.hooks_file:
        _remove_from_json(plan, "hooks", agent.hooks_file, "remove Naseem's hooks", remove_hooks)
    summary = "remove Naseem's MCP server"
    assert agent.servers_file
    if agent.servers_file.suffix == ".toml":
        plan.edit("MCP server", agent.servers_file, summary, toml_settings.remove_server)
    else:
        _remove_from_json(plan, "MCP server", agent.servers_file, summary, remove_server)
    if path := _skill_path(agent):
        plan.edit("skill", path, "remove Naseem's skill", remove_skill)
    connection.connected_at = None
    return plan


def _add_to_json(plan: Plan, part: str, path: Path, summary: str, add: Callable[[JsonText], None]) -> None:
    def change(text: str) -> str:
        settings = JsonText(text, comments=plan.agent.reads_comments)
        found = {"blank": text} if settings.was_blank else json_settings.empty_containers(settings)
        add(settings)
        plan.connection.found_empty.setdefault(str(path), {}).update(found)
        return settings.text

    plan.edit(part, path, summary, change)


def _remove_from_json(
    plan: Plan, part: str, path: Path, summary: str, remove: Callable[[JsonText], None]
) -> None:
    def change(text: str) -> str:
        before, settings = (JsonText(text, comments=plan.agent.reads_comments) for _ in range(2))
        remove(settings)
        if settings.text == before.text:
            return text
        found = plan.connection.found_empty.get(str(path), {})
        json_settings.restore_containers(settings, before, found)
        if "blank" in found and settings.text == JsonText(found["blank"], comments=True).text:
            return found["blank"]
        return settings.text

    plan.edit(part, path, summary, change)


def _skill_path(agent: Agent) -> Path | None:
    return agent.skills_folder / "naseem" / "SKILL.md" if agent.skills_folder else None


def _add_skill(plan: Plan, *, replace_edited: bool) -> None:
    if not (path := _skill_path(plan.agent)):
        return

    def change(text: str) -> str:
        if _is_edited(text, plan.connection):
            if not replace_edited:
                plan.notes.append(f"{path} was edited, so it stays. `naseem skill install` replaces it.")
                return text
            plan.edit("skill", path.with_suffix(".md.bak"), "keep your edited copy", lambda _: text)
        skill = SKILL_SOURCE.read_text(encoding="utf-8")
        plan.connection.skill_hash = _hash(skill)
        return skill

    plan.edit("skill", path, "install Naseem's skill", change)


def _is_edited(skill: str, connection: Connection) -> bool:
    return (
        skill not in ("", SKILL_SOURCE.read_text(encoding="utf-8")) and _hash(skill) != connection.skill_hash
    )


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
