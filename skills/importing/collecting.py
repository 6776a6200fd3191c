"""The skills in a source, each with its files or with the reason why it is refused."""

import hashlib
import posixpath
import re
from collections import defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass, field

from core.errors import NaseemError
from core.text.words import fold
from skills import manifest
from skills.importing.sources import MAX_FILE_BYTES, Tree
from skills.library import text_of
from skills.manifest import FILE_NAME, Manifest

MAX_MANIFEST_BYTES = 512 * 2**10
MAX_SKILL_BYTES = 10 * 2**20
MAX_SKILL_FILES = 300
MAX_IMPORT_BYTES = 200 * 2**20
MAX_IMPORT_SKILLS = 3000
MAX_PATH_BYTES = 240

LICENCE_FILE = re.compile(r"(licen[cs]e|copying)[\w.-]*", re.IGNORECASE)


@dataclass
class Found:
    # Of its SKILL.md, in the source.
    path: str
    refusal: str = ""
    files: dict[str, bytes] = field(default_factory=dict)
    executables: set[str] = field(default_factory=set)
    manifest: Manifest = field(default_factory=lambda: Manifest({}, ""))
    # The text of the nearest licence file above its folder.
    licence_above: str = ""

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.path)


def content_hash(files: dict[str, bytes]) -> str:
    listing = (f"{path}\0{hashlib.sha256(files[path]).hexdigest()}\n" for path in sorted(files))
    return hashlib.sha256("".join(listing).encode(errors="replace")).hexdigest()


def collect(tree: Tree) -> list[Found]:
    """Shallowest first. Sizes are judged before anything is read."""
    manifests = {
        posixpath.dirname(path): path
        for path in sorted(tree.items, reverse=True)
        if posixpath.basename(path).lower() == FILE_NAME.lower() and _is_under(path, tree.within)
    }
    members, links = _members_and_links(tree, manifests)
    found = [Found(path) for path in sorted(manifests.values(), key=lambda path: (path.count("/"), path))]
    _refuse_unread(found, members, tree)
    licences = {
        posixpath.dirname(path): path
        for path, item in tree.items.items()
        if LICENCE_FILE.fullmatch(posixpath.basename(path)) and item.kind == "file" and item.size < 2**17
    }
    wanted = [each for each in found if not each.refusal]
    contents = tree.read([*licences.values(), *(path for each in wanted for path in members[each.folder])])
    for each in wanted:
        try:
            _fill(each, members[each.folder], tree, contents)
        except NaseemError as error:
            each.refusal = str(error)
        above = next((licences[folder] for folder in _folders_above(each.path) if folder in licences), "")
        each.licence_above = contents.get(above, b"")[:2000].decode(errors="replace")
    return found + links


def _members_and_links(tree: Tree, folders: Container[str]) -> tuple[dict[str, list[str]], list[Found]]:
    """The paths in each skill's folder, and the links outside them, each of which may stand for a skill."""
    members: dict[str, list[str]] = defaultdict(list)
    links: list[Found] = []
    for path, item in tree.items.items():
        # The nearest folder, since a skill inside another is a skill of its own.
        owner = next((folder for folder in _folders_above(path) if folder in folders), None)
        if owner is not None:
            members[owner].append(path)
        elif item.kind == "link" and "." not in posixpath.basename(path) and _is_under(path, tree.within):
            links.append(Found(path, "It is a link, which is not followed."))
    return members, links


def _refuse_unread(found: list[Found], members: dict[str, list[str]], tree: Tree) -> None:
    total = 0
    for number, each in enumerate(found):
        each.refusal = _refusal_unread(each, members[each.folder], tree)
        total += 0 if each.refusal else sum(tree.items[path].size for path in members[each.folder])
        if not each.refusal and (number >= MAX_IMPORT_SKILLS or total > MAX_IMPORT_BYTES):
            limit = f"{MAX_IMPORT_SKILLS:,} skills and {MAX_IMPORT_BYTES // 2**20} MB"
            each.refusal = f"One import is limited to {limit}. Import its folder on its own."


def _is_under(path: str, folder: str) -> bool:
    return not folder or path.startswith(f"{folder}/")


def _folders_above(path: str) -> Iterator[str]:
    while path:
        path = path.rpartition("/")[0]
        yield path


def _refusal_unread(found: Found, paths: list[str], tree: Tree) -> str:
    if len(paths) > MAX_SKILL_FILES:
        return f"It has {len(paths):,} files; the limit is {MAX_SKILL_FILES}."
    for path in paths:
        item, own = tree.items[path], path.removeprefix(f"{found.folder}/")
        limit = MAX_MANIFEST_BYTES if path == found.path else MAX_FILE_BYTES
        if {"", ".", "..", ".git"} & set(path.lower().split("/")) or "\\" in own:
            return f"The path {own!r} leaves the skill's folder or is git's own."
        if not path.isprintable() or len(own.encode()) > MAX_PATH_BYTES:
            return f"The path {own[:80]!r} has invisible characters or is over {MAX_PATH_BYTES} bytes long."
        if item.kind == "special":
            return f"{own} is not an ordinary file."
        if item.size > limit:
            return f"{own} is larger than the limit of {limit / 2**20:g} MB."
    if len({fold(path) for path in paths}) < len(paths):
        return "Two of its files have names that differ only in case or accents."
    if sum(tree.items[path].size for path in paths) > MAX_SKILL_BYTES:
        return f"It is larger than the limit of {MAX_SKILL_BYTES // 2**20} MB a skill."
    return ""


def _fill(found: Found, paths: list[str], tree: Tree, contents: dict[str, bytes]) -> None:
    for path in paths:
        own = FILE_NAME if path == found.path else path.removeprefix(f"{found.folder}/")
        target = _followed(path, found.folder, tree, contents)
        if target not in contents or target not in paths:
            is_link = target != path
            raise NaseemError(
                f"{own} is a link to no file of the skill." if is_link else f"{own} cannot be read."
            )
        found.files[own] = contents[target]
        if tree.items[target].kind == "executable" and own != FILE_NAME:
            found.executables.add(own)
    if sum(map(len, found.files.values())) > MAX_SKILL_BYTES:
        raise NaseemError(f"It is larger than the limit of {MAX_SKILL_BYTES // 2**20} MB a skill.")
    if (text := text_of(found.files[FILE_NAME])) is None:
        raise NaseemError("It is not UTF-8 text.")
    found.manifest = manifest.parse(text)
    if not found.manifest.description:
        raise NaseemError("It is empty.")
    name = manifest.as_text(found.manifest.fields.get("name"))
    if name.startswith(("/", "~")) or ".." in re.split(r"[/\\]", name):
        raise NaseemError(f"Its name, {name[:80]!r}, is a path that leaves the skill's folder.")


def _followed(path: str, folder: str, tree: Tree, contents: dict[str, bytes]) -> str:
    """A link to a file of the same skill becomes a copy of that file."""
    target, seen = path, set()
    while target in contents and tree.items[target].kind == "link":
        if target in seen:
            return ""
        seen.add(target)
        named = contents[target].decode(errors="replace")
        target = posixpath.normpath(posixpath.join(posixpath.dirname(target), named))
        if target.startswith(("/", "..")) or not _is_under(f"{target}/", folder):
            own = path.removeprefix(f"{folder}/")
            raise NaseemError(f"{own} is a link that leaves the skill's folder, to {named[:100]!r}.")
    return target
