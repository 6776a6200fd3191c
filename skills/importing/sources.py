"""What an import's source holds: a folder, a git repository, or one SKILL.md and the files that it names."""

import os
import posixpath
import re
import stat
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple
from urllib.parse import unquote

from core import git
from core.errors import NaseemError
from skills.library import LITTER
from skills.manifest import FILE_NAME

MAX_FILES_IN_SOURCE = 200_000
MAX_FILE_BYTES = 5 * 2**20
MOST_FILES_FOLLOWED = 40

# A page of a repository on GitHub, GitLab and their like.
_TREE_LINK = re.compile(r"(https?://[^/]+/[^/]+/.+?)(?:/-)?/(?:tree|blob)/([^?#]+?)/?(?:[?#].*)?")
_MARKDOWN_URL = re.compile(r"https?://[^?#]+\.md(?:[?#].*)?", re.IGNORECASE)
_MENTION = re.compile(
    r"\]\((?:\./)?(\w[\w./-]*\.\w+)[)#]|(?<![\w/.-])(?:\./)?((?:scripts|references?|assets)/[\w./-]*\.\w+)"
)


class Item(NamedTuple):
    size: int
    kind: Literal["file", "executable", "link", "special"] = "file"


@dataclass(frozen=True)
class Tree:
    # Says where a skill came from, so that its next version is known as an update.
    address: str
    items: dict[str, Item]
    # The contents of many paths at once. A link's content is its target.
    read: Callable[[Sequence[str]], dict[str, bytes]]
    # The folder that was asked for; the rest is looked at only for a licence.
    within: str = ""


@contextmanager
def open_source(source: str, cwd: Path, environment: Mapping[str, str]) -> Iterator[Tree]:
    source = source.strip()
    if not source or not source.isprintable():
        raise NaseemError("Give the URL of a SKILL.md, a git URL or a folder.")
    path = cwd / os.path.expanduser(unquote(source[7:]) if source.startswith("file://") else source)
    with tempfile.TemporaryDirectory(prefix="naseem-import-") as folder:
        scratch = git.Repository(Path(folder), git.sign_in_from(environment))
        if os.path.isfile(path):
            yield _local_file(path)
        elif os.path.isdir(path) and not _is_for_git(path, source):
            yield _folder(path.resolve())
        elif link := _TREE_LINK.fullmatch(source):
            yield _tree_link(git.checked_url(link[1], cwd), unquote(link[2]), scratch)
        elif _MARKDOWN_URL.fullmatch(source):
            yield _web_file(source)
        elif ":" in source.split("/")[0] or os.path.isdir(path):
            url = git.checked_url(source, cwd)
            yield _commit(git.clone(url, scratch), url)
        else:
            raise NaseemError(
                f"There is no folder {path}. Give a folder, a git URL or the URL of a SKILL.md."
            )


def mentioned_paths(text: str) -> list[str]:
    """The files of its own folder that a skill's text links to or names."""
    paths = (link or named for link, named in _MENTION.findall(text))
    return [path for path in dict.fromkeys(paths) if path == posixpath.normpath(path) and path != FILE_NAME]


def _is_for_git(folder: Path, source: str) -> bool:
    is_bare = (folder / "HEAD").is_file() and (folder / "objects").is_dir()
    return is_bare or (source.startswith("file://") and (folder / ".git").exists())


def _folder(root: Path) -> Tree:
    items: dict[str, Item] = {}
    for parent, folders, files in os.walk(root):
        folders[:] = set(folders) - LITTER
        for name in {*folders, *files} - LITTER:
            with suppress(FileNotFoundError, PermissionError):
                status = os.lstat(path := os.path.join(parent, name))
                if not stat.S_ISDIR(status.st_mode):
                    items[path[len(str(root)) :].lstrip("/")] = _item(status)
        if len(items) > MAX_FILES_IN_SOURCE:
            raise NaseemError(f"{root} holds more than {MAX_FILES_IN_SOURCE:,} files. Name a folder in it.")

    def read(paths: Sequence[str]) -> dict[str, bytes]:
        contents = {}
        for path in paths:
            with suppress(OSError):
                is_link = items[path].kind == "link"
                contents[path] = (
                    os.fsencode(os.readlink(root / path)) if is_link else (root / path).read_bytes()
                )
        return contents

    return Tree(str(root), items, read)


