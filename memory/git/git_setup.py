"""What git does with a project's naseem/ folder, and the local settings that make it so."""

import os
import re
import shlex
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from core.errors import NaseemError, Unavailable
from core.files import STAGED_PREFIX, read_bytes, write_atomically
from memory.git import repository
from memory.git.checkout import PROJECT_FOLDER, Checkout
from memory.models import Project
from memory.projects import OWN_FILES
from memory.store.merge_driver import MARKED

SHARED_FILES = ("memory.md", "lessons.md")
PRIVATE_FILES = ("memory.local.md", "lessons.local.md")

# The comment tells our lines from those that the person wrote.
_HEADING = "# Added by Naseem\n"
_WITNESS = ".naseem"
_WITNESS_TEXT = (
    b"If this goes along with files in naseem/, git cleaned them away, and Naseem puts them back.\n"
)
_WITNESS_TIME = 1_000_000_000
_WHOLE = [f"/{_WITNESS}", f"/{PROJECT_FOLDER}/"]
_PRIVATE = [*PRIVATE_FILES, "reviews/", f"{STAGED_PREFIX}*"]
_PRIVATE_ONLY = [f"/{_WITNESS}", *(f"/{PROJECT_FOLDER}/{name}" for name in _PRIVATE)]
_BY_ENTRY = [f"/{PROJECT_FOLDER}/{name} merge=naseem" for name in SHARED_FILES]
# Release 0.1.0 wrote the first of these, which also hid `src/naseem/`.
_LINES = "|".join(map(re.escape, [f"{PROJECT_FOLDER}/", *_WHOLE, *_PRIVATE_ONLY, *_BY_ENTRY]))
_OUR_BLOCK = re.compile(f"{_HEADING}(?:(?:{_LINES})\n)+".encode())


@dataclass(frozen=True)
class Standing:
    # The names within naseem/ that git's index holds.
    tracked: frozenset[str] = frozenset()
    # Naseem made the folder, git holds none of it on any branch, and the person has not shared it.
    private: bool = False
    # Some branch, or the index, holds the folder.
    in_git: bool = False


def standing_of(project: Project) -> Standing:
    if not (checkout := Checkout.of(project)):
        return Standing(private=not project.loose and not repository.is_repository(project.folder))
    try:
        tracked, in_git = _known_to_git(checkout, _stamp(checkout))
    except NaseemError:
        return Standing(frozenset(SHARED_FILES), in_git=True)
    # A bare repository's worktrees come and go, so nothing private is kept in one.
    lasting = not repository.is_bare(project.folder)
    return Standing(tracked, lasting and not (in_git or project.shared) and _is_ours(checkout.folder), in_git)


def arrange(project: Project, *writing: str, leaving_shelter: bool = False) -> None:
    """Call before writing files in naseem/, so that git can at no moment stage what is private."""
    standing = standing_of(project)
    if exposed := sorted(standing.tracked.intersection(PRIVATE_FILES, writing)):
        path = f"{PROJECT_FOLDER}/{exposed[0]}"
        raise Unavailable(f"Git tracks {path}, which should be private. Run `git rm --cached {path}`.")
    if checkout := Checkout.of(project):
        # Only the person's choice uncovers the folder: see `uncover`.
        whole = standing.private or (not project.shared and is_covered(project))
        _set_lines(_info(project, "exclude"), _WHOLE if whole else _PRIVATE_ONLY)
        if standing.in_git or project.shared:
            _set_lines(_info(project, "attributes"), _BY_ENTRY)
            _configure(checkout, "merge.naseem.driver", _driver())
    is_in_place = leaving_shelter or not is_sheltering(project)
    if is_in_place and not project.loose and not repository.is_bare(project.folder):
        _guard(project, standing, checkout, bool(writing))


def arrange_for_review(project: Project | None) -> None:
    """Its findings name the project's weak spots, so they are private too."""
    if project and Checkout.of(project):
        arrange(project)


def uncover(project: Project) -> None:
    """Let git see all but the private layer."""
    _set_lines(_info(project, "exclude"), _PRIVATE_ONLY)
    if (guard := _our_guard(project)).exists() and (read_bytes(guard) or b"").startswith(_HEADING.encode()):
        guard.unlink()


def cover(project: Project) -> None:
    _set_lines(_info(project, "exclude"), _WHOLE)


def is_covered(project: Project) -> bool:
    block = _OUR_BLOCK.search(read_bytes(_info(project, "exclude")) or b"")
    return block is not None and block[0].endswith(b"/\n")


def foreign_rule(checkout: Checkout) -> str:
    """The file with a rule of the person's own that has git ignore the shared memory, if there is one."""
    exclude = repository.git_folder(checkout.folder) / "info/exclude"
    own_lines = _OUR_BLOCK.sub(b"", read_bytes(exclude) or b"").split()
    if any(line.strip(b"/") == PROJECT_FOLDER.encode() for line in own_lines):
        return str(exclude)
    source = checkout.ignoring(SHARED_FILES[:1]).get(SHARED_FILES[0], "")
    is_ours = not source or (read_bytes(checkout.folder / source) or b"").count(_HEADING.encode())
    return "" if is_ours else source


def offer_union_merge(checkout: Checkout) -> None:
    """For teammates without Naseem. Where it runs, its own merge by entry takes precedence."""
    path = checkout.folder / PROJECT_FOLDER / ".gitattributes"
    if not os.path.lexists(path):
        write_atomically(path, "".join(f"/{name} merge=union\n" for name in SHARED_FILES).encode(), 0o644)


def lacks_witness(project: Project) -> bool:
    """`git clean -x` takes this excluded file along with naseem/; deleting that folder by hand does not."""
    is_there = os.path.lexists(project.folder / _WITNESS) and not witness_was_stashed(project)
    return not is_there and Checkout.of(project) is not None and not repository.is_bare(project.folder)


