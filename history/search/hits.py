"""Search as commands, tools and pages call it: hits that are safe to show."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from core.text.excerpts import marked_runs
from core.text.redaction import redact
from history.search.filters import Filters
from history.search.ordering import Candidate
from history.search.query import parse
from history.search.snippets import beginnings, excerpt, find_terms

TEXT_LENGTH = 2000
SNIPPET_LENGTH = 280


@dataclass(frozen=True)
class MessageMatch:
    found: Candidate
    # How the matching words begin.
    starts: frozenset[str]

    @property
    def is_commit(self) -> bool:
        return self.found.agent == "commit"

    @property
    def id(self) -> str:
        """What `read` opens it by."""
        return self.found.session if self.is_commit else self.found.message.id

    @cached_property
    def text(self) -> str:
        """The whole message, or of a long one the part that matches."""
        return self._part_of(redact(self.found.message.labelled), TEXT_LENGTH)

    @cached_property
    def snippet(self) -> str:
        return self._part_of(" ".join(self.text.split()), SNIPPET_LENGTH)

    @property
    def pieces(self) -> Iterator[tuple[str, bool]]:
        """The snippet in runs, each with whether it matched."""
        return marked_runs(self.snippet, find_terms(self.snippet, self.starts))

    def _part_of(self, text: str, length: int) -> str:
        return text if len(text) <= length else excerpt(text, find_terms(text, self.starts), length)


def search_history(
    text: str, filters: Filters, top: int, *, as_typed: bool = False
) -> tuple[list[MessageMatch], int]:
    """The best hits, and how many more lie in other projects."""
    # numpy is loaded by the first search, not by every daemon.
    from history.search.engine import find

    query = parse(text, as_typed=as_typed)
    found = find(query, filters, top)
    starts = beginnings(query.terms) if found.best else frozenset()
    return [MessageMatch(candidate, starts) for candidate in found.best], found.elsewhere
