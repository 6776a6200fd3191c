"""One search over memory and History, for the command line and the agent tools."""

import itertools
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from core.text.excerpts import excerpt
from core.text.overlap import share_held
from core.text.words import terms
from history import scope
from history.search.filters import CONVERSATION, Filters
from history.search.hits import MessageMatch, search_history
from memory import disputes, facts
from memory.caller import Caller
from memory.projects import all_projects
from memory.search import EntryMatch, search_documents
from memory.store import places


@dataclass(frozen=True)
class Hit:
    # "memory", "lesson", "message" or "commit".
    kind: str
    id: str
    text: str
    snippet: str
    score: float
    date: datetime | None
    project: str | None
    session: str | None = None
    role: str | None = None
    agent: str | None = None

    @property
    def short_id(self) -> str:
        return self.id[:8] if self.kind == "commit" else self.id

    @property
    def day(self) -> str:
        return f"{self.date.astimezone():%Y-%m-%d}" if self.date else ""


@dataclass(frozen=True)
class Results:
    query: str
    hits: list[Hit]
    elsewhere: int

    def for_agent(self) -> str:
        """The date stays, since it tells an amendment from what it amended."""
        about = ((hit, " ".join(filter(None, (hit.day, hit.role or hit.kind)))) for hit in self.hits)
        return self._listed([f"- [{hit.short_id}] {label}: {hit.snippet}" for hit, label in about])

    def for_person(self) -> str:
        lines = []
        for hit in self.hits:
            about = filter(None, (hit.day, hit.project or "no project", hit.agent, hit.role or hit.kind))
            lines.append(f"- **{hit.short_id}** · {' · '.join(about)}\n  {hit.snippet}")
        return self._listed(lines)

    def _listed(self, lines: list[str]) -> str:
        more = f"{self.elsewhere:,} more in other projects (search everywhere to see them)."
        return "\n".join((lines or ["Nothing found."]) + [more] * bool(self.elsewhere))


def search(
    query: str,
    caller: Caller,
    *,
    top: int = 10,
    everywhere: bool = False,
    within: str = "",
    narrowed: Filters | None = None,
) -> Results:
    """`within` is "memory", "history" or both. A filter on agent, date or role leaves memory out."""
    in_view = scope.seen_from(caller.project, everywhere=everywhere, cwd=caller.cwd)
    filters = replace(narrowed or Filters(), folder=in_view)
    only_history = (
        filters.agent or filters.since or filters.until or not set(CONVERSATION) <= set(filters.roles)
    )
    entries: list[Hit] = []
    messages: list[Hit] = []
    elsewhere = 0
    if within == "memory" or not (within or only_history):
        entries, elsewhere = _search_memory(query, caller, top, everywhere)
    if within != "memory":
        found, others = search_history(query, filters, top)
        messages, elsewhere = [_from_history(hit) for hit in found], elsewhere + others
    return Results(query, _merged(query, entries, messages, top), elsewhere)


def _merged(query: str, entries: list[Hit], messages: list[Hit], top: int) -> list[Hit]:
    """Entries that answer go first: they hold what is true now. Those that only share a word go last."""
    if not entries or not messages:
        return entries or messages
    asked = set(terms(query))
    answers = [hit for hit in entries if not asked or share_held(asked, set(terms(hit.text))) >= 0.5]
    leading = answers[: max((top + 1) // 2, top - len(messages))]
    hits = (leading + messages + [hit for hit in entries if hit not in leading])[:top]
    # The two scales differ, so entries take their scores from their place among the messages.
    scores = [messages[0].score + hit.score for hit in leading] + [hit.score for hit in hits[len(leading) :]]
    return [
        replace(hit, score=round(score, 3))
        for hit, score in zip(hits, itertools.accumulate(scores, min), strict=True)
    ]


def _search_memory(query: str, caller: Caller, top: int, everywhere: bool) -> tuple[list[Hit], int]:
    found = search_documents(query)
    if not found:
        return [], 0
    homes = {(hit.entry.key, hit.entry.owner) for hit in found}
    visible = {home: facts.is_visible(*home, caller.project) for home in homes}
    here = [hit for hit in found if everywhere or visible[hit.entry.key, hit.entry.owner]]
    origins = facts.origins(hit.entry for hit in here[:top])
    paths = {project.pk: project.path for project in all_projects()}

    def converted(hit: EntryMatch) -> Hit:
        entry = hit.entry
        return Hit(
            kind="lesson" if places.file_name(entry.key) == places.LESSONS else "memory",
            id=entry.id,
            text=entry.text,
            snippet=excerpt(entry.text, 400) + disputes.warnings().get(entry.id, ""),
            score=round(hit.score, 3),
            date=origins[entry.id].at if entry.id in origins else None,
            project=paths.get(places.project_id(entry.key) or 0) or entry.owner or None,
        )

    return [converted(hit) for hit in here[:top]], len(found) - len(here)


def _from_history(hit: MessageMatch) -> Hit:
    found = hit.found
    return Hit(
        kind="commit" if hit.is_commit else "message",
        id=hit.id,
        text=hit.text,
        snippet=hit.snippet,
        score=round(found.score, 3),
        date=datetime.fromtimestamp(int(found.message.at), UTC),
        project=scope.project_path(found.cwd),
        session=None if hit.is_commit else found.session,
        role=None if hit.is_commit else found.message.role,
        agent=None if hit.is_commit else found.agent,
    )
