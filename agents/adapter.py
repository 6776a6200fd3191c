"""What Naseem knows of one agent. Each module or package in `agents/adapters/` has one subclass."""

import os
import shlex
import shutil
import sys
from collections.abc import Callable, Mapping
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple, Self

from agents.readers.base import Reader, Store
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
    # Its command, when that is not its name.
    program: ClassVar[str] = ""
    # The environment variables that move its folders. No other reaches `environment`.
    variables: ClassVar[tuple[str, ...]] = ()

    # What it sets for the commands that it runs, and which of those hold the conversation's id.
    shell_marks: ClassVar[tuple[str, ...]] = ()
    session_variables: ClassVar[tuple[str, ...]] = ()
    # Whether a `cd` in one command still holds in the next.
    shell_keeps_folder: ClassVar[bool] = False
    # Takes a conversation up again, given its id.
    resume: ClassVar[str] = ""

    reads_comments: ClassVar[bool] = False  # in its JSON
    # By allowance, what lets tools run unasked: rules in the hooks file, or settings in the server's entry.
    allow_rules: ClassVar[Mapping[Allowance, tuple[str, ...]]] = {}
    allow_settings: ClassVar[Mapping[Allowance, dict[str, Any]]] = {}
    next_step: ClassVar[str] = ""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self.environment = {
            name: environment[name] for name in ("HOME", *self.variables) if environment.get(name)
        }
        self.user = Path(environment.get("HOME") or Path.home())
        self._path = environment.get("PATH")

    def moved_by(self, variable: str, default: Path) -> Path:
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
        """By the file's name alone: a hook may name a transcript that lies anywhere."""
        stores = self.transcripts()
        fitting = (store for store in stores if fnmatch(path.name, os.path.basename(store.files)))
        return next(fitting, stores[0]).reader

    def instruction_files(self, workplace: Workplace) -> list[Path]:
        """Those that it loads by itself when it works there, the person's own too. Some may not exist."""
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
        return None

    @property
    def hook_command(self) -> str:
        return shlex.join([str(executable()), "hook", "--agent", self.name, "--home", str(home())])


def executable() -> Path:
    return Path(sys.executable).with_name("naseem")
