"""Keeping up with the library: the shipped skills at start-up, then edits made by hand."""

import logging
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from core import events
from core.files import read_bytes, write_atomically
from core.health import Finding
from core.watching import changed_paths
from memory.store import places
from memory.store.journal import digest
from skills import library, links, matching
from skills.manifest import FILE_NAME

log = logging.getLogger(__name__)

SHIPPED = Path(__file__).with_name("shipped")
# The file .shipped has a line for each skill that was given: its name, and the digest of that version.
_GIVEN = re.compile(r"(\S+) (\w+)")
# What an empty .shipped stands for.
_FIRST_RELEASE = {
    "codebase-review": "395f406b2df32ab37559856663af7aed6508b9e9893c654c9e09b0c93260148a",
    "keep-the-plan-current": "d6570169b927c2a77ea801c1f55c4afb2b423b3d3182723e8902233ec027de0e",
    "prove-it-works": "54423d9c1b5b8fab8eab3c4e5e377a33a499b453e9742e4b2bb0a03139ec898a",
}
RECOMMENDED = ("prove-it-works", "keep-the-plan-current")


def open_library() -> None:
    """At start-up. A shipped skill follows upgrades until the person edits or deletes it."""
    sources = {source.parent.name: source for source in sorted(SHIPPED.glob(f"*/{FILE_NAME}"))}
    places.shipped.update({library.key_of(name): source for name, source in sources.items()})
    links.note_folders()
    marker = library.root() / ".shipped"
    noted = read_bytes(marker)
    given = _FIRST_RELEASE if noted == b"" else dict(_GIVEN.findall((noted or b"").decode(errors="replace")))
    now = dict(given)
    for name, source in sources.items():
        target, content = places.path_of(library.key_of(name)), source.read_bytes()
        present = digest(read_bytes(target))
        if present == given.get(name, "") != digest(content) and not target.parent.is_symlink():
            write_atomically(target, content)
        now[name] = digest(content)
    if now != given or not noted:
        write_atomically(marker, "".join(f"{name} {each}\n" for name, each in now.items()).encode())


def catch_up(hurry: bool) -> None:
    """Also builds the index of triggers, so that no prompt has to wait for it."""
    links.keep_in_step()
    matching.library_changed()
    matching.current_index()


def watch_library() -> None:
    try:
        for _ in changed_paths([library.root()], lambda: events.publish("skills"), step=100, debounce=600):
            events.publish("skills")
    except (OSError, RuntimeError) as error:
        log.warning("Skills edited by hand show on the next page load only: %s", error)


def check(environment: Mapping[str, str]) -> Iterator[Finding]:
    catch_up(hurry=True)
    skills = library.all_skills()
    for skill in skills:
        for problem in links.problems_of(skill):
            yield Finding("skills", False, problem)
    yield Finding("skills", True, f"{len(library.enabled_skills())} of {len(skills)} are on.")
