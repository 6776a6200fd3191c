"""Asking git about the files in a project's naseem/ folder."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from core.errors import NaseemError
from core.git import Repository
from memory.git import repository
from memory.models import Project

PROJECT_FOLDER = "naseem"
_INDEXED = re.compile(rb"\d+ (\w+) (\d)\t([^\0]*)\0.*?mtime: (\d+):(\d+).*?flags: \w+\n", re.DOTALL)


class Indexed(NamedTuple):
    sha: str
    # Above 0 for a side of an unfinished merge.
    stage: int
    # The file's time, in nanoseconds, when git last found or made it so.
    modified: int


@dataclass(frozen=True)
class Checkout:
    folder: Path

    @classmethod
    def of(cls, project: Project) -> "Checkout | None":
        if project.loose or not repository.is_repository(project.folder):
            return None
        return cls(repository.checkout_of(project.folder))

    @property
    def git(self) -> Repository:
        return Repository(repository.own_git_folder(self.folder), worktree=self.folder)

    def indexed(self) -> dict[str, list[Indexed]]:
        """By name within naseem/. Raises when git cannot say, since a guess might publish something."""
        found: dict[str, list[Indexed]] = {}
        if (self.git.path / "index").exists():
            listing = self.git.run("ls-files", "-z", "--stage", "--debug", "--", f"{PROJECT_FOLDER}/")
            for sha, stage, path, seconds, nanoseconds in _INDEXED.findall(listing):
                row = Indexed(sha.decode(), int(stage), int(seconds) * 10**9 + int(nanoseconds))
                found.setdefault(path.decode(errors="replace").partition("/")[2], []).append(row)
        return found

    def branches(self) -> list[str]:
        """Local and remote."""
        return self.ask("for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes").split()

    def shas(self, revisions: Iterable[str], name: str = "") -> dict[str, str]:
        """What each revision holds under this name in naseem/, or as that folder. Empty for nothing."""
        wanted = list(revisions)
        lines = "".join(f"{revision}:{PROJECT_FOLDER}/{name}\n" for revision in wanted)
        answers = self.ask("cat-file", "--batch-check=%(objectname)", stdin=lines).splitlines()
        return {each: "" if " " in sha else sha for each, sha in zip(wanted, answers, strict=False)}

    def versions(self, name: str) -> list[bytes]:
        """The file on every branch, and wherever HEAD has lately been."""
        visited = self.ask("rev-list", "--walk-reflogs", "--max-count=30", "HEAD").split()
        shas = self.shas(["HEAD", *visited, *self.branches()], name)
        return list(self.git.read(filter(None, shas.values())).values())

    def stashed(self) -> frozenset[str]:
        """The paths of the untracked files that some stash holds, of those at the top and in naseem/."""
        try:
            stamp = (repository.git_folder(self.folder) / "logs/refs/stash").stat()
        except OSError:
            return frozenset()
        return _stashed(self, (stamp.st_mtime_ns, stamp.st_size))

    def committed(self, name: str) -> bytes:
        return self.ask("cat-file", "blob", f"HEAD:{PROJECT_FOLDER}/{name}").encode(errors="replace")

    def lines_removed(self, name: str, since: int) -> dict[str, int]:
        """Each line that a commit behind HEAD took out of the file on purpose, with when it last did."""
        log = self.ask(
            *("log", "--no-merges", "--full-history", "--diff-filter=M", f"--since=@{since} +0000"),
            *("--format=%x00%at %s", "-p", "-U0", "--no-color", "--no-ext-diff", "--no-textconv"),
            *("--no-show-signature", "HEAD", "--", f"{PROJECT_FOLDER}/{name}"),
        )
        removed: dict[str, int] = {}
        for commit in log.split("\0")[1:]:
            at, _, subject = commit.partition("\n")[0].partition(" ")
            lines = commit.partition("\n@@")[2].splitlines()
            out, back = (Counter(line[1:].strip() for line in lines if line[:1] == sign) for sign in "-+")
            # A revert is aimed at the code that the entry was committed with.
            for line in () if subject.startswith('Revert "') else out - back:
                removed[line] = max(int(at), removed.get(line, 0))
        return removed

    def ignoring(self, names: Iterable[str]) -> dict[str, str]:
        """Those of the names that git ignores, each with the file whose rule says so."""
        paths = "".join(f"{PROJECT_FOLDER}/{name}\0" for name in names)
        fields = self.ask("check-ignore", "--no-index", "-v", "-z", "--stdin", stdin=paths).split("\0")
        rows = zip(fields[0::4], fields[2::4], fields[3::4], strict=False)
        return {path.partition("/")[2]: source for source, rule, path in rows if not rule.startswith("!")}

    def ask(self, *arguments: str, stdin: str = "") -> str:
        """For questions that git answers "none" by failing."""
        try:
            output = self.git.run(*arguments, stdin=stdin.encode(errors="surrogateescape"))
        except NaseemError:
            return ""
        return output.decode(errors="surrogateescape")


@lru_cache(maxsize=64)
def _stashed(checkout: Checkout, _stamp: object) -> frozenset[str]:
    stashes = checkout.ask("rev-list", "--walk-reflogs", "refs/stash").split()
    listings = (
        checkout.ask("ls-tree", "-z", "--name-only", f"{each}^3", "--", ".", f"{PROJECT_FOLDER}/")
        for each in stashes
    )
    return frozenset(path for listing in listings for path in listing.split("\0"))
