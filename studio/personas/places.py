"""A summary quotes conversations, so each line names the project that it is about, and is told only there."""

import re
from pathlib import Path

from memory.projects import project_for

_LABEL = re.compile(r" \[in ([^\]\n]*/[^\]\n]*)\]$")


def names_of(cwd: str) -> list[str]:
    """What the place goes by; best its origin, which other machines share. The home folder is no place."""
    if project := project_for(cwd):
        return [name for name in (project.origin, project.path, *project.other_paths) if "/" in name]
    return [cwd] if "/" in cwd and Path(cwd).resolve() != Path.home().resolve() else []


def labelled(line: str, names: list[str]) -> str:
    return f"{line} [in {names[0]}]" if names else line


def unlabelled(line: str) -> str:
    return _LABEL.sub("", line)


def is_about(line: str, names: list[str]) -> bool:
    label = _LABEL.search(line)
    return label[1] in names if label else not names


def is_told(line: str, names: list[str]) -> bool:
    return is_about(line, names) or is_about(line, [])
