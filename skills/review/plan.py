"""Sizing a codebase review before any model reads a line."""

import math
import os
from collections import Counter
from dataclasses import dataclass
from datetime import date
from itertools import count
from pathlib import Path

from core.errors import NaseemError
from core.git import Repository
from core.text.plurals import counted
from core.text.words import word_set
from memory.projects import PROJECT_FOLDER

DEPTHS = ("full", "unverified", "quick")
SMALL_PROJECT_LINES = 3000
# Larger files are generated or data, as a rule.
MAX_SOURCE_BYTES = 2**20
LINES_A_CALL = 600
# What one reviewer can read before its context is full.
MOST_LINES_A_REVIEWER = 15_000
CALLS_TO_VERIFY_A_REVIEWER = 5

DIMENSIONS = {
    "correctness": "wrong results, missed edge cases, broken contracts between callers and callees",
    "security": "untrusted input that reaches queries, commands, paths or pages; missing checks; leaks",
    "reliability": "lost data, races, leaked resources, swallowed errors, waits with no time limit",
    "performance": "work that grows too fast with real data, queries in loops, blocking on hot paths",
    "maintainability": "logic written twice, dead code, misleading names, tests that assert nothing",
}
_SOURCE_SUFFIXES = word_set("""
    py js jsx mjs cjs ts tsx vue svelte go rs c h cc cpp cxx hpp cs fs java kt kts scala groovy swift m mm
    rb php pl pm lua r jl dart ex exs erl hs ml clj cljs elm zig nim sh bash zsh ps1 sql tf sol cu f90 vb
""")
_NOT_THEIRS = word_set(
    "node_modules vendor third_party dist build target venv site-packages __pycache__ Pods"
)


@dataclass(frozen=True)
class Reviewer:
    dimension: str
    looks_for: str
    # Where it writes its findings.
    file: str


@dataclass(frozen=True)
class Plan:
    root: str
    depth: str
    # The lines of each source file, by its path from the root, longest first.
    sources: dict[str, int]
    folder: str

    @property
    def lines(self) -> int:
        return sum(self.sources.values())

    def reviewers(self, depth: str = "") -> list[Reviewer]:
        if (depth or self.depth) == "quick" or self.lines <= SMALL_PROJECT_LINES:
            return [Reviewer("everything", "; ".join(DIMENSIONS.values()), f"{self.folder}/everything.md")]
        return [Reviewer(name, focus, f"{self.folder}/{name}.md") for name, focus in DIMENSIONS.items()]

    def calls(self, depth: str = "") -> int:
        """Roughly how many model calls the review takes."""
        depth = depth or self.depth
        most = SMALL_PROJECT_LINES if depth == "quick" else MOST_LINES_A_REVIEWER
        each = math.ceil(min(self.lines, most) / LINES_A_CALL) + 2
        return len(self.reviewers(depth)) * (each + CALLS_TO_VERIFY_A_REVIEWER * (depth == "full"))

    def __str__(self) -> str:
        folders: Counter[str] = Counter()
        for path, lines in self.sources.items():
            folders[path.partition("/")[0] + "/" if "/" in path else "./"] += lines
        return "\n".join(
            [
                f"{self.root}: {len(self.sources):,} source files, {self.lines:,} lines.",
                "By folder: " + ", ".join(f"{name} {lines:,}" for name, lines in folders.most_common(12)),
                "",
                *(
                    f"- {depth}{' (chosen)' * (depth == self.depth)}: "
                    f"{counted(len(self.reviewers(depth)), 'reviewer')}, about {self.calls(depth)} calls"
                    for depth in DEPTHS
                ),
                "",
                *(f"- {each.dimension} writes {each.file}: {each.looks_for}" for each in self.reviewers()),
            ]
        )


def plan_review(root: Path, depth: str = "full") -> Plan:
    """Writes nothing. Refuses a folder with no source."""
    if depth not in DEPTHS:
        raise NaseemError(f"The depth is one of {', '.join(DEPTHS)}.")
    if not os.path.isdir(root):
        raise NaseemError(f"{root} is not a folder.")
    root = root.resolve()
    sources = filter(_is_source, paths_under(root))
    counted = {path: lines for path in sources if (lines := _lines(root / path))}
    if not counted:
        raise NaseemError(f"{root} holds no source code, so there is nothing for a codebase review to read.")
    today = reviews_folder(root) / date.today().isoformat()
    names = (today if number == 1 else Path(f"{today}-{number}") for number in count(1))
    folder = next(name for name in names if not any(name.glob("*.md")))
    return Plan(str(root), depth, dict(sorted(counted.items(), key=lambda item: -item[1])), str(folder))


def reviews_folder(root: Path) -> Path:
    return root / PROJECT_FOLDER / "reviews"


def paths_under(root: Path) -> list[str]:
    """A folder's files, without what git ignores or, outside git, other people's packages."""
    if top := next((each for each in (root, *root.parents) if os.path.exists(each / ".git")), None):
        # A repository's own configuration could otherwise name a program for git to run.
        options = ("-c", "core.fsmonitor=false", "-C", str(root), f"--work-tree={top}")
        listed = Repository(top / ".git").run(*options, "ls-files", "-coz", "--exclude-standard")
        return listed.decode(errors="replace").split("\0")
    paths = []
    for parent, folders, files in os.walk(root):
        folders[:] = [name for name in folders if name not in _NOT_THEIRS and name[0] != "."]
        paths += [os.path.relpath(os.path.join(parent, name), root) for name in files]
    return paths


def _is_source(path: str) -> bool:
    *folders, name = path.split("/")
    is_code = os.path.splitext(name)[1][1:].lower() in _SOURCE_SUFFIXES and ".min." not in name
    return is_code and _NOT_THEIRS.isdisjoint(folders)


def _lines(path: Path) -> int:
    try:
        if path.is_symlink() or not path.is_file() or path.stat().st_size > MAX_SOURCE_BYTES:
            return 0
        return len(path.read_bytes().splitlines())
    except OSError:
        return 0
