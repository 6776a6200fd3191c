"""Which of a project's stop rules the person has agreed to.

A repository is other people's text, and must not be able to refuse an agent's calls by being cloned.
"""

import hashlib
from contextlib import suppress

from core import events
from core.errors import NaseemError
from core.git import Repository
from lessons.models import Consent
from lessons.stopping.stop_rule import StopRule
from memory.models import EntryEdit
from memory.store import places
from memory.store.document import Document
from memory.store.entries import Entry

# Stands for all the rules that a project had before consent was asked for, until they are carried over.
EVERY_RULE = ""


@events.cached_until("consents", "projects")
def given() -> frozenset[tuple[int | None, str]]:
    return frozenset(Consent.objects.values_list("project", "rule"))


def give(key: str, rule: StopRule) -> None:
    project = places.project_id(key)
    if project and Consent.objects.get_or_create(project_id=project, rule=_digest(rule))[1]:
        events.publish("consents")


def holds(entry: Entry, rule: StopRule) -> bool:
    """A rule that was written on this machine is agreed to there and then, before git has it."""
    project = places.project_id(entry.key)
    if project is None or not given().isdisjoint([(project, _digest(rule)), (project, EVERY_RULE)]):
        return True
    if is_own := _was_written_here(entry):
        give(entry.key, rule)
    return is_own


@events.cached_until("changes")
def _was_written_here(entry: Entry) -> bool:
    with suppress(NaseemError):
        path = places.path_of(entry.key)
        top = next((folder for folder in path.parents if (folder / ".git").exists()), None)
        if top is None:
            # What an unpacked archive held from the start is not in the journal.
            return EntryEdit.objects.filter(after_id=entry.id).exists()
        git = Repository(top / ".git")
        # A checkout writes the files first and the index last.
        if (top / git.run("rev-parse", "--git-path", "index.lock").decode().strip()).exists():
            return False
        name = f":(top,icase){path.relative_to(top)}"
        staged = git.run("-c", "core.fsmonitor=false", "ls-files", "--stage", "--", name).decode()
        versions = git.read(line.split()[1] for line in staged.splitlines())
        theirs = (each for content in versions.values() for each in Document(entry.key, content).entries)
        return all(each.text != entry.text for each in theirs)
    return False


def _digest(rule: StopRule) -> str:
    return hashlib.blake2s(str(rule).encode(errors="replace"), digest_size=8).hexdigest()
