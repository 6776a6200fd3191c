import os
import re
from pathlib import Path

from agents.adapter import Agent, Allowance, OwnMemory, Workplace, allow_rules
from agents.adapters.claude.reader import EDITING_TOOLS, ClaudeReader
from agents.hooks import COMMON_HOOKS, Dialect, Hook
from agents.readers.base import Store
from agents.settings import AllowRules, OffSwitch, Setting


class ClaudeHooks(Dialect):
    hooks = {**COMMON_HOOKS, "PostToolUseFailure": Hook("after_tool", "Bash")}
    shell_tools = ("Bash", "Monitor", "PowerShell")
    editing_tools = EDITING_TOOLS


class ClaudeCode(Agent):
    name = "claude"
    title = "Claude Code"
    aliases = ("claude-code",)
    variables = ("CLAUDE_CONFIG_DIR",)

    shell_marks = ("CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_SESSION_ID")
    session_variables = ("CLAUDE_CODE_SESSION_ID",)
    # Its editor extensions set this in the person's own terminals.
    weak_marks = ("CLAUDECODE",)
    private_prefixes = ("CLAUDE_CODE_",)
    shell_keeps_folder = True
    resume = "claude --resume"

    dialect = ClaudeHooks()
    next_step = "Start a new Claude Code conversation."

    @property
    def folder(self) -> Path:
        return self.moved_by("CLAUDE_CONFIG_DIR", self.user / ".claude")

    def transcripts(self) -> list[Store]:
        return [Store(self.folder / "projects", "**/*.jsonl", ClaudeReader)]

    def instruction_files(self, workplace: Workplace) -> list[Path]:
        personal = self.folder / "CLAUDE.md"
        names = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md")
        nearby = [folder / name for folder in workplace.above for name in names]
        own = [path for path in nearby if path != personal and os.path.isfile(path)]
        holders = [self.folder, *(folder / ".claude" for folder in workplace.in_repository)]
        rules = [path for holder in holders for path in sorted(holder.glob("rules/**/*.md"))]
        return [personal, *(own or [folder / "AGENTS.md" for folder in workplace.in_repository]), *rules]

    def own_memories(self) -> list[OwnMemory]:
        return [_memory_in(folder.parent) for folder in sorted(self.folder.glob("projects/*/memory"))]

    @property
    def servers_file(self) -> Path:
        return self.moved_by("CLAUDE_CONFIG_DIR", self.user) / ".claude.json"

    @property
    def hooks_file(self) -> Path:
        return self.folder / "settings.json"

    @property
    def skills_folder(self) -> Path:
        return self.folder / "skills"

    @property
    def off_switch(self) -> OffSwitch:
        return OffSwitch(self.hooks_file, ("disableAllHooks",), True)

    def settings(self, allow: Allowance) -> list[Setting]:
        rules = [AllowRules(self.hooks_file, allow_rules(allow))] * (allow != "none")
        return [self.hooks(), *rules, self.server()]


def _memory_in(project: Path) -> OwnMemory:
    """Its name for a folder cannot be read backwards."""
    return OwnMemory(
        sorted(project.glob("memory/*.md")),
        [path.stem for path in project.glob("*.jsonl")],
        lambda cwd: re.sub(r"[^A-Za-z0-9]", "-", cwd) == project.name,
    )
