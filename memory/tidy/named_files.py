"""The files that an entry names, and whether a project still has them."""

import os
import re
from functools import cached_property
from pathlib import Path

from core.text.words import phrases, word_set

# Past this the folder is not searched to its end, and no file is called missing.
MOST_FILES = 200_000

_ENDINGS = word_set("""
    py pyi ipynb js mjs cjs jsx ts tsx vue svelte go rs rb php java kt swift scala c h cc cpp hpp cs ex exs
    lua dart sh bash ps1 sql graphql proto tf html css scss md mdx rst txt toml yaml yml json ini cfg conf xml
""")
# What tools make or fetch is often absent, and back after the next build.
_MADE = word_set("""
    .git .venv venv node_modules vendor dist build out target coverage tmp temp logs cache .cache .next
    __pycache__ generated .tox .mypy_cache
""")
_PATH = re.compile(r"""(?<![^\s`'"(\[])((?:\.?/)?[\w.][\w./-]*[\w/])(?::\d+)?(?=[.,;:!?]*(?:[\s`'")\]]|$))""")
# Node.js is no file, and example.com/a.html is none of the project's.
_NO_FILE = re.compile(
    r"(?:[A-Z][\w.]*|node|next|nuxt|vue|three|d3|chart|express)\.js$|[\w.-]+\.[a-z]{2,}/|\.\./"
)
_NEED_NOT_EXIST = phrases(r"""
    no longer, removed, deleted, renamed, used to, formerly, replaced, there is no, no such, without,
    not have, creat\w+, add(?:ing)? an?, generat\w+, writes?, written to, outputs?, produces?, emits?,
    saved?s? (?:to|as), (?:git)?ignored?, not (?:committed|checked in|tracked), optional, if \S+ exists,
    copy, named, naming, like, such as, e\.g, for example, will, planned, branch\w*, bucket, url, container,
    served (?:at|from|as), on the \w+ (?:server|host|box), (?:other|separate|\w+-\w+) repo\w*, upstream,
    (?:instead of|not|no) `?file, (?:never|not|don't) (?:commit|check in|recreate|restore|bring back)
""")


def named_files(text: str) -> list[str]:
    if "." not in text[:-1] and "/" not in text:
        return []
    paths = (found.removeprefix("./") for found in _PATH.findall(text))
    return [path for path in paths if _is_file(path) or (path.endswith("/") and path.count("/") > 1)]


def _is_file(path: str) -> bool:
    stem, _, ending = path.rpartition("/")[2].rpartition(".")
    return bool(stem) and ending in _ENDINGS and not _NO_FILE.match(path)


class Folder:
    def __init__(self, root: Path) -> None:
        self._root = root

    def missing(self, text: str) -> list[str]:
        """The files that the text names, if every one of them is gone."""
        paths = [path.removeprefix(f"{self._root}/") for path in named_files(text)]
        if not paths or not all(map(self._lacks, paths)) or _NEED_NOT_EXIST.search(_PATH.sub(_word, text)):
            return []
        return paths

    def _lacks(self, path: str) -> bool:
        elsewhere = path.startswith("/") or ".local." in path or not _MADE.isdisjoint(path.split("/"))
        if elsewhere or os.path.lexists(self._root / path) or self._by_name is None:
            return False
        # A path may be given from any folder of the project.
        name = path.rstrip("/").rpartition("/")[2].casefold()
        wanted = f"/{path.rstrip('/')}".casefold()
        return not any(
            f"{folder}/{name}".casefold().endswith(wanted) for folder in self._by_name.get(name, ())
        )

    @cached_property
    def _by_name(self) -> dict[str, list[str]] | None:
        """The folders that hold a file or folder of each name."""
        found: dict[str, list[str]] = {}
        count = 0
        for folder, folders, files in os.walk(self._root):
            folders[:] = [name for name in folders if name not in _MADE]
            for name in (*folders, *files):
                found.setdefault(name.casefold(), []).append(folder)
            if (count := count + len(files)) > MOST_FILES:
                return None
        return found


def _word(found: re.Match[str]) -> str:
    """A file's own name, such as copy.py, says nothing about whether it should exist."""
    return "file" if "/" in found[1] or _is_file(found[1]) else found[0]
