"""Which of a project's two layers an entry is written to."""

from dataclasses import dataclass, field
from enum import Enum, auto

from memory.git import git_setup
from memory.git.checkout import Checkout
from memory.store import layers, places
from memory.store.document import Document
from memory.store.layers import Layers
from memory.store.operations import EntryOperation
from memory.team.sensitive import sensitivity


class Reach(Enum):
    """How far a change may go into a file that git would commit."""

    # Not at all. An uncommitted change can stop a checkout, and no check can tell all that is sensitive.
    FILED = auto()
    # Only to remove words, or to bring back those that are committed.
    UNDONE = auto()
    # The person is editing that very file. What is sensitive still stays private.
    EDITED = auto()
    # They have read these words and pressed Share.
    SHARED = auto()


@dataclass
class Router:
    """Lasts for one attempt at writing, so that git is asked about each file once."""

    _private: dict[str, bool] = field(default_factory=dict)
    _committed: dict[str, set[str]] = field(default_factory=dict)

    def perform(self, pair: Layers, operation: EntryOperation, reach: Reach) -> Layers:
        heading = operation.section or ""
        return layers.perform_in(
            pair, operation, lambda text: self._may_share(pair.shared, heading, text, reach)
        )

    def overwrite(self, pair: Layers, written: Document, reach: Reach) -> Layers:
        """An Undo or a backup may bring back what was written while the file was still private."""
        known = {entry.text for entry in (*pair.shared.entries, *pair.shared.disputed)}
        if reach is Reach.SHARED or written.sides or self._is_private(written):
            return Layers(written, pair.private)
        held = [
            entry
            for entry in written.entries
            if entry.text not in known and not self._may_share(written, entry.section, entry.text, reach)
        ]
        there = set(map(layers.mark, pair.private.entries))
        new = [layers.mark(entry) for entry in held if layers.mark(entry) not in there]
        return Layers(
            written.reduced(held), layers.started(pair.private).extended(new) if new else pair.private
        )

    def _may_share(self, shared: Document, heading: str, text: str, reach: Reach) -> bool:
        if reach is Reach.SHARED:
            return True
        if shared.sides:
            return False
        if self._is_private(shared):
            return True
        if reach is Reach.FILED:
            return False
        if not text or text in self._words_committed(shared.key):
            return True
        return reach is Reach.EDITED and not sensitivity(f"{heading}\n{text}")

    def _is_private(self, shared: Document) -> bool:
        """Whether the file is out of git's sight. While a stash holds the folder, none is made in it."""
        if shared.key not in self._private and (project := places.project_of(shared.key)):
            is_away = shared.content is None and git_setup.is_sheltering(project)
            self._private[shared.key] = git_setup.standing_of(project).private and not is_away
        return self._private[shared.key]

    def _words_committed(self, key: str) -> set[str]:
        if key not in self._committed:
            checkout = (project := places.project_of(key)) and Checkout.of(project)
            content = checkout.committed(places.file_name(key)) if checkout else None
            self._committed[key] = {entry.text for entry in Document(key, content).entries}
        return self._committed[key]
