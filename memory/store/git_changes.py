"""Git taking a file back is not the person forgetting, and git bringing one back is not them remembering."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from core.errors import Unavailable
from memory.git import git_setup
from memory.git.checkout import Checkout, Indexed
from memory.models import By, EntryEdit, Project, Purged
from memory.store import journal, layers, places
from memory.store.blocks import MARKER
from memory.store.document import Document
from memory.store.entries import Entry
from memory.store.layers import Layers, Mark, mark
from memory.store.purge import fingerprint


@dataclass
class Record:
    """What the person, or Naseem for them, last did to an entry."""

    added_at: int = 0
    added_privately: bool = False
    added_in: int = 0
    removed_in: int = 0

    @property
    def is_forgotten(self) -> bool:
        return self.removed_in > self.added_in


@dataclass
class ChangedFile:
    """A project's file, found other than Naseem last saw it. Times are the file's, in nanoseconds."""

    project: Project
    checkout: Checkout
    before: Document
    after: Document
    was_modified: int
    modified: int

    @property
    def name(self) -> str:
        return places.name_on_disk(self.after.key)

    @cached_property
    def indexed(self) -> list[Indexed]:
        return self.checkout.indexed().get(self.name, [])

    @cached_property
    def staged(self) -> list[bytes]:
        return list(self.checkout.git.read(row.sha for row in self.indexed).values())

    @cached_property
    def versions(self) -> list[bytes]:
        return self.checkout.versions(self.name)

    @cached_property
    def records(self) -> dict[str, Record]:
        return _records(self.after.key)

    def was_cleaned(self) -> bool:
        """`git clean -x` and `git stash --all` take even excluded files, of which git keeps no other copy."""
        if self.after.content is not None or self.indexed or not git_setup.lacks_witness(self.project):
            return False
        return places.is_private(self.after.key) or (
            git_setup.standing_of(self.project).private and not self.versions
        )

    def revived(self) -> Document:
        """An excluded file that a stash brought back may be an old copy. This is it, up to date."""
        is_back = git_setup.witness_was_stashed(self.project) or (
            places.sheltered_path(self.after.key, self.project).exists()
            and places.path_of(self.after.key) != places.sheltered_path(self.after.key, self.project)
        )
        if self.after.content is None or self.after.sides or not is_back or self.indexed:
            return self.after
        known, there = ({entry.text for entry in each.entries} for each in (self.before, self.after))
        old = self._forgotten([entry for entry in self.after.entries if entry.text not in known])
        missing = [entry for entry in self.before.entries if entry.text not in there]
        return self.after.reduced(old).extended([(layers.heading(entry), entry.text) for entry in missing])

    def is_by_git(self) -> bool:
        if self.after.content is None:
            return not self.indexed and (
                bool(self.versions) or not git_setup.standing_of(self.project).private
            )
        if not self.indexed:
            return False
        if self.indexed[0].stage:
            return bool(self.after.sides and not self.before.sides) or self.after.content in self.staged
        # The index notes the time of a file that git writes. It forgets that time when a stash is applied.
        noted = self.indexed[0].modified or (self.checkout.git.path / "index").stat().st_mtime_ns
        return noted > self.was_modified or (noted == self.modified and self.after.content in self.staged)

    def keeping(self, private: Document) -> Document:
        """The private layer with what git took of the person's, and striking out what they had removed."""
        was_served = layers.served(Layers(self.before, private))
        present = set(map(mark, (*self.after.entries, *self.after.disputed)))
        mine = self._persons_own(self._taken_by_git(was_served.shared, present))
        kept_before = [entry for entry in was_served.private.entries if mark(entry) not in present]
        retired = self._retired([*mine, *kept_before])

        private = private.reduced([entry for entry in kept_before if entry.id in retired])
        known = set(map(mark, private.entries))
        lines = [mark(entry) for entry in mine if entry.id not in retired and mark(entry) not in known]
        known |= set(map(mark, self.before.entries))
        back = self._forgotten([entry for entry in self.after.entries if mark(entry) not in known])
        lines += [(layers.heading(entry), f"~~{entry.text}~~") for entry in back]
        return layers.started(private).extended(lines) if lines else private

    def _taken_by_git(self, was_served: Document, present: set[Mark]) -> list[Entry]:
        # What the index still has was taken out of the file by hand, after git wrote it.
        by_hand = set() if self.indexed and self.indexed[0].stage else self._marks_in(self.staged)
        is_settled_by_hand = self.before.sides and self.after.content not in self.versions + self.staged
        disputed = [entry for entry in self.before.disputed if not self.records[entry.id].is_forgotten]
        # One that is now under another heading has only moved.
        moved = {text for _, text in present - set(map(mark, self.before.entries))}
        return [
            entry
            for entry in (*was_served.entries, *(() if is_settled_by_hand else disputed))
            if mark(entry) not in present and mark(entry) not in by_hand and entry.text not in moved
        ]

    def _persons_own(self, gone: list[Entry]) -> list[Entry]:
        """A teammate's entry follows the branch, or a stranger's pull request would outstay its checkout."""
        is_all_own = all(self.records[entry.id].added_in for entry in gone)
        safe = set() if is_all_own else self._marks_in(self.versions)
        return [entry for entry in gone if self.records[entry.id].added_in or mark(entry) not in safe]

    def _forgotten(self, entries: list[Entry]) -> list[Entry]:
        # A purge has taken the entry's record with it.
        purged = set(Purged.objects.values_list("digest", flat=True))
        return [
            entry
            for entry in entries
            if self.records[entry.id].is_forgotten
            or (fingerprint(entry.text, self.project.pk) in purged and not self.records[entry.id].added_in)
        ]

    def news(self, before: Layers, after: Layers) -> list[EntryEdit]:
        """How what is served has changed. Going to and fro between two branches is news only once."""
        old, new = ([e for each in layers.served(side) for e in each.entries] for side in (before, after))
        stay = set(map(mark, old)) & set(map(mark, (*new, *self.after.disputed)))
        edits = [
            edit
            for was, now in zip(layers.served(before), layers.served(after), strict=True)
            for edit in journal.entry_edits(
                was.showing([entry for entry in was.entries if mark(entry) not in stay]),
                now.showing([entry for entry in now.entries if mark(entry) not in stay]),
            )
        ]
        told = EntryEdit.objects.filter(key__in=places.layers_of(self.after.key), change__by=By.GIT)
        known = set(told.values_list("before_id", "after_id")) if edits else set()
        return [edit for edit in edits if (edit.before_id, edit.after_id) not in known]

    def _retired(self, entries: list[Entry]) -> set[str]:
        """The ids of those that somebody removed in a commit, after the person had shared them."""
        shared = [(e, r) for e in entries if (r := self.records[e.id]).added_in and not r.added_privately]
        if not shared:
            return set()
        removed = self.checkout.lines_removed(self.name, min(record.added_at for _, record in shared) - 1)
        when = {
            line[bullet.end() :] if (bullet := MARKER.match(line)) else line: at
            for line, at in removed.items()
        }
        # Commits are dated to the second. In a tie, one filed anew was filed after its removal.
        return {
            entry.id
            for entry, record in shared
            if when.get(entry.text.partition("\n")[0], 0) >= record.added_at + bool(record.removed_in)
        }

    def _marks_in(self, contents: list[bytes]) -> set[Mark]:
        marks: set[Mark] = set()
        for content in contents:
            try:
                marks.update(map(mark, Document(self.after.key, content, like=self.before).entries))
            except Unavailable:
                continue
        return marks


def tidied(shared: Document, private: Document) -> Document:
    """Without copies of what the shared file has, and without striking out what it no longer has."""
    there = set(map(mark, shared.entries))
    copies = [e for e in private.entries if mark(e) in there and not layers.struck_words(e.text)]
    there.update(map(mark, shared.disputed))
    return private.reduced(
        copies + [entry for each, entry in layers.strikes(private).items() if each not in there]
    )


def _records(key: str) -> dict[str, Record]:
    records: dict[str, Record] = defaultdict(Record)
    edits = EntryEdit.objects.filter(key__in=places.layers_of(key)).exclude(change__by=By.GIT).order_by("pk")
    for at_key, removed, added, change, at, outside in edits.values_list(
        "key", "before_id", "after_id", "change", "change__at", "change__outside"
    ):
        if added:
            record = records[added]
            record.added_at, record.added_in = int(at.timestamp()), change
            record.added_privately = places.is_private(at_key)
        # After an edit by hand, `git checkout` is how the person takes that edit back.
        if removed and not outside:
            record = records[removed]
            record.removed_in = 0 if record.added_in == change else change
    return records
