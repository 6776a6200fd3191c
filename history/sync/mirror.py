"""The bare repository in the data folder through which sync talks to remotes."""

import hashlib
import re
import shutil
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from core import git
from core.errors import NaseemError
from core.git import GitError, Repository, TreeFile
from core.home import home

MARKER = "naseem.json"
TRANSFER_SECONDS = 600.0
# What a hosting service puts in a new repository. Anything more is someone's project.
_STARTER_FILE = re.compile(r"(?i)(readme|licen[sc]e)(\.\w+)?|\.git(ignore|attributes|keep)")
_OUTGOING = "refs/naseem/outgoing"


class Blob(NamedTuple):
    content: bytes
    executable: bool = False

    @property
    def sha(self) -> str:
        return hashlib.sha1(
            b"blob %d\0%b" % (len(self.content), self.content), usedforsecurity=False
        ).hexdigest()

    @property
    def mode(self) -> str:
        return "100755" if self.executable else "100644"


class Head(NamedTuple):
    """Where a remote's store stands. An empty remote has no branch and no tip."""

    branch: str
    tip: str
    files: dict[str, TreeFile]


def open_mirror(env: Mapping[str, str]) -> Repository:
    mirror = Repository(home() / "sync.git", env)
    if not mirror.path.exists():
        # Made aside and renamed, so that a crash leaves no half of a repository.
        with tempfile.TemporaryDirectory(dir=home(), prefix=".sync-") as folder:
            fresh = Repository(Path(folder, "new"))
            fresh.run("init", "--quiet", "--bare", "--template=", "--object-format=sha1")
            shutil.move(fresh.path, mirror.path)
    # Syncs take turns, so a lock here was left by a crash.
    for lock in [*mirror.path.glob("*.lock"), *mirror.path.glob("refs/**/*.lock")]:
        lock.unlink(missing_ok=True)
    return mirror


def discard() -> None:
    shutil.rmtree(home() / "sync.git", ignore_errors=True)


def keep_only(mirror: Repository, name: str, tip: str) -> None:
    """Drop all that came before a remote's tip, as a shallow clone would have. Once is enough."""
    done = mirror.path / f"trimmed-{name}"
    if not done.exists():
        with (mirror.path / "shallow").open("a") as shallow:
            shallow.write(f"{tip}\n")
        mirror.run("update-ref", "-d", _OUTGOING)
        mirror.run("gc", "--quiet", "--prune=now", timeout=TRANSFER_SECONDS)
        done.touch()


def fetch(mirror: Repository, name: str, url: str) -> Head:
    prefix = f"refs/remotes/{name}/"
    options = ["--quiet", "--prune", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"]
    mirror.run("fetch", *options, "--", url, f"+refs/heads/*:{prefix}*", url=url, timeout=TRANSFER_SECONDS)
    listing = mirror.run("for-each-ref", "--sort=-committerdate", "--format=%(objectname) %(refname)", prefix)
    heads = []
    for line in listing.decode(errors="surrogateescape").splitlines():
        tip, ref = line.split(" ", 1)
        heads.append(Head(ref.removeprefix(prefix), tip, {file.path: file for file in mirror.files(tip)}))
        if MARKER in heads[-1].files:
            return heads[-1]
    if not all(_STARTER_FILE.fullmatch(path) for head in heads for path in head.files):
        raise NaseemError(
            f"{git.display_url(url)} holds other work, not a Naseem store. Use a new, private repository."
        )
    return heads[0] if heads else Head("", "", {})


def descends_from(mirror: Repository, tip: str, ancestor: str) -> bool:
    if not tip or tip == ancestor:
        return bool(tip)
    try:
        mirror.run("merge-base", "--is-ancestor", ancestor, tip)
    except GitError:
        return False
    return True


def commit(mirror: Repository, head: Head, files: Mapping[str, Blob | None], message: str) -> str:
    """Write one commit on top of the remote's, in one call to git. None removes a file."""

    def data(content: bytes) -> bytes:
        return b"data %d\n%b\n" % (len(content), content)

    committer = f"Naseem <naseem@localhost> {int(time.time())} +0000"
    stream = [f"commit {_OUTGOING}\nmark :1\ncommitter {committer}\n".encode(), data(message.encode())]
    if head.tip:
        stream.append(f"from {head.tip}\n".encode())
    for path, blob in sorted(files.items(), key=lambda item: item[1] is not None):
        quoted = '"' + re.sub(r'["\\]', r"\\\g<0>", path) + '"'
        if blob is None:
            stream.append(f"D {quoted}\n".encode())
        else:
            stream += [f"M {blob.mode} inline {quoted}\n".encode(), data(blob.content)]
    stream.append(b"\nget-mark :1\ndone\n")
    output = mirror.run("fast-import", "--quiet", "--force", "--done", stdin=b"".join(stream))
    return output.decode().strip()


def push(mirror: Repository, name: str, url: str, head: Head, tip: str) -> None:
    branch = head.branch or _default_branch(url, mirror.env)
    target = f"{tip}:refs/heads/{branch}"
    mirror.run("push", "--quiet", "--", url, target, url=url, timeout=TRANSFER_SECONDS)
    # Keeps the bases from git's garbage collection, and the next fetch short.
    mirror.run("update-ref", f"refs/remotes/{name}/{branch}", tip)


def _default_branch(url: str, env: Mapping[str, str]) -> str:
    """Only a clone learns which branch an empty repository expects."""
    with tempfile.TemporaryDirectory(dir=home(), prefix=".sync-") as folder:
        copy = git.clone(url, Repository(Path(folder), env))
        return copy.run("symbolic-ref", "--short", "HEAD").decode().strip()
