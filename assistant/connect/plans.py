"""Works out what connecting or disconnecting would change, without changing it."""

import copy
import hashlib
import os
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from agents.adapter import Agent, Allowance
from agents.connections import Connection, connections
from agents.settings import AllowRules, Hooks, OwnFile, Server, Setting
from assistant.connect import json_settings, toml_settings
from assistant.connect.json_text import JsonText
from core import files
from core.errors import NaseemError

SKILL_SOURCE = Path(__file__).with_name("SKILL.md")
_ALLOWING = {
    "noting": "let `note` and `context` run without asking",
    "all": "let all its tools run without asking",
}


class Edit(NamedTuple):
    part: str  # such as "hooks", "MCP server" or "skill"
    path: Path
    summary: str
    before: str | None
    after: str | None  # None removes the file


@dataclass
class Plan:
    agent: Agent
    connection: Connection  # as it stands once the edits are made
    edits: list[Edit] = field(default_factory=list)
    left_alone: dict[Path, str] = field(default_factory=dict)  # and why
    notes: list[str] = field(default_factory=list)

    @classmethod
    def start(cls, agent: Agent) -> "Plan":
        return cls(agent, copy.deepcopy(connections().get(agent.name, Connection())))

    def edit(
        self, part: str, path: Path, summary: str, change: Callable[[str], str], *, is_own: bool = False
    ) -> None:
        """Plan one file's edit. A missing file reads as empty, and goes again once it is empty."""
        earlier = next((edit for edit in self.edits if edit.path == path), None)
        try:
            content = None if earlier else files.read_bytes(path)
            before = earlier.before if earlier else None if content is None else content.decode()
            so_far = (earlier.after if earlier else before) or ""
            after = change(so_far)
        except (NaseemError, ValueError) as error:
            reason = "it is not saved as UTF-8" if isinstance(error, UnicodeError) else error
            unparsed = f"{path} does not parse and was left alone: {reason}."
            self.left_alone.setdefault(path, str(error) if isinstance(error, NaseemError) else unparsed)
            self.edits = [edit for edit in self.edits if edit is not earlier]
            return
        if after == so_far or path in self.left_alone:
            return
        if earlier:
            self.edits.remove(earlier)
            part, summary = f"{earlier.part} and {part}", f"{earlier.summary}, and {summary}"
        goes = not after and (is_own or str(path) in self.connection.created)
        self.edits.append(Edit(part, path, summary, before, None if goes else after))

    @property
    def problems(self) -> list[str]:
        return list(self.left_alone.values())


def plan_connect(agent: Agent, *, skill: bool = True, allow: Allowance = "none") -> Plan:
    plan = Plan.start(agent)
    connection = plan.connection
    if allow == "noting" and connection.declined_allowing:
        allow = "none"
    plain, wanted = agent.settings("none"), agent.settings(allow)
    for setting in wanted:
        is_needed = any((type(each), each.path) == (type(setting), setting.path) for each in plain)
        doings = [f"add Naseem's {_part(setting)}"] if is_needed else []
        doings += [] if setting in plain else [_ALLOWING[allow]]
        _add(plan, setting, ", and ".join(doings), allow)
    if any(setting.path not in plan.left_alone for setting in plain):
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
    for setting in (*agent.settings("noting"), *agent.settings("all")):
        _remove(plan, setting)
    if (skill := _skill(agent)) and not any(other.skill_hash for other in sharing_skills(agent).values()):
        _remove_file(plan, skill, _skill_hashes())
    plan.notes = list(dict.fromkeys(plan.notes))
    plan.connection.connected_at = None
    return plan


def sharing_skills(agent: Agent) -> dict[str, Connection]:
    """The other connected agents that read its skills folder, under that name or through a link."""
    own = agent.skills_folder and os.path.realpath(agent.skills_folder)
    return {
        name: other
        for name, other in connections().items()
        if name != agent.name and other.skills_folder and os.path.realpath(other.skills_folder) == own
    }


def _part(setting: Setting) -> str:
    if isinstance(setting, OwnFile):
        return setting.part
    return {Hooks: "hooks", Server: "MCP server", AllowRules: "permissions"}[type(setting)]


