"""What a repository's own files say about it. Hooks ask these things, and cannot wait to run git."""

import os
import re
from pathlib import Path

_BARE = re.compile(r"^\s*bare\s*=\s*true\s*$", re.MULTILINE | re.IGNORECASE)
_ORIGIN = re.compile(r'^\[remote "origin"\][^\[]*?^\s*url\s*=\s*(.+?)\s*$', re.MULTILINE)
_ADDRESS = re.compile(r"(?:\w+://(?:[^/]*@)?([^/:]*)(?::\d+)?|(?:[^/@]*@)?([^/:]+):)(.*)")


def is_repository(folder: Path) -> bool:
    return os.path.exists(f"{folder}/.git") or _is_bare(own_git_folder(folder))


def is_bare(root: Path) -> bool:
    return _is_bare(git_folder(root))


def git_folder(worktree: Path) -> Path:
    """The folder that all worktrees of a repository share."""
    own = own_git_folder(worktree)
    return Path(os.path.realpath(own / (_text(own / "commondir") or ".")))


def own_git_folder(worktree: Path) -> Path:
    """The folder with this worktree's HEAD and index."""
    own = worktree / ".git"
    if os.path.isfile(own):
        return worktree / _text(own).removeprefix("gitdir:").strip()
    return own if os.path.isdir(own) else next(filter(_is_bare, (worktree, worktree / ".bare")), own)


def root_of(worktree: Path) -> Path:
    """The one folder that stands for a repository, whichever of its worktrees is asked."""
    if os.path.isdir(f"{worktree}/.git"):
        return worktree
    shared = git_folder(worktree)
    if shared.name == ".git" and os.path.isdir(shared):
        return shared.parent
    if _is_bare(shared):
        # `shop/.bare` is the plumbing of `shop`, while `shop.git` stands for itself.
        return shared.parent if git_folder(shared.parent) == shared else shared
    # A submodule, whose git folder lies inside its parent's.
    return worktree


def checkout_of(root: Path) -> Path:
    """The worktree whose tracked files count. Of a bare repository's, the one on its default branch."""
    if os.path.exists(f"{root}/.git/index") or not is_bare(root):
        return root
    default = _text(git_folder(root) / "HEAD")
    ranked = sorted(worktrees_of(root), key=lambda each: _text(own_git_folder(each) / "HEAD") != default)
    return next(iter(ranked), root)


def worktrees_of(root: Path) -> list[Path]:
    """The linked ones that still exist."""
    links = sorted(git_folder(root).glob("worktrees/*/gitdir"))
    found = (Path(os.path.normpath(link.parent / _text(link))) for link in links)
    return [each.parent for each in found if os.path.isfile(each)]


def creation_stamp(root: Path | str) -> str:
    """When git made the repository, which tells it from another at the same path.

    It is the time of the file `description`, which git writes once and a move keeps. An inode number would
    get reused.
    """
    shared = f"{root}/.git" if os.path.isdir(f"{root}/.git") else git_folder(Path(root))
    try:
        return str(os.stat(f"{shared}/description").st_mtime_ns)
    except OSError:
        return ""


def origin(root: Path) -> str:
    match = _ORIGIN.search(_text(git_folder(root) / "config"))
    return address_name(match[1]) if match else ""


def address_name(url: str) -> str:
    """`github.com/team/app` for its https and ssh addresses alike, without credentials."""
    match = _ADDRESS.fullmatch(url)
    name = f"{match[1] or match[2] or ''}/{match[3].lstrip('/')}" if match else url
    return name.rstrip("/").removesuffix(".git").lower()


def was_cloned(root: Path) -> bool:
    return "\tclone: " in _text(git_folder(root) / "logs/HEAD").partition("\n")[0]


def _is_bare(folder: Path) -> bool:
    return os.path.isdir(f"{folder}/objects") and bool(_BARE.search(_text(folder / "config")))


def _text(path: Path) -> str:
    """The file's text, or "" when it cannot be read: a broken repository must not stop the others."""
    try:
        return os.fsdecode(path.read_bytes()).replace("\0", "").strip()
    except OSError:
        return ""
