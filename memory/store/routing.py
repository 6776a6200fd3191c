"""Which of a project's two layers an entry is written to."""

from dataclasses import dataclass, field
from enum import Enum, auto

from memory import git_setup
from memory.sensitive import sensitivity
from memory.store import layers, places
from memory.store.document import Document
from memory.store.layers import Layers
from memory.store.operations import EntryOperation


class Reach(Enum):
    """How far a change may go into a file that git would commit."""

    # Only where the person chose to share, and never what is sensitive.
    FILED = auto()
    # The person is editing that very file. What is sensitive still stays private.
    EDITED = auto()
    # They have read these words and pressed Share.
    SHARED = auto()


@dataclass
class Router:
    """Lasts for one attempt at writing, so that git is asked about each file once."""

    _standing: dict[str, tuple[bool, bool]] = field(default_factory=dict)

    def perform(self, pair: Layers, operation: EntryOperation, reach: Reach) -> Layers:
        heading = operation.section or ""
        return layers.perform_in(
            pair,
            operation,
            lambda text: self._may_share(pair.shared, f"{heading}\n{text}" if text else "", reach),
        )

    def overwrite(self, pair: Layers, written: Document, reach: Reach) -> Layers:
        """An Undo or a backup may bring back what was written while the file was still private."""
        known = {entry.text for entry in (*pair.shared.entries, *pair.shared.disputed)}
        if reach is Reach.SHARED or written.sides or self._ask(written.key)[0]:
            return Layers(written, pair.private)
        held = [
            entry
            for entry in written.entries
            if entry.text not in known and not self._may_share(written, layers.in_context(entry), reach)
        ]
        there = set(map(layers.mark, pair.private.entries))
        new = [layers.mark(entry) for entry in held if layers.mark(entry) not in there]
        return Layers(
            written.reduced(held), layers.started(pair.private).extended(new) if new else pair.private
        )

    def _may_share(self, shared: Document, text: str, reach: Reach) -> bool:
        if reach is Reach.SHARED:
            return True
        private, open_to_filing = self._ask(shared.key)
        return not shared.sides and (
            private or ((open_to_filing or reach is Reach.EDITED) and not sensitivity(text))
        )

    def _ask(self, key: str) -> tuple[bool, bool]:
        """Whether the file is out of git's sight, and whether it is shared and free to be written."""
        if key not in self._standing and (project := places.project_of(key)):
            is_open = bool(project.shared) and not git_setup.obstacle(project, places.file_name(key))
            self._standing[key] = git_setup.standing_of(project).private, is_open
        return self._standing[key]
