"""Opening what a briefing or a search has named."""

from core.errors import NaseemError
from core.text.excerpts import excerpt
from history import reading as history
from history import scope
from memory import facts
from memory.caller import Caller
from memory.store import lineage, reading
from memory.store.entries import Entry
from skills import library

# Well under the 25,000 tokens that Claude Code accepts from a tool.
CHARACTERS_FOR_AGENT = 24_000


def read_for_agent(reference: str, caller: Caller) -> str:
    """An entry, a skill, or a part of History that fits an agent's context and says how to go on."""
    reference = reference.strip().strip("[]")
    if reference.startswith("skill:"):
        return library.read_for_agent(reference.removeprefix("skill:"), caller.project)
    name, _, skipped = reference.partition("+")
    if not history.is_reference(name):
        return entry_named(reference, caller).text
    found = history.read(name, caller.project, caller.cwd)
    if not scope.seen_from(caller.project, cwd=caller.cwd)(found.cwd):
        raise NaseemError(f"{name} belongs to another project. Name that project to read it.")
    title, *messages = found.for_agent()
    start = int(skipped) if skipped.isdecimal() else 0
    parts, room = [title], CHARACTERS_FOR_AGENT
    for place, message in enumerate(messages[start:], start):
        if len(message) > room and place > start:
            parts.append(f"[{len(messages) - place} more messages: read {name}+{place}]")
            break
        parts.append(message if len(message) <= room else f"{message[:room]}…")
        room -= len(message)
    return "\n\n".join(parts)


def entry_named(reference: str, caller: Caller) -> Entry:
    """By id or exact words. An agent reaches only what its project may see; the person, any id."""
    words = reference.strip().strip("[]").rstrip(".").casefold()
    for document in reading.read_all():
        by_id = document.by_id.get(words)
        if by_id and (caller.is_person or facts.is_visible(by_id.key, by_id.owner, caller.project)):
            return by_id
    for entry in facts.visible_entries(caller.project):
        if entry.text.rstrip(".").casefold() == words:
            return entry
    # An id follows its entry. New words may say something else, so they are shown rather than acted on.
    was, now = lineage.last_departure(words), facts.entry_now(words)
    if was and now and (caller.is_person or facts.is_visible(now.key, now.owner, caller.project)):
        if now.text == was.before:
            return now
        raise NaseemError(f"That entry now reads “{excerpt(now.text)}”, and its id is {now.id}.")
    raise NaseemError(f"There is no entry or commit “{excerpt(reference, 60)}” here. A search gives the ids.")
