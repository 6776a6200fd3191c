"""Who is asking, from where."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, field

from agents.senders import agent_behind
from core.errors import NaseemError
from memory.models import By, Project
from memory.projects import project_for


@dataclass(frozen=True)
class Caller:
    cwd: str = ""
    # The part of the caller's environment that the thin client passes on.
    environment: Mapping[str, str] = field(default_factory=dict)
    is_person: bool = False
    # Set once a command's client has gone, as after Ctrl-C.
    hung_up: threading.Event = field(default_factory=threading.Event, compare=False)
    project: Project | None = field(init=False)

    def __post_init__(self) -> None:
        # At once rather than on demand, so that a project is registered before anything lists them all.
        object.__setattr__(self, "project", project_for(self.cwd))

    @property
    def agent(self) -> str:
        """The name of the agent that is asking, when its environment says."""
        kind = agent_behind(self.environment)
        return kind.name if kind else ""

    @property
    def session(self) -> str:
        """The conversation that the caller runs in, when its environment says."""
        kind = agent_behind(self.environment)
        names = ("NASEEM_SESSION", *(kind.session_variables if kind else ()))
        return next((self.environment[name] for name in names if self.environment.get(name)), "")

    @property
    def persona(self) -> str:
        return self.environment.get("NASEEM_PERSONA", "").strip()

    @property
    def off_record(self) -> bool:
        return self.environment.get("NASEEM_OFF", "") not in ("", "0")

    @property
    def by(self) -> str:
        return By.YOU if self.is_person else By.ASSISTANT

    def require_person(self, doing: str) -> None:
        if not self.is_person:
            raise NaseemError(f"{doing} is for the person, not an agent. Run it in your own terminal.")
