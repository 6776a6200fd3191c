"""What Naseem knows of one agent. Each module or package in `agents/adapters/` has one subclass."""

import os
import shlex
import shutil
import sys
from collections.abc import Callable, Mapping
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple, Self

from agents.hooks import Dialect
from agents.readers.base import Reader, Store
from agents.settings import Hooks, OffSwitch, Server, Setting
from core.home import home

# Which of Naseem's tools run without the agent asking. Noting must, or each invitation would be a dialog.
Allowance = Literal["none", "noting", "all"]
NOTING_TOOLS = ("note", "context")


class Workplace(NamedTuple):
    """The folders in which an agent looks for a project's instructions, nearest first."""

    # The working folder and all above it.
    above: list[Path]
    # As far as the repository's root.
    in_repository: list[Path]

    @classmethod
    def at(cls, cwd: str) -> Self:
        above = [Path(cwd), *Path(cwd).parents] if cwd else []
        root = next((n for n, folder in enumerate(above) if os.path.exists(folder / ".git")), 0)
        return cls(above, above[: root + 1])


class OwnMemory(NamedTuple):
    """What an agent has noted by itself while it worked in one folder."""

    files: list[Path]
    # Conversations that were held there, and failing those, a test of whether a folder is that one.
    sessions: list[str]
    is_for: Callable[[str], bool]


class Agent:
    """An agent as one environment places it: the daemon's own may be another shell's.

    All but the name, the title and the folder is optional. One without a `servers_file` is only read.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    aliases: ClassVar[tuple[str, ...]] = ()
    # The name of its executable, when that is not `name`.
    program: ClassVar[str] = ""
    # The environment variables that move its folders. No other reaches `environment`.
    variables: ClassVar[tuple[str, ...]] = ()

    # The variables that it sets for the commands that it runs, and those that hold the conversation's id.
    shell_marks: ClassVar[tuple[str, ...]] = ()
    session_variables: ClassVar[tuple[str, ...]] = ()
    # Marks that the person's own terminals may carry too. They count only where there is no terminal.
    weak_marks: ClassVar[tuple[str, ...]] = ()
    # How the names of its other variables begin, when a daemon that it starts must not keep them.
    private_prefixes: ClassVar[tuple[str, ...]] = ()
    # Whether a `cd` in one command still holds in the next.
    shell_keeps_folder: ClassVar[bool] = False
    # The command that resumes a conversation, given its id.
    resume: ClassVar[str] = ""

    # The environment variables that `place_of_call` reads.
    call_variables: ClassVar[tuple[str, ...]] = ()
    dialect: ClassVar[Dialect | None] = None
    reads_comments: ClassVar[bool] = False  # in its JSON
    next_step: ClassVar[str] = ""
    # Whether Naseem cannot see that the next step was taken, and so keeps saying it.
    next_step_is_unseen: ClassVar[bool] = False

    def __init__(self, environment: Mapping[str, str]) -> None:
        self.environment = {
            name: environment[name] for name in ("HOME", *self.variables) if environment.get(name)
        }
        self.user = Path(environment.get("HOME") or Path.home())
        self._path = environment.get("PATH")

    def moved_by(self, variable: str, default: Path) -> Path:
        """The folder that an environment variable names, or else the default."""
        chosen = self.environment.get(variable)
        return self.user / chosen.removeprefix("~/") if chosen else default

    @property
    def folder(self) -> Path:
        """Its own folder, which exists once it has been used."""
        raise NotImplementedError

    @property
    def found(self) -> bool:
        return self.folder.is_dir() or shutil.which(self.program or self.name, path=self._path) is not None

    def transcripts(self) -> list[Store]:
        return []

    def reader_for(self, path: Path) -> type[Reader]:
        """The reader of a transcript, by its name alone: a hook may name one that lies anywhere."""
        stores = self.transcripts()
        fitting = (store for store in stores if fnmatch(path.name, os.path.basename(store.files)))
        return next(fitting, stores[0]).reader

    def transcript_of(self, session: str) -> str:
        """The path of a conversation's transcript, for an agent whose hook events do not all name it."""
        return ""

    def instruction_files(self, workplace: Workplace) -> list[Path]:
        """The files like AGENTS.md that it loads there, the person's own too. Some may not exist."""
        return []

    def own_memories(self) -> list[OwnMemory]:
        return []

    @property
    def servers_file(self) -> Path | None:
        return None

    @property
    def hooks_file(self) -> Path | None:
        return None

    @property
    def skills_folder(self) -> Path | None:
        """The folder that most agents read. Some list a skill twice when it is in their own as well."""
        return self.user / ".agents" / "skills" if self.servers_file else None

    @property
    def off_switch(self) -> OffSwitch | None:
        return None

    @classmethod
    def place_of_call(cls, meta: dict[str, Any], environment: Mapping[str, str]) -> tuple[str, str]:
        """The conversation and the folder of a call to the MCP server, as far as the agent says."""
        return "", ""

    def settings(self, allow: Allowance) -> list[Setting]:
        """What connecting writes."""
        return [self.hooks(), self.server()]

    def hooks(self) -> Hooks:
        assert self.dialect and self.hooks_file
        entries = {
            name: self.dialect.entry(self.hook_command, hook) for name, hook in self.dialect.hooks.items()
        }
        return Hooks(self.hooks_file, self.hook_command, entries, self.dialect.skeleton)

    def server(self, env: Mapping[str, str] = {}, **more: Any) -> Server:
        assert self.servers_file
        entry = {"command": str(executable()), "args": ["mcp"], "env": {"NASEEM_HOME": str(home()), **env}}
        return Server(self.servers_file, entry | more)

    @property
    def allowances(self) -> list[Allowance]:
        """The choices of pre-allowed tools that change its settings."""
        choices: list[Allowance] = ["noting", "all"]
        return [allow for allow in choices if self.settings(allow) != self.settings("none")]

    @property
    def hook_arguments(self) -> list[str]:
        return [str(executable()), "hook", "--agent", self.name, "--home", str(home())]

    @property
    def hook_command(self) -> str:
        """The shell line that its hooks run. A Naseem that is broken or gone must not block the agent."""
        return shlex.join(self.hook_arguments) + " || true" * bool(
            self.dialect and self.dialect.blocks_on_error
        )


def first_of(paths: list[Path]) -> list[Path]:
    """The first that exists, if any does."""
    return [path for path in paths if os.path.isfile(path)][:1]


def allow_rules(allow: Allowance) -> tuple[str, ...]:
    """The permission rules for a choice, in Claude Code's syntax, which other agents have taken up."""
    rules = {"noting": tuple(f"mcp__naseem__{tool}" for tool in NOTING_TOOLS), "all": ("mcp__naseem",)}
    return rules.get(allow, ())


def executable() -> Path:
    return Path(sys.executable).with_name("naseem")
