"""What an agent's own instruction files already say, which a briefing need not repeat."""

import os
import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from assistant.briefing.sections import Audience
from assistant.rules import Rule, rules_in
from core.errors import Unavailable
from memory.judgement.facts import read_fact

_CLAUDE_FILES = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md")


def already_said(audience: Audience) -> set[str]:
    """Test an entry with `wording(entry.text) in already_said(...)`."""
    said: set[str] = set()
    for path in _instruction_files(audience):
        with suppress(Unavailable):
            said |= _statements(rules_in(path))
    return said


@lru_cache(maxsize=65536)
def wording(text: str) -> str:
    return " ".join(re.findall(r"\w[\w+#]*", text.casefold()))


@lru_cache(maxsize=32)
def _statements(rules: tuple[Rule, ...]) -> frozenset[str]:
    """Whole rules and sentences only: "use npm" is not said by "never use npm", or under "Never:"."""
    said = [rule.text for rule in rules]
    for rule in rules:
        if not read_fact(" ".join(rule.qualifiers)).denied:
            said += [rule.words, *rule.words.splitlines(), *re.split(r"(?<=[.!?])\s", rule.words)]
        # Imports of 0.1.0 have the nearest heading alone.
        said += [f"{heading}: {rule.words}" for heading in rule.qualifiers]
    return frozenset(map(wording, said)) - {""}


def _instruction_files(audience: Audience) -> list[Path]:
    """Only the files that this agent loads: Codex never sees CLAUDE.md."""
    environment, project = audience.environment, audience.project
    user_home = Path(environment.get("HOME") or Path.home())
    start = audience.cwd or (project.path if project else "")
    folders = [Path(start), *Path(start).parents] if start else []
    in_repository = folders[: next((n for n, f in enumerate(folders) if os.path.exists(f / ".git")), 0) + 1]
    claude = [folder / name for folder in folders for name in _CLAUDE_FILES if os.path.isfile(folder / name)]
    claude_home = Path(environment.get("CLAUDE_CONFIG_DIR") or user_home / ".claude") / "CLAUDE.md"
    codex_home = Path(environment.get("CODEX_HOME") or user_home / ".codex")
    agents = [_agents_file(folder) for folder in in_repository]
    holders = [claude_home.parent, *(folder / ".claude" for folder in in_repository)]
    rules = [path for holder in holders for path in sorted(holder.glob("rules/**/*.md"))]
    match audience.agent:
        case "claude":
            return [claude_home, *([path for path in claude if path != claude_home] or agents), *rules]
        case "codex":
            return [_agents_file(codex_home), *agents]
        case "":
            return [*claude, *agents, *rules]
    return []


def _agents_file(folder: Path) -> Path:
    override = folder / "AGENTS.override.md"
    return override if os.path.isfile(override) else folder / "AGENTS.md"
