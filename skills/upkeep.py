"""Keeping up with the library: the shipped skills at the first start, then edits made by hand."""

import logging
from collections.abc import Iterator, Mapping
from pathlib import Path

from watchfiles import watch

from core import events, work
from core.files import write_atomically
from core.health import Finding
from memory.store import places
from skills import library, links, matching
from skills.manifest import FILE_NAME

log = logging.getLogger(__name__)

SHIPPED = Path(__file__).with_name("shipped")
RECOMMENDED = ("prove-it-works", "keep-the-plan-current")


def open_library() -> None:
    """At start-up. The shipped skills are copied once, so one that the person deletes stays deleted."""
    sources = SHIPPED.glob(f"*/{FILE_NAME}")
    places.shipped.update({library.key_of(source.parent.name): source for source in sources})
    links.note_folders()
    marker = library.root() / ".shipped"
    if not marker.exists():
        for key, source in places.shipped.items():
            if not (target := places.path_of(key)).exists():
                write_atomically(target, source.read_bytes())
        write_atomically(marker, b"")


def catch_up(hurry: bool) -> None:
    """Also builds the index of triggers, so that no prompt has to wait for it."""
    links.keep_in_step()
    matching.library_changed()
    matching.current_index()


def watch_library() -> None:
    try:
        for _ in watch(library.root(), step=100, debounce=600, stop_event=work.stopping):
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