def _item(status: os.stat_result) -> Item:
    if not stat.S_ISREG(status.st_mode):
        return Item(status.st_size, "link" if stat.S_ISLNK(status.st_mode) else "special")
    return Item(status.st_size, "executable" if status.st_mode & stat.S_IXUSR else "file")


def _commit(repository: git.Repository, url: str, commit: str = "HEAD", within: str = "") -> Tree:
    try:
        files = {file.path: file for file in repository.files(commit)}
    except git.GitError as error:
        raise NaseemError(f"{git.display_url(url)} has no commit on its default branch.") from error
    items = {
        path: Item(
            file.size, "link" if file.mode == "120000" else "executable" if file.mode == "100755" else "file"
        )
        for path, file in files.items()
        if (LITTER - {".git"}).isdisjoint(path.split("/"))
    }

    def read(paths: Sequence[str]) -> dict[str, bytes]:
        blobs = repository.read(files[path].sha for path in paths)
        return {path: blobs[files[path].sha] for path in paths}

    return Tree(git.display_url(url).rstrip("/").removesuffix(".git").rstrip("/"), items, read, within)


def _tree_link(url: str, rest: str, repository: git.Repository) -> Tree:
    """`rest` is a branch, tag or commit and then a path. A branch's name may itself hold slashes."""
    rest = rest.removesuffix(f"/{FILE_NAME}")
    ref, _, within = rest.partition("/")
    if re.fullmatch("[0-9a-f]{40}", ref):
        repository.run("init", "--bare", "--quiet", "--template=")
        repository.run("fetch", "--quiet", "--depth=1", "--", url, ref, url=url)
        return _commit(repository, url, ref, within)
    listed = repository.run("ls-remote", "--heads", "--tags", "--", url, url=url).decode(errors="replace")
    refs = re.findall(r"\trefs/\w+/(.+)", listed)
    branch = max((name for name in refs if f"{rest}/".startswith(f"{name}/")), key=len, default="")
    if not branch and ref != "HEAD":
        raise NaseemError(f"{git.display_url(url)} has no branch or tag {ref}.")
    return _commit(git.clone(url, repository, branch=branch), url, within=rest[len(branch or ref) + 1 :])


def _local_file(path: Path) -> Tree:
    """Its folder may be Downloads, so only the files that it names come along."""
    if path.suffix.lower() != ".md":
        raise NaseemError(f"{path} is not a SKILL.md. Unpack an archive, and import the folder.")
    folder = path.parent.resolve()

    def get(name: str) -> bytes | None:
        file = (folder / name).resolve()
        if not file.is_relative_to(folder):
            raise NaseemError(f"{folder / name} is a link that leaves the skill's folder.")
        with suppress(OSError), file.open("rb") as opened:
            return opened.read(MAX_FILE_BYTES + 1)
        return None

    return _one_skill(str(folder), path.name, get(path.name) or b"", get)


def _web_file(url: str) -> Tree:
    from skills.importing.download import download

    base, _, name = re.split("[?#]", url)[0].rpartition("/")

    def get(path: str) -> bytes | None:
        with suppress(NaseemError):
            return download(f"{base}/{path}", MAX_FILE_BYTES)
        return None

    return _one_skill(git.display_url(base), name, download(url, MAX_FILE_BYTES), get)


def _one_skill(folder: str, name: str, manifest: bytes, get: Callable[[str], bytes | None]) -> Tree:
    contents = {FILE_NAME: manifest}
    for path in mentioned_paths(manifest.decode(errors="replace"))[:MOST_FILES_FOLLOWED]:
        if (content := get(path)) is not None:
            contents[path] = content
    address = folder if name.lower() == FILE_NAME.lower() else f"{folder}/{name[:-3]}"
    items = {path: Item(len(content)) for path, content in contents.items()}
    return Tree(address, items, lambda paths: {path: contents[path] for path in paths})
