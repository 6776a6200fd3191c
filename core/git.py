"""The one place that runs git against other people's repositories.

Those that Naseem fetches are bare and are read object by object, so nothing becomes a file, a link or a
hook. GitPython runs each command to its end; no `Repo` is opened, since one keeps helper processes alive.
"""

import contextlib
import os
import re
import signal
import subprocess
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, cast
from urllib.parse import unquote

from core.errors import NaseemError
from core.text.redaction import redact

TIMEOUT_SECONDS = 120.0

_URL = re.compile(r"(?P<scheme>[A-Za-z]+)://(?:[^/]*@)?(?P<host>\w[\w.-]*|\[[0-9a-fA-F:]+\])(?::\d+)?/\S+")
_SCP_ADDRESS = re.compile(r"(?:\w[\w.-]*@)?\w[\w.-]*:(?!//)[\w~/.].*")
LOOPBACK = ("localhost", "127.0.0.1", "[::1]")

_SETTINGS = (
    "core.hooksPath=/dev/null",
    "core.askPass=",
    "gc.autoDetach=false",
    "push.gpgSign=false",
    "core.fsmonitor=false",
)
_ENVIRONMENT = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_ASKPASS": "",
    "GCM_INTERACTIVE": "never",
    "SSH_ASKPASS": "false",
    "SSH_ASKPASS_REQUIRE": "force",
    "GIT_AUTHOR_NAME": "Naseem",
    "GIT_AUTHOR_EMAIL": "naseem@localhost",
    "GIT_COMMITTER_NAME": "Naseem",
    "GIT_COMMITTER_EMAIL": "naseem@localhost",
}
# A daemon started from a git hook inherits these, and they would aim every command at that repository.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")


class GitError(NaseemError):
    """A git command failed."""


class TreeFile(NamedTuple):
    """A file in a commit. The path is the repository's word: check it before joining it to a folder."""

    path: str
    mode: str  # 100644, 100755 (executable) or 120000 (a link)
    sha: str
    size: int


@dataclass(frozen=True)
class Repository:
    """Bare, unless it is a project's. `env` adds to the daemon's, for instance SSH_AUTH_SOCK."""

    path: Path
    env: Mapping[str, str] = field(default_factory=dict)
    worktree: Path | None = None

    def run(self, *args: str, stdin: bytes = b"", url: str = "", timeout: float = TIMEOUT_SECONDS) -> bytes:
        """Run git and return its output. It may reach a remote only when `url` names one."""
        inside = ["-C", str(self.worktree), "--work-tree=."] if self.worktree else []
        return _run([*inside, f"--git-dir={self.path}", *args], self.env, stdin, url, timeout)

    def files(self, commit: str = "HEAD") -> list[TreeFile]:
        """Every file in the commit; submodules are left out."""
        files = []
        for row in self.run("ls-tree", "-r", "-l", "-z", commit).split(b"\0")[:-1]:
            details, path = row.decode(errors="replace").split("\t", 1)
            mode, kind, sha, size = details.split()
            if kind == "blob":
                files.append(TreeFile(path, mode, sha, int(size)))
        return files

    def read(self, shas: Iterable[str]) -> dict[str, bytes]:
        """The contents of many files, by sha, in one call to git."""
        wanted = list(dict.fromkeys(shas))
        output = self.run("cat-file", "--batch", stdin="\n".join(wanted).encode()) if wanted else b""
        contents, position = {}, 0
        for sha in wanted:
            start = output.index(b"\n", position) + 1
            end = start + int(output[position:start].split()[2])
            contents[sha] = output[start:end]
            position = end + 1
        return contents


def checked_url(source: str, cwd: Path) -> str:
    """What a person typed, as an address that git may be given. A local path is made absolute."""
    source = source.strip()
    if source.startswith("file://"):
        source = unquote(source.removeprefix("file://"))
    elif ":" in source.split("/")[0]:
        _protocol(source)
        return source
    folder = cwd / os.path.expanduser(source)
    if not source or not os.path.isdir(folder):
        raise NaseemError(f"There is no repository at {display_url(source)!r}. Give a URL or a folder.")
    return str(folder.resolve())


def display_url(text: str) -> str:
    """The text without the credentials of any URL in it."""
    return redact(re.sub(r"(?i)(?<=://)(?!git@)[^\s/]*@", "", text))


def sign_in_from(environment: Mapping[str, str]) -> dict[str, str]:
    """What git needs of a caller's environment: the daemon may be older than the person's ssh-agent."""
    return {name: value for name, value in environment.items() if name == "SSH_AUTH_SOCK"}


def clone(url: str, into: Repository, *, branch: str = "", timeout: float = TIMEOUT_SECONDS) -> Repository:
    """Fetch the newest commit of a checked URL into an empty folder, without a working copy."""
    options = ["--bare", "--quiet", "--single-branch", "--no-local", "--template="]
    if branch:
        options.append(f"--branch={branch}")
    try:
        _run(["clone", "--depth=1", *options, "--", url, str(into.path)], into.env, b"", url, timeout)
    except GitError as error:
        # A plain file server can only hand over the whole history.
        if "dumb http" not in str(error).lower():
            raise
        _run(["clone", *options, "--", url, str(into.path)], into.env, b"", url, timeout)
    return into


def _protocol(url: str) -> str:
    if url.startswith("/"):
        return "file"
    if _SCP_ADDRESS.fullmatch(url):
        return "ssh"
    if match := _URL.fullmatch(url):
        scheme = match["scheme"]
        if scheme in ("https", "ssh") or (scheme == "http" and match["host"] in LOOPBACK):
            return scheme
    raise NaseemError(f"Cannot use {display_url(url)!r}: give an https or ssh URL, or a local folder.")


def _run(args: list[str], env: Mapping[str, str], stdin: bytes, url: str, timeout: float) -> bytes:
    try:
        from git import Git
    except ImportError as error:
        raise NaseemError("This needs git, which is not on the PATH. Install it and try again.") from error

    for name in _INHERITED:
        os.environ.pop(name, None)
    # The person's own `insteadOf` may turn https into ssh, or back.
    protocols = f"https:ssh:{_protocol(url)}" if url else ""
    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    # In a session of its own, ssh has no terminal to ask on, and a time-out can end all of git's children.
    running = Git("/").execute(
        ["git", *settings, *args],
        istream=subprocess.PIPE,
        as_process=True,
        start_new_session=True,
        env={**env, **_ENVIRONMENT, "GIT_ALLOW_PROTOCOL": protocols},
    )
    process = cast("subprocess.Popen[bytes]", running.proc)
    subject = f"Could not use {display_url(url)}" if url else "git failed"
    try:
        output, errors = process.communicate(stdin, timeout)
    except subprocess.TimeoutExpired:
        # Not SIGKILL: git removes its lock files when asked to end.
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGTERM)
        process.wait()
        raise GitError(f"{subject}: no answer within {timeout:g} seconds.") from None
    if process.returncode:
        raise GitError(f"{subject}: {_reason(errors.decode(errors='replace'))}")
    return output


def _reason(errors: str) -> str:
    if re.search(r"could not read (Username|Password)|Authentication failed", errors):
        return "it wants a sign-in or does not exist. Set up git's credential helper, or use an ssh URL."
    lines = [
        re.sub(r"^(remote: )?(fatal: |error: )?", "", line).strip()
        for line in errors.splitlines()
        if line.strip() and not line.startswith(("hint:", "warning:", "To "))
    ]
    printable = "".join(filter(str.isprintable, " ".join(lines[:2])))
    return display_url(printable)[:300] or "git gave no reason."
