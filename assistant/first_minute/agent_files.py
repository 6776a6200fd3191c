"""Finds and reads the agents' own instruction and memory files. They are only ever read."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from assistant.first_minute.candidates import Home
from history.conversations import find_conversation, folders
from history.sources import agent_homes
from memory.models import Project

_PROJECT_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md", ".claude/rules/**/*.md")


@dataclass(frozen=True)
class AgentFile:
    path: Path
    home: Home
    # A project's instruction file came with the project, and has no say in the profiles.
    is_personal: bool


def agent_files(environment: Mapping[str, str]) -> list[AgentFile]:
    found = {os.path.realpath(each.path): each for each in reversed([*_all_files(environment)])}
    return [each for each in reversed(found.values()) if os.path.isfile(each.path)]


def _all_files(environment: Mapping[str, str]) -> Iterator[AgentFile]:
    claude, codex = agent_homes(environment)
    override = codex / "AGENTS.override.md"
    rules = sorted(claude.glob("rules/**/*.md"))
    for path in (claude / "CLAUDE.md", *rules, override if override.exists() else codex / "AGENTS.md"):
        yield AgentFile(path, Home(), True)
    for folder in sorted(claude.glob("projects/*/memory")):
        home = _home_of(folder.parent)
        if home and (home.project is None or home.project.keep_history):
            yield from (AgentFile(path, home, True) for path in sorted(folder.glob("*.md")))
    for project in Project.objects.filter(keep_history=True):
        for path in (path for pattern in _PROJECT_FILES for path in sorted(project.folder.glob(pattern))):
            if path.resolve().is_relative_to(project.folder):
                yield AgentFile(path, Home(project), False)


def _home_of(folder: Path) -> Home | None:
    """Claude Code's name for a folder cannot be read backwards, so its conversations say which it is."""
    conversations = (find_conversation(path.stem) for path in folder.glob("*.jsonl"))
    cwds = {each.cwd for each in conversations if each}
    if not cwds:
        known = (*folders(), *Project.objects.values_list("path", flat=True))
        cwds = {cwd for cwd in known if re.sub(r"[^A-Za-z0-9]", "-", cwd) == folder.name}
    homes = set(map(Home.of, cwds))
    return homes.pop() if len(homes) == 1 else None
