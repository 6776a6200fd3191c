"""A fact that is stated inside one package of a monorepo belongs to that package."""

import os
import re
from pathlib import Path

from core.text.words import phrases
from memory.models import Project
from memory.store.entries import Entry

_MANIFESTS = (
    "package.json", "pyproject.toml", "setup.py", "go.mod", "Cargo.toml", "pom.xml", "build.gradle",
    "build.gradle.kts", "Gemfile", "composer.json", "mix.exs", "pubspec.yaml",
)  # fmt: skip
_HOLDS_PACKAGES = {"apps", "packages", "services", "libs", "crates"}
_HEADING = re.compile(r"In (.+)/")
_WHOLE_PROJECT = phrases("""
    (?:this|the|our|whole|entire) (?:repo|repository|monorepo|project), everywhere,
    (?:all|every|any)(?: of)?(?: the| our)? (?:packages?|apps?|services?)
""")


def package_for(text: str, cwd: str, project: Project | None) -> str:
    """Such as "apps/web". Empty at the project's root, and for what is said of the whole project."""
    if not (project and cwd) or project.loose or _WHOLE_PROJECT.search(text):
        return ""
    here = Path(os.path.realpath(cwd))
    folders = [here, *here.parents]
    roots = (at for at, each in enumerate(folders) if each == project.folder or os.path.exists(each / ".git"))
    inside = folders[: next(roots, 0)]
    for folder in inside:
        in_holder = folder.parent.name in _HOLDS_PACKAGES and folder.parent == inside[-1]
        if in_holder or any(os.path.exists(folder / name) for name in _MANIFESTS):
            return folder.relative_to(inside[-1].parent).as_posix()
    return ""


def heading_for(package: str) -> str:
    return f"In {package}/" if package else ""


def package_of(entry: Entry) -> str:
    found = _HEADING.fullmatch(entry.section)
    return found[1] if found else ""
