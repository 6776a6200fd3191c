"""The thin client loads no adapter, so the daemon lists the agents' variables that it is to pass on."""

import os
from pathlib import Path

from agents.catalog import kinds
from agents.senders import in_agent_shell, marks
from core.files import write_atomically


def list_for_clients(run: Path) -> None:
    names = {*marks(), *(name for kind in kinds().values() for name in kind.variables + kind.call_variables)}
    write_atomically(run / "variables", " ".join(sorted(names)).encode())


def leave_the_starting_shell() -> None:
    """The daemon outlives the agent that started it, whose shell may also have git's sign-in switched off."""
    gone = set(marks())
    if in_agent_shell(os.environ):
        gone |= {
            name for name in os.environ if name.startswith(("GIT_CONFIG_", "GIT_ASKPASS", "SSH_ASKPASS"))
        }
    prefixes = tuple(prefix for kind in kinds().values() for prefix in kind.private_prefixes)
    for name in [name for name in os.environ if name in gone or name.startswith(prefixes)]:
        del os.environ[name]