def witness_was_stashed(project: Project) -> bool:
    """Git brings a file back with a new time."""
    path = project.folder / _WITNESS
    return os.path.lexists(path) and path.lstat().st_mtime != _WITNESS_TIME


def place_witness(project: Project) -> None:
    path = project.folder / _WITNESS
    # Anything else of that name is the project's own.
    if not os.path.lexists(path):
        write_atomically(path, _WITNESS_TEXT, 0o644)
    os.utime(path, (_WITNESS_TIME, _WITNESS_TIME), follow_symlinks=False)


def is_stashed(project: Project, names: Iterable[str]) -> bool:
    """Whether a `git stash --all` holds the witness, or one of these files of naseem/."""
    paths = (_WITNESS, *(f"{PROJECT_FOLDER}/{name}" for name in names))
    return not Checkout(project.folder).stashed().isdisjoint(paths)


def shelter_of(project: Project) -> str:
    """Git will not pop a stash over a file that is back, so private files stay here while one holds them."""
    return _shelter(project.path, project.creation_stamp)


@lru_cache(maxsize=256)
def _shelter(path: str, _creation_stamp: str) -> str:
    return f"{repository.own_git_folder(Path(path))}/naseem-while-stashed"


def is_sheltering(project: Project) -> bool:
    return os.path.isdir(shelter_of(project))


def clear_up(folder: Path) -> None:
    """The guard and the witness go with the last of the files that they were there for."""
    guard = folder / ".gitignore"
    if os.listdir(folder) == [guard.name] and guard.read_bytes().startswith(_HEADING.encode()):
        guard.unlink()
    if not os.listdir(folder) and read_bytes(witness := folder.parent / _WITNESS) == _WITNESS_TEXT:
        witness.unlink()


def _guard(project: Project, standing: Standing, checkout: Checkout | None, writing: bool) -> None:
    """The exclude list does not outlast `rm -rf .git` or a copy, and gives way to a `!*.md` in .gitignore."""
    guard = _our_guard(project)
    if guard.is_symlink() or guard.parent.is_symlink() or guard.name in standing.tracked:
        return
    names = (*PRIVATE_FILES, *(SHARED_FILES if standing.private else ()))
    if (content := read_bytes(guard)) is None:
        # Git would not pop a stash that holds the guard over a new one.
        is_wanted = (writing or any(map(os.path.exists, map(guard.with_name, names)))) and not (
            checkout and is_stashed(project, [guard.name])
        )
        is_needed = is_wanted or checkout is None or not _all_ignored(checkout, names, _stamp(checkout))
    else:
        is_needed = standing.private and content.startswith(_HEADING.encode()) and b"\n*\n" not in content
    if is_needed:
        patterns = ["*"] if standing.private else ["/.gitignore", *_PRIVATE]
        write_atomically(guard, (_HEADING + "".join(f"{each}\n" for each in patterns)).encode(), 0o644)


def _our_guard(project: Project) -> Path:
    return project.folder / PROJECT_FOLDER / ".gitignore"


def _stamp(checkout: Checkout) -> tuple[tuple[int, int], ...]:
    """Changes when git's answers may have."""
    own, shared = checkout.git.path, repository.git_folder(checkout.folder)
    paths = [own / "index", own / "logs/HEAD", own / "FETCH_HEAD", checkout.folder / ".gitignore"]
    paths += [shared / name for name in ("packed-refs", "refs/heads", "info/exclude", "config")]
    stats = (path.stat() if path.exists() else None for path in paths)
    return tuple((each.st_mtime_ns, each.st_ino + each.st_size) if each else (0, 0) for each in stats)


@lru_cache(maxsize=256)
def _known_to_git(checkout: Checkout, _stamp: object) -> tuple[frozenset[str], bool]:
    tracked = frozenset(checkout.indexed())
    return tracked, bool(tracked) or any(checkout.shas(checkout.branches()).values())


@lru_cache(maxsize=256)
def _all_ignored(checkout: Checkout, names: tuple[str, ...], _stamp: object) -> bool:
    return len(checkout.ignoring(names)) == len(names)


def _is_ours(root: Path) -> bool:
    """Source code that happens to be called naseem must not be hidden from git."""
    folder = root / PROJECT_FOLDER
    names = {name for name in os.listdir(folder) if name[0] != "."} if folder.is_dir() else set()
    return not names - OWN_FILES - {"reviews"} or bool(names & set(SHARED_FILES))


def _info(project: Project, name: str) -> Path:
    return repository.git_folder(project.folder) / "info" / name


def _set_lines(path: Path, lines: list[str]) -> None:
    content = read_bytes(path) or b""
    block = (_HEADING + "".join(f"{line}\n" for line in lines)).encode()
    wanted, found = _OUR_BLOCK.subn(lambda _: block, content)
    if not found:
        # Going first when the last line is unterminated leaves the person's bytes as they are.
        wanted = content + block if content.endswith(b"\n") else block + content
    if wanted != content:
        write_atomically(path, wanted, 0o644)


def _driver() -> str:
    # Git's own merge follows, for what ours cannot merge and for the day that Naseem is uninstalled.
    ours = f"{shlex.quote(sys.executable)} -I -m memory.store.merge_driver %O %A %B 2>/dev/null"
    return f"{ours} || (test $? != {MARKED} && git merge-file -L ours -L base -L theirs %A %O %B)"


def _configure(checkout: Checkout, name: str, value: str) -> None:
    if os.fsencode(value) not in (read_bytes(repository.git_folder(checkout.folder) / "config") or b""):
        checkout.ask("config", "--local", name, value)