def _add(plan: Plan, setting: Setting, summary: str, allow: Allowance) -> None:
    connection, path = plan.connection, setting.path

    def add_to_json(text: str) -> str:
        settings = JsonText(text, comments=plan.agent.reads_comments)
        found = {"blank": text} if settings.was_blank else json_settings.empty_containers(settings)
        match setting:
            case Hooks():
                json_settings.add_hooks(settings, setting)
            case Server():
                json_settings.add_keys(settings, setting.entry, json_settings.SERVER)
            case AllowRules():
                for rule in (
                    each for each in setting.rules if each not in settings.items(*json_settings.ALLOWED)
                ):
                    settings.append(json_settings.ALLOWED, rule)
                    connection.allowed_tools |= allow == "all"
                    connection.allowed_noting += [rule] * (allow == "noting")
        connection.found_empty.setdefault(str(path), {}).update(found)
        return settings.text

    def write(text: str) -> str:
        assert isinstance(setting, OwnFile)
        if _is_edited(text, setting, connection.file_hashes.values()):
            plan.notes.append(f"{path} was edited, so it stays. Delete it to have it written anew.")
            return text
        connection.file_hashes[str(path)] = _hash(setting.text)
        return setting.text

    change: Callable[[str], str] = write if isinstance(setting, OwnFile) else add_to_json
    if isinstance(setting, Server) and path.suffix == ".toml":
        change = partial(toml_settings.add_server, server=setting.entry)
    plan.edit(_part(setting), path, summary, change)


def _remove(plan: Plan, setting: Setting) -> None:
    connection, path = plan.connection, setting.path
    if isinstance(setting, OwnFile):
        return _remove_file(plan, setting, connection.file_hashes.values())

    def remove_from_json(text: str) -> str:
        before, settings = (JsonText(text, comments=plan.agent.reads_comments) for _ in range(2))
        match setting:
            case Hooks():
                json_settings.remove_hooks(settings)
            case Server() if settings.get(*json_settings.SERVER) is not None:
                settings.remove(*json_settings.SERVER)
            case AllowRules():
                allowing_all = [each for each in setting.rules if setting in plan.agent.settings("all")]
                for rule in (*connection.allowed_noting, *allowing_all * connection.allowed_tools):
                    if rule in (rules := settings.items(*json_settings.ALLOWED)):
                        settings.remove(*json_settings.ALLOWED, rules.index(rule))
        if settings.text == before.text:
            return text
        found = connection.found_empty.get(str(path), {})
        json_settings.restore_containers(settings, before, found)
        if "blank" not in found:
            return settings.text
        as_made = JsonText(found["blank"], comments=True)
        json_settings.add_keys(as_made, setting.skeleton if isinstance(setting, Hooks) else {}, ())
        return found["blank"] if settings.text == as_made.text else settings.text

    change = toml_settings.remove_server if path.suffix == ".toml" else remove_from_json
    return plan.edit(_part(setting), path, f"remove Naseem's {_part(setting)}", change)


def _remove_file(plan: Plan, own: OwnFile, hashes: Collection[str]) -> None:
    def change(text: str) -> str:
        if not _is_edited(text, own, hashes):
            return ""
        plan.notes.append(f"{own.path} differs from what Naseem installed, so it stays.")
        return text

    plan.edit(own.part, own.path, f"remove Naseem's {own.part}", change, is_own=True)


def _skill(agent: Agent) -> OwnFile | None:
    if not agent.skills_folder:
        return None
    path = agent.skills_folder / "naseem" / "SKILL.md"
    return OwnFile(path, "skill", SKILL_SOURCE.read_text(encoding="utf-8"))


def _add_skill(plan: Plan, *, replace_edited: bool) -> None:
    if not (skill := _skill(plan.agent)):
        return

    def change(text: str) -> str:
        if _is_edited(text, skill, _skill_hashes()):
            if not replace_edited:
                plan.notes.append(
                    f"{skill.path} was edited, so it stays. `naseem skill install` replaces it."
                )
                return text
            plan.edit("skill", skill.path.with_suffix(".md.bak"), "keep your edited copy", lambda _: text)
        plan.connection.skill_hash = _hash(skill.text)
        return skill.text

    plan.edit("skill", skill.path, "install Naseem's skill", change)


def _skill_hashes() -> set[str]:
    """Agents share a folder, so the copy there may have been written for another."""
    return {each.skill_hash for each in connections().values()}


def _is_edited(text: str, own: OwnFile, hashes_written: Collection[str]) -> bool:
    return text not in ("", own.text) and _hash(text) not in hashes_written


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
