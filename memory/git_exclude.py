"""Keeping a project's naseem/ folder out of git, through the repository's local exclude list."""

from pathlib import Path
from typing import Literal

from core import events
from core.errors import NaseemError
from core.files import read_bytes, write_atomically
from memory.models import Project
from memory.projects import git_folder

# The comment tells our line from one that the person wrote.
OUR_LINES = b"# Added by Naseem\nnaseem/\n"
_PATTERNS = {b"naseem", b"naseem/", b"/naseem", b"/naseem/"}

State = Literal["no repository", "off", "on", "by hand"]


def exclusion_state(project: Project) -> State:
    if not (project.folder / ".git").exists():
        return "no repository"
    content = read_bytes(_exclude_list(project)) or b""
    if OUR_LINES in content:
        return "on"
    return "by hand" if _PATTERNS & {line.strip() for line in content.splitlines()} else "off"


def set_excluded(project: Project, excluded: bool) -> None:
    state = exclusion_state(project)
    if state == "no repository":
        raise NaseemError(f"{project.name} is not a git repository.")
    path = _exclude_list(project)
    content = read_bytes(path) or b""
    if state == "by hand" and not excluded:
        raise NaseemError(f"You excluded naseem/ yourself in {path}, so Naseem leaves that line alone.")
    if excluded and state == "off":
        # Going first when the last line is unterminated lets "off" restore the exact bytes.
        content = content + OUR_LINES if content.endswith(b"\n") else OUR_LINES + content
        write_atomically(path, content, 0o644)
    elif not excluded and state == "on":
        write_atomically(path, content.replace(OUR_LINES, b"", 1))
    events.publish("projects")


def _exclude_list(project: Project) -> Path:
    return git_folder(project.folder) / "info" / "exclude"
